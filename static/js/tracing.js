// Hover, focus or pin a sentence, and its counterparts light up in every visible column.
const board = document.querySelector("#board");
const linksByColumn = new WeakMap();
const sentencesByColumn = new WeakMap();
const marked = { lit: [], pinned: [] };
const traced = { lit: null, pinned: null };

export let sourceColumn;

/** Call it once the board holds its source, and again when that is replaced. */
export function adoptSource() {
  sourceColumn = board.querySelector(".source");
  makeReachable(sourceColumn);
}

export function sentencesOf(column) {
  if (!sentencesByColumn.has(column)) {
    sentencesByColumn.set(column, [...column.querySelectorAll("[data-sentence]")]);
  }
  return sentencesByColumn.get(column);
}

export function linksOf(column) {
  return linksByColumn.get(column) ?? [];
}

export function setLinks(column, links) {
  linksByColumn.set(column, links);
}

/** One tab stop for each text; the arrow keys do the rest. */
export function makeReachable(column) {
  sentencesOf(column).forEach((sentence, index) => (sentence.tabIndex = index ? -1 : 0));
}

export function retrace() {
  for (const style of ["lit", "pinned"]) trace(style, traced[style]);
}

export function visibleColumns() {
  return [...board.querySelectorAll(".column:not([hidden])")];
}

function counterparts(sentence) {
  const own = sentence.closest(".column");
  const index = Number(sentence.dataset.sentence);
  const linked = linksOf(own).filter(([, j]) => j === index);
  const sources = new Set(own === sourceColumn ? [index] : linked.map(([i]) => i));
  const found = visibleColumns().flatMap((column) => {
    const links = linksOf(column).filter(([i]) => sources.has(i));
    const indexes = column === sourceColumn ? [...sources] : links.map(([, j]) => j);
    return indexes.map((each) => sentencesOf(column)[each]);
  });
  return [sentence, ...found];
}

function trace(style, sentence) {
  for (const each of marked[style]) each.classList.remove(style);
  traced[style] = sentence?.isConnected ? sentence : null;
  marked[style] = traced[style] ? counterparts(sentence) : [];
  for (const each of marked[style]) each.classList.add(style);
}

// Correcting links takes over a pick on the other side of the pin, by cancelling this event.
function pick(sentence) {
  const detail = { pinned: traced.pinned, sentence };
  const isOurs = board.dispatchEvent(new CustomEvent("pick", { detail, cancelable: true }));
  if (isOurs) pin(sentence === traced.pinned ? null : sentence);
}

export function pin(sentence) {
  trace("pinned", sentence);
  for (const [text, [first]] of Map.groupBy(marked.pinned, (each) => each.closest(".text"))) {
    if (text.contains(sentence)) continue;
    // Level with the pinned sentence where there is room, so that the eye can run across.
    const level = sentence.offsetTop - sentence.closest(".text").scrollTop;
    const margin = Math.max(8, Math.min(level, text.clientHeight - first.offsetHeight - 8));
    text.scrollTo({ top: first.offsetTop - margin });
  }
}

function neighbour(sentence, key) {
  const own = sentence.closest(".column");
  const down = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (down) return sentencesOf(own)[Number(sentence.dataset.sentence) + down];
  const across = { ArrowRight: 1, ArrowLeft: -1 }[key];
  const columns = visibleColumns().filter((column) => sentencesOf(column).length);
  const next = across && columns[columns.indexOf(own) + across];
  if (!next) return null;
  return counterparts(sentence).find((each) => next.contains(each)) ?? sentencesOf(next)[0];
}

const sentenceAt = (event) => event.target.closest("[data-sentence]");

board.addEventListener("pointerover", (event) => trace("lit", sentenceAt(event)));
board.addEventListener("pointerleave", () => trace("lit", null));
board.addEventListener("focusout", () => trace("lit", null));

board.addEventListener("focusin", (event) => {
  const sentence = sentenceAt(event);
  if (!sentence) return;
  const stop = sentencesOf(sentence.closest(".column")).find((each) => each.tabIndex === 0);
  if (stop) stop.tabIndex = -1;
  sentence.tabIndex = 0;
  trace("lit", sentence);
});

board.addEventListener("click", (event) => {
  const sentence = sentenceAt(event);
  if (sentence && getSelection().isCollapsed) pick(sentence);
});

board.addEventListener("keydown", (event) => {
  const sentence = sentenceAt(event);
  if (!sentence || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "Enter" || event.key === " ") pick(sentence);
  else if (event.key.startsWith("Arrow")) neighbour(sentence, event.key)?.focus();
  else return;
  event.preventDefault();
});

document.addEventListener("keydown", ({ key }) => key === "Escape" && trace("pinned", null));
