// A teacher's draft beside its original, drawn again after each edit.
import { adoptLinked, drawDropped } from "./marks.js";
import { adoptSource, retrace } from "./tracing.js";

const RETRY_MS = 2000;

const editor = document.querySelector("#editor");
let savedText = editor?.elements.text.value;
const isUnsaved = () => editor && editor.elements.text.value !== savedText;

function adoptDraft() {
  const column = document.querySelector("#checked");
  adoptLinked(column);
  drawDropped([column]);
  retrace();
}

editor?.addEventListener("input", () => (editor.querySelector("#edit-state span").textContent = "Saving…"));

editor?.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (!detail.successful) return setTimeout(() => htmx.trigger(editor, "resend"), RETRY_MS);
  if (!editor.querySelector(".error")) savedText = detail.requestConfig.parameters.text;
  history.replaceState(null, "", `${document.querySelector("#actions a").href}?edit=1`);
  adoptDraft();
});

// The buttons act on the saved version, so they wait for it.
document.addEventListener("click", (event) => {
  const control = event.target.closest("#actions :is(a, button)");
  if (!control || !isUnsaved()) return;
  event.preventDefault();
  const place = [...control.parentElement.children].indexOf(control);
  const onward = () => !isUnsaved() && document.querySelector("#actions").children[place].click();
  editor.addEventListener("htmx:afterRequest", onward, { once: true });
});

addEventListener("beforeunload", (event) => isUnsaved() && event.preventDefault());

adoptSource();
adoptDraft();
