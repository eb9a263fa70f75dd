// Rating by keyboard: one scale is current, a number rates it, and the next becomes current.
import { answer } from "./rating.js";
import { sentencesOf } from "./tracing.js";

const guide = document.querySelector("#guide");
let current = null;
let typed = "";

export const scales = () => [...document.querySelectorAll(".scale")];

export function select(scale, { message = "", focus = true } = {}) {
  current?.classList.remove("current");
  current = scale;
  typed = "";
  scale.classList.add("current");
  const column = scale.closest(".column");
  guide.textContent = message || `${column.ariaLabel}, ${scale.ariaLabel}: ${scale.dataset.description}`;
  guide.classList.toggle("gap", Boolean(message));
  if (!focus) return;
  scale.tabIndex = -1;
  scale.focus({ preventScroll: true });
  for (const each of [column, scale]) each.scrollIntoView({ inline: "nearest", block: "nearest" });
}

function move(by) {
  select(scales()[scales().indexOf(current) + by] ?? current);
}

function valuesOf(scale) {
  const slider = scale.querySelector("[type=range]");
  if (!slider) return [...scale.querySelectorAll("[type=radio]")].map(({ value }) => value);
  const [min, max, step] = [slider.min, slider.max, slider.step].map(Number);
  const length = Math.round((max - min) / step) + 1;
  return Array.from({ length }, (_, index) => String(Number((min + index * step).toFixed(6))));
}

function commit() {
  if (!typed) return; // Enter after a number that needed none must not pass over a scale.
  if (!valuesOf(current).includes(typed)) return select(current, { message: `${typed} is not on this scale.` });
  answer(current, typed);
  const isLast = current === scales().at(-1);
  move(1);
  if (isLast) guide.textContent = "That was the last scale. Press N for the next text.";
}

function type(key) {
  typed += key;
  const longer = valuesOf(current).some((value) => value !== typed && value.startsWith(typed));
  if (longer) guide.textContent = `${typed}… Type on, or press Enter.`;
  else commit();
}

const perOutput = () => current.parentElement.querySelectorAll(".scale").length;
const ACTIONS = {
  ArrowDown: () => move(1),
  ArrowUp: () => move(-1),
  ArrowRight: () => move(perOutput()),
  ArrowLeft: () => move(-perOutput()),
  Enter: commit,
  Backspace: () => (typed ? select(current) : answer(current, "")),
};

/** Says whether it used the key. */
export function handleScaleKey({ key, target }) {
  const isOnScale = target === current || target === document.body;
  if (/^[\d.-]$/.test(key)) type(key);
  else if (key === "c") current.closest(".sheet").querySelector("textarea").focus();
  else if (key === "t") sentencesOf(current.closest(".column"))[0]?.focus();
  else if (isOnScale && ACTIONS[key]) ACTIONS[key]();
  else return false;
  return true;
}

export const returnToScale = () => select(current);

// After a tap, the guide shows the next question before it is answered.
document.addEventListener("click", ({ target, pointerType }) => {
  const next = pointerType && target.matches(".scale [type=radio]") && target.closest(".scale").nextElementSibling;
  if (next?.matches?.(".scale")) select(next, { focus: false });
});

document.addEventListener("focusin", ({ target }) => {
  const scale = target.closest(".scale");
  if (scale && scale !== current) select(scale, { focus: false });
});
