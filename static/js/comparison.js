// The comparison page: columns as they arrive over the socket, and the header's toggles.
import { showAlert } from "./alert.js";
import "./correcting.js";
import { adoptAlignment, redraw } from "./links.js";
import { drawControls } from "./rating.js";
import { adoptSource, makeReachable } from "./tracing.js";

const NOT_ALLOWED = 4403;
const TRY_AGAIN = 4500;

const socket = document.querySelector("#socket");
const adopted = new WeakSet();
const switchedOff = { prompt: new Set(), model: new Set() };

const columns = () => [...document.querySelectorAll("[data-output]")];

function applyToggles() {
  for (const box of document.querySelectorAll("#filters input")) {
    box.checked = !switchedOff[box.name].has(box.value);
  }
  for (const column of columns()) {
    const { prompt, model } = column.dataset;
    column.hidden = switchedOff.prompt.has(prompt) || switchedOff.model.has(model);
  }
  document.querySelector("#all-hidden").hidden = columns().some((column) => !column.hidden);
}

function adoptNewColumns() {
  const fresh = columns().filter((column) => !adopted.has(column));
  for (const column of fresh) {
    adopted.add(column);
    makeReachable(column);
    adoptAlignment(column);
    drawControls(column);
  }
  if (!fresh.length) return;
  applyToggles();
  redraw(fresh);
}

document.addEventListener("change", ({ target }) => {
  if (!target.closest("#filters")) return;
  switchedOff[target.name][target.checked ? "delete" : "add"](target.value);
  applyToggles();
  redraw([]);
});

socket.addEventListener("htmx:wsOpen", ({ detail }) => {
  showAlert("");
  const versions = columns().map(({ dataset }) => [dataset.output, dataset.version]);
  detail.socketWrapper.send(JSON.stringify(Object.fromEntries(versions)));
});

socket.addEventListener("htmx:wsClose", ({ detail: { event } }) => {
  if (event.code === NOT_ALLOWED) showAlert("This session is no longer open to you. Reload the page.");
  else if (event.code === TRY_AGAIN) showAlert("Live updates have stopped. Reload the page.");
  else if (event.code !== 1001) showAlert("The connection to the server was lost. Reconnecting…");
});

socket.addEventListener("htmx:wsAfterMessage", adoptNewColumns);

htmx.config.wsReconnectDelay = (tries) => Math.min(500 * 2 ** tries, 3000);
adoptSource();
adoptNewColumns();
