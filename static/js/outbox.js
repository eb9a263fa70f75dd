// Answers on their way to the server. Each stays in localStorage until the server has it, so it
// outlives a reload, and any later page of this user sends it.
import { showAlert } from "./alert.js";

const RETRY_MS = 2000;
const TIMEOUT_MS = 10000;
const prefix = `mutse-answer:${document.body.dataset.user}:`;

/** Fires "saved", "refused" and "failed", with the address in `detail.url`. */
export const outbox = new EventTarget();
export const waiting = new Map();

let isSending = false;
let timer;

export function enqueue(url, answer, delay = 0) {
  waiting.set(url, answer);
  inStorage(() => localStorage.setItem(prefix + url, JSON.stringify(answer)));
  sendIn(delay);
}

function inStorage(action) {
  try {
    action();
  } catch {
    // Storage is full or forbidden. The answer is still in memory, and leaving the page warns.
  }
}

function sendIn(delay) {
  clearTimeout(timer);
  if (delay) timer = setTimeout(sendAll, delay);
  else sendAll();
}

function tell(type, detail) {
  outbox.dispatchEvent(new CustomEvent(type, { detail }));
}

// One at a time, so that the totals in the replies arrive in order.
async function sendAll() {
  if (isSending) return;
  isSending = true;
  try {
    while (waiting.size) await send(...waiting.entries().next().value);
    showAlert("", "unsaved");
  } catch (error) {
    for (const url of waiting.keys()) tell("failed", { url });
    const advice = error.cause === "login" ? "Reload the page and log in." : "Trying again…";
    const changes = waiting.size === 1 ? "1 change is" : `${waiting.size} changes are`;
    showAlert(`${changes} not saved yet, but kept in this browser. ${advice}`, "unsaved");
    sendIn(RETRY_MS);
  } finally {
    isSending = false;
  }
}

async function send(url, answer) {
  const response = await fetch(url, {
    method: "POST",
    headers: { Accept: "application/json", "X-CSRFToken": document.body.dataset.csrf },
    body: new URLSearchParams(answer),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if ([401, 403].includes(response.status)) throw new Error("Logged out", { cause: "login" });
  if (!response.ok && ![400, 404, 409].includes(response.status)) throw new Error("Not saved");
  const reply = response.status === 404 ? { error: "It is no longer there." } : await response.json();
  if (waiting.get(url) !== answer) return;
  waiting.delete(url);
  inStorage(() => {
    const isOurs = localStorage.getItem(prefix + url) === JSON.stringify(answer);
    if (isOurs) localStorage.removeItem(prefix + url);
  });
  if (!response.ok) showAlert(`A change could not be saved. ${reply.error}`);
  tell(response.ok ? "saved" : "refused", { url, sent: answer, ...reply });
}

inStorage(() => {
  for (const [key, answer] of Object.entries(localStorage)) {
    if (key.startsWith(prefix)) waiting.set(key.slice(prefix.length), JSON.parse(answer));
  }
});
sendIn(1);

addEventListener("online", sendAll);
addEventListener("beforeunload", (event) => {
  if (!waiting.size) return;
  sendAll();
  event.preventDefault();
});
