// What a select that the page draws itself shows as chosen.

import * as dom from "./dom.js";
import { REGIONS, elementOf, shownRefs, stableName } from "./refs.js";
import { roleOf } from "./roles.js";
import { tidy } from "./strings.js";
import { childrenOf, parentOf, selectAll, styleOf } from "./tree.js";
import { heldValue, isField, shownValue } from "./values.js";
import { isRendered } from "./visibility.js";

const CHOOSERS = "input:not([type=hidden]), select, textarea, [role=combobox]";

/** The box around a chooser, short of any other: many show their choice beside it. @param {Element} chooser */
function widgetOf(chooser) {
  const isOther = (/** @type {Element} */ other) => !dom.contains(other, chooser) && !dom.contains(chooser, other) && dom.checkVisibility(other);
  let widget = chooser;
  for (let level = 0; level < 4; level++) {
    const parent = parentOf(widget);
    if (!parent || dom.matches(parent, REGIONS) || [...dom.querySelectorAll(parent, CHOOSERS)].some(isOther)) break;
    widget = parent;
  }
  return widget;
}

/** The texts that an element shows outside any list of options. @param {Element} element @returns {string[]} */
function textsOutsideOptions(element) {
  if (roleOf(element) === "option" || isField(element) || !isRendered(element, styleOf(element))) return [];
  const children = [...childrenOf(element)];
  const own = children.map((child) => (child instanceof Text ? child.data : " ")).join("");
  return [tidy(own), ...children.filter((child) => child instanceof Element).flatMap(textsOutsideOptions)].filter(Boolean);
}

/** What a chooser holds, and how one of its options stands. @param {string} ref @param {string} optionRef */
export function readChoice(ref, optionRef) {
  const chooser = elementOf(ref);
  if (!chooser || !dom.isConnected(chooser)) return { gone: true };
  const option = elementOf(optionRef);
  return {
    value: isField(chooser) ? heldValue(chooser) : "",
    shown: shownValue(chooser),
    texts: textsOutsideOptions(widgetOf(chooser)),
    open: Boolean(option && dom.checkVisibility(option, { visibilityProperty: true })),
    // A list that is drawn afresh has a new element for the same option.
    marked: selectAll("[role=option]:is([aria-selected=true], [aria-checked=true])").some(
      (other) => other === option || (!(option && dom.isConnected(option)) && stableName(other) === shownRefs.get(optionRef)?.name),
    ),
  };
}
