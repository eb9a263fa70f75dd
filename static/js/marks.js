// Cosines and flags, as attributes that the stylesheet draws on sentences.
import { SCALE } from "./linearity.js";
import { sentencesOf, sourceColumn } from "./tracing.js";

const WEAK_COSINES = { semantic: 500, lexical: 200 };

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
  const byOutput = Map.groupBy(flags, ({ output }) => output);
  const corrected = new Set(corrections.map(([, j]) => j));
  sentencesOf(column).forEach((sentence, j) => {
    const own = byOutput.get(j) ?? [];
    mark(sentence, "data-flags", [...new Set(own.map(({ kind }) => `${kind}?`))].join(" "));
    mark(sentence, "title", own.map(({ hint }) => hint).join("\n"));
    sentence.classList.toggle("corrected", corrected.has(j));
  });
}

export function drawDropped(flagsByColumn) {
  const drops = flagsByColumn.flatMap(([column, flags]) =>
    flags.filter(({ kind }) => kind === "dropped").map(({ source }) => [source, column.ariaLabel]),
  );
  const bySource = Map.groupBy(drops, ([source]) => source);
  sentencesOf(sourceColumn).forEach((sentence, i) => {
    const names = bySource.get(i)?.map(([, name]) => name);
    mark(sentence, "data-flags", names && `dropped by ${names.length}?`);
    mark(sentence, "title", names && `Nothing seems to cover this in:\n${names.join("\n")}`);
  });
}
