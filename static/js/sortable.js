// Sorts a table by the clicked heading. A cell with an empty data-sort goes last either way.
const collator = new Intl.Collator(undefined, { numeric: true });

function compare(a, b) {
  return Number.isNaN(a - b) ? collator.compare(a, b) : a - b;
}

document.addEventListener("click", ({ target }) => {
  const heading = target.closest("[data-sortable] thead button")?.closest("th");
  if (!heading) return;
  const table = heading.closest("table");
  const direction = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = direction === 1 ? "ascending" : "descending";

  const keyed = [...table.tBodies[0].rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: cell.dataset.sort ?? cell.textContent.trim() };
  });
  keyed.sort((a, b) => !a.key - !b.key || direction * compare(a.key, b.key));
  table.tBodies[0].append(...keyed.map(({ row }) => row));
});
