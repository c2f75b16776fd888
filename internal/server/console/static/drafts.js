// Keeps what an approver has entered on a write, in this tab, until the write is decided. It outlives a lapsed sign-in and a lost server.

import { toast } from "./toast.js";

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Control */

/** @param {Control} control */
function isBox(control) {
  return control instanceof HTMLInputElement && control.type === "checkbox";
}

/** @param {Control} control @returns {string | boolean} */
function valueOf(control) {
  return isBox(control) ? /** @type {HTMLInputElement} */ (control).checked : control.value;
}

/** A draft is of one write with one digest. Which other writes are ticked is no part of it. @param {Control} control */
function keyOf(control) {
  const draft = control.closest("[data-draft]")?.getAttribute("data-draft");
  return draft && control.name !== "with" ? `draft ${draft} ${control.name}` : "";
}

/** @param {Control} control */
function mark(control) {
  const field = control.closest(".field");
  if (isBox(control)) field?.classList.toggle("removed", valueOf(control) === true);
  else if (control instanceof HTMLSelectElement) field?.classList.toggle("changed", !control.selectedOptions[0]?.defaultSelected);
  else field?.classList.toggle("changed", control.value !== control.defaultValue);
}

/** Returns whether it changed a field of the write. */
function restore() {
  let restored = false;
  for (const control of /** @type {NodeListOf<Control>} */ (document.querySelectorAll("[data-draft] [name]"))) {
    const kept = JSON.parse(sessionStorage.getItem(keyOf(control)) ?? "null");
    if (kept === null || kept === valueOf(control)) continue;
    Object.assign(control, isBox(control) ? { checked: kept } : { value: kept });
    control.closest("details")?.setAttribute("open", "");
    mark(control);
    restored ||= control.name !== "reason";
  }
  return restored;
}

/** @param {string} prefix */
function forget(prefix) {
  for (const key of Object.keys(sessionStorage)) if (key.startsWith(prefix)) sessionStorage.removeItem(key);
}

function forgetIfDecided() {
  const decided = document.querySelector("[data-decided]")?.getAttribute("data-decided");
  if (decided) forget(`draft ${decided} `);
}

document.addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement || target instanceof HTMLSelectElement)) return;
  mark(target);
  if (keyOf(target)) sessionStorage.setItem(keyOf(target), JSON.stringify(valueOf(target)));
});
document.addEventListener("submit", ({ target }) => /** @type {Element} */ (target).matches("[action$='/signout']") && forget("draft "));
document.addEventListener("patched", () => {
  forgetIfDecided();
  restore();
});
forgetIfDecided();
if (restore()) toast("draft", "Your earlier edits are back in their fields, and marked.", { label: "OK", run: () => toast("draft") });
