// A select that the page draws itself: its options, and what it shows as chosen.

import * as dom from "./dom.js";
import { awaitingProbe } from "./probe.js";
import { REGIONS, elementOf, refOf, shownRefs, stableName } from "./refs.js";
import { nameOf, roleOf } from "./roles.js";
import { tidy } from "./strings.js";
import { childrenOf, enclosing, nearest, parentOf, selectAll, styleOf } from "./tree.js";
import { heldValue, holdsMasked, isField, isMasked, shownValue } from "./values.js";
import { isRendered, isUnseen } from "./visibility.js";
import { Walk } from "./walk.js";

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

const OPTION_ROLES = ["option", "menuitemradio", "menuitemcheckbox", "menuitem", "treeitem", "link", "generic", "gridcell", "cell", "checkbox", "radio", "button"];

/** Whether an element is in the list that a chooser opens. @param {Element} element @param {Element | undefined} chooser */
function isInPopup(element, chooser) {
  if (!chooser || element === chooser || dom.contains(element, chooser)) return false;
  const owned = `${dom.getAttribute(chooser, "aria-controls")} ${dom.getAttribute(chooser, "aria-owns")}`.split(" ");
  const floats = (/** @type {Element} */ box) => /absolute|fixed/.test(styleOf(box).position) && !dom.contains(box, chooser) && isNear(box, chooser);
  return nearest(element, (box) => (box === chooser && roleOf(box) === "listbox") || owned.includes(dom.getAttribute(box, "id") || "none of them") || floats(box)) !== null;
}

/** @param {Element} one @param {Element} other */
function isNear(one, other) {
  const [a, b] = [dom.getBoundingClientRect(one), dom.getBoundingClientRect(widgetOf(other))];
  return a.left < b.right + 30 && b.left < a.right + 30 && a.top < b.bottom + 30 && b.top < a.bottom + 30;
}

/** The refs of a chooser's options that have this name. Many lists are of links or plain boxes. @param {string} ref @param {string} name */
export function findOptions(ref, name) {
  const chooser = elementOf(ref);
  /** @type {{element: Element, role: string}[]} */
  const found = [];
  const take = (/** @type {import("./walk.js").Entry} */ { element, role }) => {
    const isNamed = element && role && OPTION_ROLES.includes(role) && nameOf(element).toLowerCase() === tidy(name).toLowerCase();
    if (isNamed && (role === "option" || isInPopup(element, chooser))) found.push({ element, role });
    return true;
  };
  awaitingProbe.length = 0;
  for (const element of new Walk(take, {}).run(dom.documentElement()).unprobed) awaitingProbe.push(element);
  const best = OPTION_ROLES.find((role) => found.some((one) => one.role === role));
  let options = found.filter(({ role }) => role === best).map(({ element }) => element);
  for (const prefer of [(/** @type {Element} */ one) => nameOf(one) === tidy(name), (/** @type {Element} */ one) => isInPopup(one, chooser)]) {
    if (options.some(prefer)) options = options.filter(prefer);
  }
  options = options.filter((one) => !options.some((other) => other !== one && dom.contains(one, other)));
  return { refs: options.map(refOf), probe: awaitingProbe.length > 0 };
}

/** A point over the open list, to turn the wheel at, if the list has more than it draws. @param {string} ref */
export function listPoint(ref) {
  const chooser = elementOf(ref);
  const isLong = (/** @type {Element} */ box) => dom.clientHeight(box) > 40 && dom.scrollHeight(box) - dom.scrollTop(box) > dom.clientHeight(box) + 8 && styleOf(box).overflowY !== "visible";
  const list = selectAll("div, ul").find((box) => isLong(box) && dom.checkVisibility(box) && isInPopup(box, chooser));
  const box = list && window === top ? dom.getBoundingClientRect(list) : null;
  return box && { x: box.x + box.width / 2, y: box.y + box.height / 2, height: box.height };
}

/** What a chooser of several has chosen: by the select that it replaces, or else by its options' marks. @param {string} ref */
export function chosenNames(ref) {
  const chooser = elementOf(ref);
  if (!chooser || !dom.isConnected(chooser) || holdsMasked(chooser)) return [];
  for (let box = /** @type {Element | null} */ (chooser), level = 0; box && level < 6 && !dom.matches(box, REGIONS); box = parentOf(box), level++) {
    const select = dom.previousElementSibling(box);
    if (select instanceof HTMLSelectElement && isUnseen(select)) return select.multiple && !isMasked(select) ? [...select.selectedOptions].map((option) => tidy(option.label)) : [];
  }
  const isOwn = (/** @type {Element} */ option) => enclosing(option, "[aria-multiselectable=true]") !== null && (roleOf(chooser) === "listbox" ? dom.contains(chooser, option) : isInPopup(option, chooser) || dom.contains(widgetOf(chooser), option));
  return selectAll("[role=option][aria-selected=true]").filter(isOwn).map((option) => nameOf(option));
}
