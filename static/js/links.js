// Each column's links under the method on screen, and everything that is drawn from them.
import { showAlert } from "./alert.js";
import { clearDiff, drawDiff } from "./diff.js";
import { linkByLinearity } from "./linearity.js";
import { drawCosines, drawDropped, drawFlags } from "./marks.js";
import { method } from "./method.js";
import { drawRows } from "./rows.js";
import { retrace, setLinks, sourceColumn, visibleColumns } from "./tracing.js";

const board = document.querySelector("#board");
const rows = document.querySelector("#rows");
const [showCosines, showDiff, bySentence] = ["show-cosines", "show-diff", "by-sentence"].map((id) =>
  document.getElementById(id),
);

export const alignments = new WeakMap();

export function adoptAlignment(column, changes = {}) {
  if (!column.dataset.alignment) return;
  const alignment = alignments.get(column) ?? JSON.parse(column.dataset.alignment);
  alignments.set(column, Object.assign(alignment, changes));
  drawFlags(column, alignment);
}

/** Relink these columns, then renew what depends on all of them. */
export function redraw(columns = board.querySelectorAll("[data-output]")) {
  for (const column of columns) {
    const alignment = alignments.get(column);
    if (!alignment) continue;
    const links = currentLinks(column, alignment);
    setLinks(column, links);
    if (showCosines.checked) drawCosines(column, links, alignment.tier);
    if (showDiff.checked) drawDiff(column, links);
    else clearDiff(column);
  }
  const shown = visibleColumns().filter((column) => column !== sourceColumn);
  drawDropped(shown);
  retrace();
  board.hidden = bySentence.checked;
  rows.hidden = !bySentence.checked;
  rows.replaceChildren();
  if (bySentence.checked) drawRows(rows, shown);
}

function currentLinks(column, alignment) {
  const { matrix, tier, corrections } = alignment;
  if (method.linearity !== null && !matrix) fetchMatrix(column, alignment);
  if (method.linearity === null || !matrix) return alignment.links;
  const isCorrected = ([i, j]) => corrections.some(([a, b]) => a === i && b === j);
  return [
    ...linkByLinearity(matrix, tier, method.linearity).filter((link) => !isCorrected(link)),
    ...corrections.filter(([, , isLinked]) => isLinked).map(([i, j]) => [i, j, matrix[i][j]]),
  ];
}

async function fetchMatrix(column, alignment) {
  if (column.ariaBusy) return;
  column.ariaBusy = "true";
  try {
    alignment.matrix = await (await fetch(alignment.matrixUrl)).json();
    redraw([column]);
  } catch {
    showAlert("The links of a long text could not be loaded. Move λ to try again.");
  }
  column.ariaBusy = null;
}

for (const control of [method, showCosines, showDiff, bySentence]) {
  control.addEventListener("change", () => {
    document.querySelector("main").classList.toggle("shows-cosines", showCosines.checked);
    redraw();
  });
}
