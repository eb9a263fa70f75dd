// Rating controls and notes: every change goes to the outbox at once.
import { enqueue, outbox, waiting } from "./outbox.js";

const TYPING_PAUSE_MS = 400;
// Given on this page. Controls that were fetched earlier know nothing of them.
const given = new Map(waiting);

/** Sent along with every answer. */
export const extras = { read: () => ({}) };

function controlAt(url) {
  return document.querySelector(`[data-answer="${CSS.escape(url)}"]`);
}

function draw(control, value) {
  if (control.matches("textarea")) {
    if (control.value !== value) control.value = value;
    return;
  }
  control.dataset.value = value;
  for (const radio of control.querySelectorAll("[type=radio]")) radio.checked = radio.value === value;
  const slider = control.querySelector("[type=range]");
  if (!slider) return;
  slider.value = value || (Number(slider.min) + Number(slider.max)) / 2;
  slider.ariaValueText = control.querySelector(".reading").textContent = value || "unset";
}

function showState(control, text, hasFailed = false) {
  const state = control.closest(".sheet").querySelector(".save-state");
  state.textContent = text;
  state.classList.toggle("failed", hasFailed);
}

export function answer(control, value, delay = 0) {
  // The clock orders changes between devices; the count keeps order when a clock is behind.
  const revision = Math.max(Date.now(), Number(control.dataset.revision) + 1);
  control.dataset.revision = revision;
  draw(control, value);
  showState(control, "Saving…");
  given.set(control.dataset.answer, { value, revision });
  enqueue(control.dataset.answer, { value, revision, ...extras.read() }, delay);
}

/** Draw controls that have just come from the server, with any change that it still lacks. */
export function drawControls(root) {
  for (const control of root.querySelectorAll("[data-answer]")) {
    const url = control.dataset.answer;
    const newer = given.get(url);
    if (newer?.revision > Number(control.dataset.revision)) {
      control.dataset.revision = newer.revision;
      draw(control, newer.value);
      if (waiting.has(url)) showState(control, "Saving…");
    } else if (control.matches(".scale")) {
      draw(control, control.dataset.value);
    }
  }
}

function onOutbox(type, handle) {
  outbox.addEventListener(type, ({ detail }) => {
    const control = controlAt(detail.url);
    if (control) handle(control, detail);
  });
}

onOutbox("saved", (control, { value, revision, overall }) => {
  const sheet = control.closest(".sheet");
  control.dataset.revision = revision;
  if (!control.matches(":active")) draw(control, String(value ?? ""));
  const total = sheet.querySelector(".overall");
  if (total) total.value = overall;
  const controls = [...sheet.querySelectorAll("[data-answer]")];
  if (!controls.some(({ dataset }) => waiting.has(dataset.answer))) showState(control, "Saved");
});
onOutbox("failed", (control) => showState(control, "Not saved", true));
onOutbox("refused", (control) => {
  if (control.matches(".scale")) draw(control, "");
  showState(control, "Not saved", true);
});

document.addEventListener("input", ({ target }) => {
  const control = target.closest("[data-answer]");
  if (target.type === "range" && control) draw(control, target.value);
  if (target === control) answer(control, control.value, TYPING_PAUSE_MS);
});

document.addEventListener("change", ({ target }) => {
  const scale = target.closest(".scale");
  if (scale) answer(scale, target.value);
});

document.addEventListener("click", ({ target }) => {
  const scale = target.closest(".scale");
  if (!scale) return;
  if (target.matches(".clear")) {
    scale.querySelector("input").focus();
    answer(scale, "");
  } else if (target.type === "range" && !scale.dataset.value) {
    answer(scale, target.value); // A click on the hidden thumb moves nothing, so fires no change.
  }
});

// A scale is a form only so that its radio buttons make a group of their own.
document.addEventListener("submit", (event) => event.target.matches(".scale") && event.preventDefault());
