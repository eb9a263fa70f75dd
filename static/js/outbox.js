// Answers on their way to the server. Each stays in localStorage until the server has it, so it
// outlives a reload, and any later page of this user sends it.
import { showAlert } from "./alert.js";
import { inStorage } from "./storage.js";

const RETRY_MS = 2000;
const TIMEOUT_MS = 10000;
const REFUSED = [400, 404, 409];
const LOCKED = 423;
const TRYING_AGAIN = "Trying again…";
const LOG_IN = "Reload the page and log in, or open your link again.";
const ADVICE = { 401: LOG_IN, 403: LOG_IN, 503: "The server’s database is down or full. Trying again…", [LOCKED]: "The campaign is closed to you; tell its lead." };
const prefix = `mutse-answer:${document.body.dataset.user}:`;

/** Fires "saved", "refused" and "failed", with the address in `detail.url`, and "tried" after each round. */
export const outbox = new EventTarget();
export const waiting = new Map();

const locked = new WeakSet();
let isSending = false;
let timer;

/** Whether staying on this page would help. A closed campaign's answers may wait for weeks. */
export const isBusy = () => [...waiting.values()].some((answer) => !locked.has(answer));

export function enqueue(url, answer, delay = 0) {
  waiting.set(url, answer);
  inStorage(() => localStorage.setItem(prefix + url, JSON.stringify(answer)));
  sendIn(delay);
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
  const failures = new Map();
  for (let url; (url = [...waiting.keys()].find((each) => !failures.has(each))); ) {
    await send(url, waiting.get(url)).catch((error) => failures.set(url, error.cause));
    // With no reply at all, the rest would only fail in the same way.
    if (failures.has(url) && !failures.get(url)) break;
  }
  isSending = false;
  const changes = waiting.size === 1 ? "1 change is" : `${waiting.size} changes are`;
  const advice = [...failures.values()].find(Boolean) ?? TRYING_AGAIN;
  showAlert(waiting.size ? `${changes} not saved yet, but kept in this browser. ${advice}` : "", "unsaved");
  for (const url of waiting.keys()) tell("failed", { url });
  if (waiting.size) sendIn(RETRY_MS);
  tell("tried");
}

async function send(url, answer) {
  const response = await fetch(url, {
    method: "POST",
    headers: { Accept: "application/json", "X-CSRFToken": document.body.dataset.csrf },
    body: new URLSearchParams(answer),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (response.status === LOCKED) locked.add(answer);
  if (!response.ok && !REFUSED.includes(response.status)) {
    throw new Error("Not saved", { cause: ADVICE[response.status] ?? TRYING_AGAIN });
  }
  const reply = await response.json().catch((error) => {
    if (response.ok) throw error;
    return { error: "What it belongs to is no longer there." };
  });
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
  if (!isBusy()) return;
  sendAll();
  event.preventDefault();
});
