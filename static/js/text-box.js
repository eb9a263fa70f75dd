// Filling the text box from the sample or from a document.
import { showAlert } from "./alert.js";

const box = document.querySelector("textarea[name=text]");
const picker = document.querySelector("#document");

function fill(text) {
  if (!box.value.trim() || confirm("Replace the text in the box?")) box.value = text;
}

document.querySelector("#use-sample").addEventListener("click", ({ target }) => fill(target.dataset.text));
document.querySelector("#open-document").addEventListener("click", () => picker.click());

picker.addEventListener("change", async () => {
  const body = new FormData();
  for (const file of picker.files) body.append("files", file);
  picker.value = "";
  const hint = box.placeholder;
  box.placeholder = "Reading the document…";
  const headers = { Accept: "application/json", "X-CSRFToken": document.body.dataset.csrf };
  const reply = await fetch(picker.dataset.url, { method: "POST", headers, body })
    .then((response) => response.json())
    .catch(() => ({ error: "The document could not be sent. Is it under 50 MB?" }));
  box.placeholder = hint;
  showAlert(reply.error ?? "");
  if (reply.text) fill(reply.text);
});
