// What every page has: menus, the dialog, sortable tables, and requests that fail visibly.
import { showAlert } from "./alert.js";
import "./outbox.js";
import "./sortable.js";

const dialog = document.querySelector("#dialog");

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (menu !== except) menu.open = false;
  }
}

document.addEventListener("click", ({ target }) => {
  closeMenus(target.closest("a") ? null : target.closest(".menu"));
});

document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  document.querySelector(".menu[open] > summary")?.focus();
  closeMenus();
});

document.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.headers["X-CSRFToken"] = document.body.dataset.csrf;
});

document.addEventListener("htmx:afterSwap", ({ detail }) => {
  if (detail.target?.id === "dialog-content" && !dialog.open) dialog.showModal();
});

document.addEventListener("htmx:afterRequest", ({ detail: { successful, xhr, elt } }) => {
  if (successful && elt.matches("[data-then-reload]")) location.reload();
  if (successful) showAlert("");
  else if (!xhr.status) showAlert("The server cannot be reached. Try again in a moment.");
  else if (xhr.status === 401 || xhr.status === 403) showAlert("Reload the page and log in again.");
  else if (xhr.getResponseHeader("Content-Type")?.startsWith("text/plain")) showAlert(xhr.responseText);
  else showAlert(`That did not work (error ${xhr.status}). Reload the page and try again.`);
});

// A second click on a slow form would start, and pay for, everything twice.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post" || event.defaultPrevented || "download" in (event.submitter?.dataset ?? {})) return;
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) return event.preventDefault();
  if (form.ariaBusy) event.preventDefault();
  form.ariaBusy = "true";
});

addEventListener("pageshow", () => {
  for (const form of document.forms) form.ariaBusy = null;
});

document.addEventListener("click", async ({ target }) => {
  if (!target.dataset.copy) return;
  target.previousElementSibling.select();
  await navigator.clipboard?.writeText(target.dataset.copy);
  target.textContent = navigator.clipboard ? "Copied" : "Press Ctrl-C";
});

document.addEventListener("click", ({ target }) => target.matches("[data-print]") && print());
