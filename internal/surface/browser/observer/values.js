// What fields hold, and which values no one may see.

import { drawnText, editorBoxOf } from "./code.js";
import * as dom from "./dom.js";
import { Refusal } from "./refusal.js";
import { INPUT_ROLES, isChecked, roleOf } from "./roles.js";
import { quoted, tidy } from "./strings.js";
import { nearest, selectAll, styleOf } from "./tree.js";

export const MASK = "••••••••";

/** Fields that were ever a password, so that a "show" button reveals nothing. @type {WeakSet<Element>} */
export const passwordFields = new WeakSet();
/** What they held, since some pages reveal a password by copying it elsewhere. @type {Set<string>} */
export const knownSecrets = new Set();

/** @param {Element} element @returns {element is HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} */
export function isField(element) {
  if (element instanceof HTMLInputElement) return INPUT_ROLES[element.type] !== "button" && isChecked(element) === undefined;
  return element instanceof HTMLTextAreaElement || element instanceof HTMLSelectElement;
}

/** @param {Element} element */
export function isCredential(element) {
  if (!(element instanceof HTMLInputElement)) return false;
  if (
    element.type === "password" ||
    (element.type !== "hidden" && knownSecrets.has(element.value)) ||
    /(current-password|one-time-code)$/.test(element.autocomplete) ||
    styleOf(element).getPropertyValue("-webkit-text-security") !== "none"
  ) {
    passwordFields.add(element);
  }
  return passwordFields.has(element);
}

/** Selectors for what the policy masks. @type {string[]} */
export const markedSelectors = [];

/** @param {string[]} selectors */
export function mark(selectors) {
  const invalid = selectors.find((selector) => !CSS.supports(`selector(:is(${selector}))`));
  if (invalid) throw new Refusal("invalid_input", `the policy's mask ${quoted(invalid)} is not a CSS selector, so no page can be shown`);
  markedSelectors.splice(0, Infinity, ...selectors);
}

/** @param {Element} element */
function isMarked(element) {
  return markedSelectors.some((selector) => dom.matches(element, selector));
}

/** @param {Element} element */
export function isMasked(element) {
  return isCredential(element) || (markedSelectors.length > 0 && nearest(element, isMarked) !== null);
}

/** Whether an element's text, taken whole, would show something masked. @param {Element} element */
export function holdsMasked(element) {
  return isMasked(element) || markedSelectors.some((selector) => dom.querySelector(editorBoxOf(element) ?? element, selector));
}

/** Whether a field must be hidden as a whole, where its text cannot be masked in part. @param {Element} field */
export function showsSecret(field) {
  return isMasked(field) || maskKnownSecrets(heldValue(field)) !== heldValue(field);
}

export function learnSecrets() {
  for (const field of selectAll("input[type=password]")) {
    passwordFields.add(field);
    // A shorter value would mask ordinary words.
    if (heldValue(field).length < 6) continue;
    // Its beginning, seen while it was typed, would mask only that much of it.
    for (const part of knownSecrets) if (heldValue(field).startsWith(part)) knownSecrets.delete(part);
    knownSecrets.add(heldValue(field));
  }
}

/** @param {string} text */
export function maskKnownSecrets(text) {
  for (const secret of knownSecrets) text = text.replaceAll(secret, MASK);
  return text;
}

/** @param {Element} element @returns {string} */
export function heldValue(element) {
  const editor = editorBoxOf(element);
  if (editor) return drawnText(editor);
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((option) => tidy(option.label)).join(", ");
  if (element instanceof HTMLInputElement && element.type === "file") return [...(element.files ?? [])].map((file) => file.name).join(", ");
  if (isField(element)) return element.value;
  if (element instanceof HTMLInputElement) return "";
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) return String(element.value);
  if (element instanceof HTMLElement && /^(textbox|searchbox|combobox)$/.test(roleOf(element))) {
    return dom.innerText(element).replace(dom.querySelectorAll(element, "select")[0]?.innerText ?? "", "").trim(); // the select that it replaces lists every option
  }
  return dom.getAttribute(element, "aria-valuetext") ?? dom.getAttribute(element, "aria-valuenow") ?? "";
}

/** @param {Element} element */
export function shownValue(element) {
  const value = heldValue(element);
  return value && holdsMasked(element) ? MASK : maskKnownSecrets(value);
}
