// The linking method on screen: auto, or linearity with a λ.
import { inStorage } from "./storage.js";

const control = document.querySelector("#method");
const slider = document.querySelector("#linearity");
const auto = document.querySelector("#auto");
const unsentKey = `mutse-method:${document.body.dataset.user}`;

/** Fires "change". `linearity` is null for auto. */
export const method = Object.assign(new EventTarget(), { linearity: null });

function show(value) {
  method.linearity = value === "" ? null : Number(value);
  auto.ariaPressed = value === "";
  if (value !== "") slider.value = value;
  document.querySelector("#linearity-value").value = method.linearity?.toFixed(2) ?? "off";
  for (const link of document.querySelectorAll("[data-export]")) {
    link.search = value && `linearity=${value}`;
  }
}

let unsent = inStorage(() => localStorage.getItem(unsentKey));

function keepUnsent(value) {
  unsent = value;
  inStorage(() => (value === null ? localStorage.removeItem(unsentKey) : localStorage.setItem(unsentKey, value)));
}

function choose(value) {
  show(value);
  method.dispatchEvent(new Event("change"));
  keepUnsent(value);
}

slider.addEventListener("input", () => choose(slider.value));
slider.addEventListener("click", () => method.linearity === null && choose(slider.value));
auto.addEventListener("click", () => choose(""));

// Moving λ must make no request, so the server learns the choice when the page is left.
document.addEventListener("visibilitychange", async () => {
  const linearity = unsent;
  if (linearity === null) return;
  const body = new URLSearchParams({ linearity, csrfmiddlewaretoken: document.body.dataset.csrf });
  const sending = fetch(control.dataset.remember, { method: "POST", body, keepalive: true });
  const response = await sending.catch(() => null);
  if (response?.status === 204 && unsent === linearity) keepUnsent(null);
});

if (unsent === control.dataset.linearity) keepUnsent(null);
show(unsent ?? control.dataset.linearity);
