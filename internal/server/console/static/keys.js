// Single keys for a busy approver. None of them decides anything: "a" and "r" only go to the button, and Enter presses it.

import { boxesIn } from "./selection.js";

function showHint() {
  for (const hint of document.querySelectorAll(".hint")) hint.removeAttribute("hidden");
  for (const box of /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll("[data-keys]"))) {
    box.checked = localStorage.keys !== "off";
    box.onchange = () => (localStorage.keys = box.checked ? "on" : "off");
  }
}

/** @param {Element | null | undefined} row @param {number} step */
function moveFrom(row, step) {
  const rows = [...document.querySelectorAll("[data-row]:not(.gone, .gone *)")];
  const next = row ? rows[rows.indexOf(row) + step] : rows.find((other) => other.getBoundingClientRect().top >= 0);
  next?.querySelector("a")?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}

/** Returns false if the key means nothing here. @param {string} key */
function press(key) {
  const row = document.activeElement?.closest("[data-row]");
  // An update leaves the focus on a row itself when the one that had it is gone. The person has not chosen this one yet.
  const chosen = row === document.activeElement ? null : row;
  const link = document.querySelector(`[data-press="${CSS.escape(key)}"]`);
  const control = document.querySelector(`[data-focus="${CSS.escape(key)}"]`);
  if (key === "a" && chosen && control?.matches(":disabled")) boxesIn(chosen)[0]?.click();
  if (link instanceof HTMLElement) link.click();
  else if (control instanceof HTMLElement) control.focus();
  else if (key === "j" || key === "k") moveFrom(row, key === "k" ? -1 : Number(row === chosen));
  else if (key === "x" && chosen) boxesIn(chosen)[0]?.click();
  else if (key === "X" && chosen) /** @type {HTMLElement | null | undefined} */ (chosen.closest(".group")?.querySelector("[data-select-all]"))?.click();
  else if (key === "r" && chosen?.closest(".group")) location.assign(`${chosen.querySelector("a")?.href}#reject`);
  else return false;
  return true;
}

document.addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof Element && event.target.matches("input:not([type=checkbox]), textarea, select");
  if (isTyping || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || localStorage.keys === "off") return;
  // A session's screen takes the keyboard for itself.
  if (document.querySelector(".hint, .filters") && press(event.key)) event.preventDefault();
});
document.addEventListener("patched", showHint);
showHint();
