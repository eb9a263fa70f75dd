// The rater's page: keys, the time on each text, and a next text that is already here.
import { adoptLinked } from "./marks.js";
import { enqueue, isBusy, outbox } from "./outbox.js";
import { answer, drawControls, extras } from "./rating.js";
import { handleScaleKey, returnToScale, scales, select } from "./scale-keys.js";
import { adoptSource } from "./tracing.js";

const IDLE_MS = 120_000;

const board = document.querySelector("#board");
const bar = () => document.querySelector("#assignment");
const firstGap = () => scales().find((scale) => !scale.dataset.value);
let seconds = 0;
let lastActive = Date.now();
let ahead;

function adoptText() {
  adoptSource();
  board.querySelectorAll("[data-links]").forEach(adoptLinked);
  drawControls(board);
  board.scrollLeft = 0;
  select(firstGap() ?? scales()[0]);
  seconds = Number(bar().dataset.seconds);
  ahead = fetchPage(bar().querySelector("[data-key=n]").href);
}

async function fetchPage(url) {
  const html = await fetch(url).then((response) => response.text()).catch(() => "");
  const page = new DOMParser().parseFromString(html, "text/html");
  return page.querySelector("#assignment") && page;
}

async function goNext(link) {
  const gap = !bar().dataset.skipped && firstGap();
  if (gap) {
    const message = `${gap.closest(".column").ariaLabel} has no rating for ${gap.ariaLabel} yet. Rate it, or skip this text.`;
    return select(gap, { message });
  }
  const page = (await ahead) ?? (await fetchPage(link.href));
  if (!link.isConnected) return;
  if (!page) return leaveOnceSaved(link.href);
  bar().replaceWith(page.querySelector("#assignment"));
  board.replaceChildren(...page.querySelector("#board").children);
  history.pushState(null, "", link.href);
  adoptText();
}

function skip(event) {
  event.preventDefault();
  const { reason, clear } = event.target.elements;
  for (const scale of clear.checked ? scales() : []) if (scale.dataset.value) answer(scale, "");
  enqueue(bar().dataset.skip, { reason: reason.value });
  bar().dataset.skipped = "yes";
  event.target.reset();
  event.target.closest("dialog").close();
  goNext(bar().querySelector("[data-key=n]"));
}

function leaveOnceSaved(url) {
  if (!isBusy()) return location.assign(url);
  document.querySelector("#guide").textContent = "Saving your answers first…";
  outbox.addEventListener("tried", () => leaveOnceSaved(url), { once: true });
}

document.addEventListener("click", (event) => {
  const control = event.target.closest("[data-key]");
  const dialog = { g: "#guidelines", s: "#skipping" }[control?.dataset.key];
  if (dialog) return document.querySelector(dialog).showModal();
  if (!control) return;
  event.preventDefault();
  if (control.dataset.key === "n") goNext(control);
  else leaveOnceSaved(control.href);
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const open = document.querySelector("dialog[open]");
  if (open) return void (key === "g" && open.id === "guidelines" && open.close());
  if (key === "Escape") return returnToScale();
  if (event.target.matches("textarea") || (event.repeat && !key.startsWith("Arrow"))) return;
  const control = bar().querySelector(`[data-key="${CSS.escape(key)}"]`);
  control?.click();
  if (control || handleScaleKey({ key, target: event.target })) event.preventDefault();
});

for (const type of ["keydown", "pointermove", "pointerdown", "wheel"]) {
  document.addEventListener(type, () => (lastActive = Date.now()), { passive: true });
}
setInterval(() => (seconds += !document.hidden && Date.now() - lastActive < IDLE_MS), 1000);
extras.read = () => ({ seconds });
addEventListener("popstate", () => location.reload());
document.querySelector("#skip").addEventListener("submit", skip);

adoptText();
document.querySelector("#guidelines[data-unread]")?.showModal();
