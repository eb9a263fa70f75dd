// Cosines and flags, as attributes that the stylesheet draws on sentences.
import { SCALE } from "./linearity.js";
import { makeReachable, pin, sentencesOf, setLinks, sourceColumn } from "./tracing.js";

const WEAK_COSINES = { semantic: 500, lexical: 200 };
const flagsByColumn = new WeakMap();

// Setting an attribute to the value it has would still restyle the sentence.
function mark(sentence, name, value) {
  if (!value) sentence.removeAttribute(name);
  else if (sentence.getAttribute(name) !== value) sentence.setAttribute(name, value);
}

export function drawCosines(column, links, tier) {
  if (tier === "positional") return;
  const byOutput = Map.groupBy(links, ([, j]) => j);
  sentencesOf(column).forEach((sentence, j) => {
    const cosines = byOutput.get(j)?.map(([, , cosine]) => cosine) ?? [];
    mark(sentence, "data-cosine", cosines.map((each) => (each / SCALE).toFixed(2)).join(" + "));
    sentence.classList.toggle("weak", cosines.length > 0 && Math.max(...cosines) < WEAK_COSINES[tier]);
  });
}

export function drawFlags(column, { flags, corrections }) {
  flagsByColumn.set(column, flags);
  const byOutput = Map.groupBy(flags, ({ output }) => output);
  const corrected = new Set(corrections.map(([, j]) => j));
  sentencesOf(column).forEach((sentence, j) => {
    const own = byOutput.get(j) ?? [];
    mark(sentence, "data-flags", [...new Set(own.map(({ kind }) => `${kind}?`))].join(" "));
    mark(sentence, "title", own.map(({ hint }) => hint).join("\n"));
    sentence.classList.toggle("corrected", corrected.has(j));
  });
}

/** A column whose links and flags come ready in its attributes. */
export function adoptLinked(column) {
  makeReachable(column);
  setLinks(column, JSON.parse(column.dataset.links));
  drawFlags(column, { flags: JSON.parse(column.dataset.aids), corrections: [] });
}

export function drawDropped(columns) {
  const drops = columns.flatMap((column) =>
    (flagsByColumn.get(column) ?? []).filter(({ kind }) => kind === "dropped").map(({ source }) => [source, column.ariaLabel]),
  );
  const bySource = Map.groupBy(drops, ([source]) => source);
  sentencesOf(sourceColumn).forEach((sentence, i) => {
    const names = bySource.get(i)?.map(([, name]) => name);
    mark(sentence, "data-flags", names && (columns.length > 1 ? `dropped by ${names.length}?` : "dropped?"));
    mark(sentence, "title", names && `Nothing seems to cover this in:\n${names.join("\n")}`);
  });
}

document.addEventListener("click", ({ target }) => {
  const listed = target.closest("[data-flag]");
  if (!listed) return;
  const column = listed.closest(".column");
  const { source, output } = flagsByColumn.get(column)[listed.dataset.flag];
  const sentence = sentencesOf(column)[output] ?? sentencesOf(sourceColumn)[source];
  listed.closest("details").open = false;
  sentence.focus();
  pin(sentence);
});
