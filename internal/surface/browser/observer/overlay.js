// What a browser draws outside the page, and so no screenshot has: an open drop-down, and the pointer.

import * as dom from "./dom.js";
import { refOf } from "./refs.js";
import { roleOf } from "./roles.js";
import { clip, tidy } from "./strings.js";
import { frameOrigin } from "./target.js";
import { elementAt, focusedElement, styleOf } from "./tree.js";
import { MASK, isMasked, maskKnownSecrets } from "./values.js";
/** @import { Point } from "./target.js" */

/** @param {Element} element @returns {element is HTMLSelectElement} */
function isOpenMenu(element) {
  return element instanceof HTMLSelectElement && CSS.supports("selector(:open)") && dom.matches(element, ":open") && styleOf(element).appearance !== "base-select";
}

/** The drop-down that is open, or else the frame that has the keyboard. */
export function openMenu() {
  const element = focusedElement();
  if (element && roleOf(element) === "iframe") return { frame: refOf(element), origin: frameOrigin(element) };
  if (!element || !isOpenMenu(element)) return {};
  const { left, bottom } = dom.getBoundingClientRect(element);
  const shown = (/** @type {HTMLOptionElement | HTMLOptGroupElement | null} */ part) => part && (isMasked(part) ? MASK : clip(maskKnownSecrets(tidy(part.label)), 200));
  const options = [...element.options].map((option) => ({
    label: shown(option),
    group: shown(option.closest("optgroup")),
    selected: option.selected,
    usable: !option.matches(":disabled") && styleOf(option).display !== "none",
  }));
  return { menu: { left, bottom, options } };
}

/** @param {Point} point */
export function cursorAt(point) {
  const element = elementAt(point);
  if (!element) return "";
  const keyword = /[a-z-]*$/.exec(styleOf(element).cursor)?.[0] ?? "";
  return keyword === "auto" && roleOf(element) === "textbox" ? "text" : keyword;
}
