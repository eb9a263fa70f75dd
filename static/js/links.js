// Each column's links under the λ on screen, and the cosines that go with them.
import { showAlert } from "./alert.js";
import { linkByLinearity, SCALE } from "./linearity.js";
import { retrace, sentencesOf, setLinks } from "./tracing.js";

const WEAK_COSINES = { semantic: 500, lexical: 200, positional: 0 };

const board = document.querySelector("#board");
const slider = document.querySelector("#linearity");
const alignments = new WeakMap();

export function adoptAlignment(column) {
  if (!column.dataset.alignment) return;
  alignments.set(column, JSON.parse(column.dataset.alignment));
  relink(column);
}

function relink(column) {
  const alignment = alignments.get(column);
  if (!alignment) return;
  const { matrix, tier } = alignment;
  if (!matrix && slider.value !== slider.defaultValue) fetchMatrix(column, alignment);
  const links = matrix ? linkByLinearity(matrix, tier, slider.valueAsNumber) : alignment.links;
  setLinks(column, links);
  if (tier !== "positional") showCosines(column, links, WEAK_COSINES[tier]);
}

async function fetchMatrix(column, alignment) {
  if (alignment.isFetching) return;
  alignment.isFetching = true;
  try {
    alignment.matrix = await (await fetch(alignment.matrixUrl)).json();
    relink(column);
    retrace();
  } catch {
    showAlert("The links of a long text could not be loaded. Move λ to try again.");
  }
  alignment.isFetching = false;
}

function showCosines(column, links, weakBelow) {
  const sentences = sentencesOf(column);
  for (const [, j, cosine] of links) {
    const text = (cosine / SCALE).toFixed(2);
    if (sentences[j].dataset.cosine !== text) sentences[j].dataset.cosine = text;
    sentences[j].classList.toggle("weak", cosine < weakBelow);
  }
}

slider.addEventListener("input", () => {
  document.querySelector("#linearity-value").value = slider.valueAsNumber.toFixed(2);
  for (const link of document.querySelectorAll("[data-export]")) link.search = `linearity=${slider.value}`;
  for (const column of board.querySelectorAll("[data-output]")) relink(column);
  retrace();
});

document.querySelector("#show-cosines").addEventListener("change", ({ target }) => {
  board.classList.toggle("shows-cosines", target.checked);
});
