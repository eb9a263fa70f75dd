// The layout by sentence: a row for each source sentence, with its counterparts beside it.
import { linksOf, sentencesOf, sourceColumn } from "./tracing.js";

function element(role, children, className = "") {
  const made = Object.assign(document.createElement("div"), { role, className });
  if (role !== "row") made.dir = "auto";
  made.append(...children);
  return made;
}

function copy(sentence, isRepeated = false) {
  const clone = sentence.cloneNode(true);
  clone.removeAttribute("tabindex");
  clone.classList.remove("lit", "pinned");
  clone.classList.toggle("repeated", isRepeated);
  return [clone, " "];
}

/** A column's sentences by source sentence; those with no link go by the one they follow. */
function arrange(column) {
  const links = linksOf(column).toSorted(([a, b], [c, d]) => b - d || a - c);
  const byOutput = Map.groupBy(links, ([, j]) => j);
  const linked = new Map();
  const unlinked = new Map();
  const add = (map, key, nodes) => map.set(key, [...(map.get(key) ?? []), ...nodes]);
  let place = -1;
  sentencesOf(column).forEach((sentence, j) => {
    if (!byOutput.has(j)) add(unlinked, place, copy(sentence));
    byOutput.get(j)?.forEach(([i], order) => add(linked, (place = i), copy(sentence, order > 0)));
  });
  return { linked, unlinked, gap: column.dataset.alignment ? "dropped" : "no output" };
}

export function drawRows(table, columns) {
  const arranged = columns.map(arrange);
  const heading = (column) => element("columnheader", [column.ariaLabel]);
  const rows = [element("row", [sourceColumn, ...columns].map(heading))];

  function addUnlinked(place) {
    if (!arranged.some(({ unlinked }) => unlinked.has(place))) return;
    const cells = arranged.map(({ unlinked }) => element("cell", unlinked.get(place) ?? []));
    rows.push(element("row", [element("rowheader", ["not in the source"], "gap"), ...cells]));
  }

  addUnlinked(-1);
  sentencesOf(sourceColumn).forEach((sentence, i) => {
    const cells = arranged.map(({ linked, gap }) =>
      linked.has(i) ? element("cell", linked.get(i)) : element("cell", [gap], "gap"),
    );
    rows.push(element("row", [element("rowheader", copy(sentence)), ...cells]));
    addUnlinked(i);
  });
  table.style.setProperty("--columns", columns.length + 1);
  table.append(...rows);
}
