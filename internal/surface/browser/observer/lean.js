// What a view can leave out and lose nothing.

import * as dom from "./dom.js";
import { hintOf } from "./hints.js";
import { listensForItems, useOf } from "./offers.js";
import { CONTROLS, CONTROL_ROLES, isClickable, nameOf, roleOf } from "./roles.js";
import { styleOf } from "./tree.js";
import { shownValue } from "./values.js";

/** @param {string} text */
const letters = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");

/**
 * Whether a clickable element is only the box around other controls, or a part of the one that it is in.
 * @param {Element} element @param {Element | undefined} outer The nearest above it that has a ref.
 */
export function isWrapper(element, outer) {
  const name = nameOf(element);
  const box = dom.getBoundingClientRect(element);
  const inner = [...dom.querySelectorAll(element, CONTROLS)].filter((control) => dom.checkVisibility(control));
  const hasRoom = (/** @type {Element} */ part) => dom.getBoundingClientRect(part).width * dom.getBoundingClientRect(part).height >= 16;
  if (!name && ![element, ...dom.children(element)].some(hasRoom)) return true;
  if (!inner.length && useOf(element, styleOf(element)).includes("drops")) return false;
  if (dom.querySelectorAll(element, "tr, [role=row]").length > 1 || roleOf(element) === "rowgroup" || (!name && styleOf(element).cursor.endsWith("-resize"))) return true;
  if (listensForItems(element) && !dom.querySelector(element, CONTROLS)) return true;
  if (outer && (CONTROL_ROLES.has(roleOf(outer)) || isClickable(outer, styleOf(outer))) && !/^(row|listbox)$/.test(roleOf(outer))) {
    const around = dom.getBoundingClientRect(outer);
    const fillsIt = box.width * box.height > 0.5 * around.width * around.height;
    if (name ? name === nameOf(outer) : fillsIt || dom.matches(outer, "button, a[href], [role=button]")) return true;
  }
  if (inner.length) return !name || [nameOf, shownValue].some((textOf) => letters(name) === letters(inner.map((control) => textOf(control)).join("")));
  if (name) return false;
  const holdsOthers = [...dom.querySelectorAll(element, "*")].filter((part) => dom.checkVisibility(part) && isClickable(part, styleOf(part))).length > 1;
  return holdsOthers || (box.width * box.height > 100_000 && !hintOf(element));
}

/** Whether a control shows words that neither its name nor its value has. @param {Element} element */
export function replacesText(element) {
  const mayDiffer = dom.matches(element, "[aria-label], [aria-labelledby], [role=combobox], [role=slider], [role=menu]") || dom.querySelector(element, "[aria-hidden=true], [aria-label]");
  if (!mayDiffer || !(element instanceof HTMLElement)) return false;
  const known = letters(nameOf(element) + shownValue(element));
  const words = dom.innerText(element).split(/\s+/).filter((word) => !/^[a-z]+(_[a-z]+)+$/.test(word)); // which an icon font draws as a picture
  return words.some((word) => !known.includes(letters(word))) && Boolean(known || !hintOf(element));
}
