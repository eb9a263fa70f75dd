// Adding, removing and resetting links by hand.
import { showAlert } from "./alert.js";
import { adoptAlignment, alignments, redraw } from "./links.js";
import { linksOf, sourceColumn } from "./tracing.js";

const board = document.querySelector("#board");
const toggle = document.querySelector("#correcting");
let queue = Promise.resolve();

// In turn, so that each correction is decided on the links that the last one left.
function send(column, fields) {
  queue = queue.then(async () => {
    try {
      const response = await fetch(alignments.get(column).correctUrl, {
        method: "POST",
        headers: { Accept: "application/json", "X-CSRFToken": document.body.dataset.csrf },
        body: new URLSearchParams(fields()),
      });
      const { summary, ...changes } = await response.json();
      column.querySelector(".summary").outerHTML = summary;
      adoptAlignment(column, changes);
      redraw([column]);
      showAlert("");
    } catch {
      showAlert("The correction was not saved. Check the connection and try again.");
    }
  });
}

toggle.addEventListener("change", () => {
  board.classList.toggle("correcting", toggle.checked);
  document.querySelector("#correcting-help").hidden = !toggle.checked;
  const bySentence = document.querySelector("#by-sentence");
  if (toggle.checked && bySentence.checked) bySentence.click();
});

board.addEventListener("pick", (event) => {
  const pair = [event.detail.pinned, event.detail.sentence];
  const inSource = pair.find((each) => sourceColumn.contains(each));
  const inOutput = pair.find((each) => each && !sourceColumn.contains(each));
  const column = inOutput?.closest(".column");
  if (!toggle.checked || !inSource || !alignments.has(column)) return;
  event.preventDefault();
  const [source, output] = [inSource, inOutput].map(({ dataset }) => Number(dataset.sentence));
  const isLinked = () => linksOf(column).some(([i, j]) => i === source && j === output);
  send(column, () => ({ source, output, is_linked: !isLinked() }));
});

board.addEventListener("click", ({ target }) => {
  const column = target.closest(".column");
  if (target.matches("[data-reset]")) send(column, () => ({ reset: true }));
});
