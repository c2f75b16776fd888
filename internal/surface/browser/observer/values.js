// What fields hold, and which values no one may see.

import * as dom from "./dom.js";
import { Refusal } from "./refusal.js";
import { INPUT_ROLES, NATIVE_CONTROLS, isChecked, labelsOf, nameOf, roleOf } from "./roles.js";
import { quoted, tidy } from "./strings.js";
import { enclosing, nearest, selectAll, styleOf } from "./tree.js";

const LONG_TEXT = 200_000;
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
  return isMasked(element) || markedSelectors.some((selector) => dom.querySelector(element, selector));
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
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((option) => tidy(option.label)).join(", ");
  if (element instanceof HTMLInputElement && element.type === "file") return [...(element.files ?? [])].map((file) => file.name).join(", ");
  if (isField(element)) return element.value;
  if (element instanceof HTMLInputElement) return "";
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) return String(element.value);
  if (element instanceof HTMLElement && /^(textbox|searchbox|combobox)$/.test(roleOf(element))) return dom.innerText(element).trim();
  return dom.getAttribute(element, "aria-valuetext") ?? dom.getAttribute(element, "aria-valuenow") ?? "";
}

/** @param {Element} element */
export function shownValue(element) {
  const value = heldValue(element);
  return value && holdsMasked(element) ? MASK : maskKnownSecrets(value);
}

/**
 * The inputs that a write may carry, those of the element's own form first.
 * @param {Element | null} element
 */
export function describeControls(element) {
  const form = element && (element instanceof HTMLButtonElement || element instanceof HTMLInputElement ? element.form : dom.closest(element, "form"));
  const all = /** @type {(HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement)[]} */ (
    selectAll("input, select, textarea, button[name]")
  );
  const own = form ? all.filter((control) => control.form === form) : [];
  const ownNames = new Set(own.map((control) => control.name));
  const others = all.filter((control) => (!form || control.form !== form) && !(control.name && ownNames.has(control.name)));
  return [...own.slice(0, 1000), ...others.slice(0, 200)].map((control) => describeControl(control, !form || control.form === form));
}

/** @param {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} control @param {boolean} own Whether it is of the form acted on. */
function describeControl(control, own) {
  const hidden = !control.checkVisibility() && !labelsOf(control).some((label) => label.checkVisibility());
  const name = hidden ? "" : nameOf(control);
  const takesInput = roleOf(control) !== "button" || control.type === "file";
  const described = {
    names: [control.name, control.id].filter(Boolean),
    label: hidden ? "" : name || textBefore(control),
    line: own && !hidden && takesInput ? `${roleOf(control)} ${quoted(name)}` : "",
    value: control.value.length > 2000 ? "" : control.value,
    showing: !hidden && isField(control) && !/file|multiple/.test(control.type) && control.value.length <= LONG_TEXT ? control.value : null,
    initial: control instanceof HTMLTextAreaElement && control.defaultValue.length <= LONG_TEXT ? control.defaultValue : "",
    button: !takesInput,
    options: /** @type {{value: string, label: string}[]} */ ([]),
    hidden,
    masked: isCredential(control),
    private: isMasked(control),
  };
  if (control instanceof HTMLSelectElement) {
    described.options = [...control.options].filter((option, i) => i < 300 || option.selected).map(({ value, label }) => ({ value, label: tidy(label) }));
  } else if (control.type === "radio") {
    const group = enclosing(control, "fieldset, [role=radiogroup]");
    described.options = [{ value: control.value, label: described.label }];
    described.label = (group && nameOf(group)) || "";
  }
  return described;
}

/** The text that stands in for a missing label. @param {Element} control */
function textBefore(control) {
  for (const start of [control, dom.parentElement(control)]) {
    let before = start && dom.previousSibling(start);
    while (before && !tidy(dom.textContent(before))) before = dom.previousSibling(before);
    if (!before) continue;
    const plain = before instanceof Text || (before instanceof HTMLElement && dom.checkVisibility(before) && !isMasked(before) && !dom.matches(before, `${NATIVE_CONTROLS}, :has(${NATIVE_CONTROLS})`));
    return plain && tidy(dom.textContent(before)).length <= 60 ? tidy(dom.textContent(before)) : "";
  }
  return "";
}
