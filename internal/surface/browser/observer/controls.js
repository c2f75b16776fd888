// A page's inputs, by which a write's fields are labelled and its changes are told.

import * as dom from "./dom.js";
import { elementOf, latestRefs } from "./refs.js";
import { NATIVE_CONTROLS, isChecked, isEditingHost, labelsOf, nameOf, roleOf } from "./roles.js";
import { gridCell, rowAround } from "./rows.js";
import { quoted, tidy } from "./strings.js";
import { enclosing, parentOf, selectAll } from "./tree.js";
import { heldValue, holdsMasked, isCredential, isField, isMasked } from "./values.js";

const LONG_TEXT = 200_000;
const NATIVE = "input, select, textarea, button[name]";
const WIDGETS = "[contenteditable], body, [role=textbox], [role=combobox], [role=checkbox], [role=switch], [role=radio], [role=slider], [role=spinbutton]";

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Native */

/** @param {Element} element @returns {element is Native} */
function isNative(element) {
  return dom.matches(element, NATIVE);
}

/** Whether an element that is no input of HTML's holds a value of its own. @param {Element} element */
function isWidget(element) {
  if (isEditingHost(element)) return true;
  return dom.hasAttribute(element, "role") && dom.localName(element) !== "body" && !dom.hasAttribute(element, "contenteditable") && !dom.querySelector(element, "input, textarea");
}

/** @param {Element} control */
function formOf(control) {
  return isNative(control) || control instanceof HTMLButtonElement ? control.form : dom.closest(control, "form");
}

/** All the page's controls, each with its key. */
export function allControls() {
  const all = selectAll(`${NATIVE}, ${WIDGETS}`).filter((element) => isNative(element) || isWidget(element));
  giveKeys(all);
  return all;
}

/** @type {WeakMap<Element, string>} */
const keys = new WeakMap();

/** The grid whose cells a nameless text box edits, if any. @param {Element} control */
function gridEditedBy(control) {
  const grid = !dom.hasAttribute(control, "name") && !dom.closest(control, "td, [role=columnheader]") && enclosing(control, "[role=grid], [role=treegrid]");
  return grid && isChecked(control) === undefined && dom.getBoundingClientRect(control).width > 0 ? grid : null;
}

/** Where an element would be if nothing around it were scrolled. @param {Element} element */
function unscrolledPlace(element) {
  let { x, y } = dom.getBoundingClientRect(element);
  for (let box = parentOf(element); box; box = parentOf(box)) [x, y] = [x + dom.scrollLeft(box), y + dom.scrollTop(box)];
  return `${Math.round(x)}\n${Math.round(y)}`;
}

/** A key outlasts its element: one that takes the place of another, or is loaded again, gets the same. @param {Element[]} controls */
function giveKeys(controls) {
  const taken = new Set(controls.map((control) => keys.get(control)));
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const [grid, editors] of Map.groupBy(controls, gridEditedBy)) {
    // A grid's one editor serves whichever cell it is put over.
    if (grid && editors.length === 1) keys.set(editors[0], `cell\n${unscrolledPlace(editors[0])}`);
  }
  for (const control of controls) {
    if (keys.has(control)) continue;
    const name = dom.getAttribute(control, "name") || dom.getAttribute(control, "id") || (controls.length < 1000 && nameOf(control)) || dom.localName(control);
    const stem = [window === top ? "" : location.pathname, name, isChecked(control) === undefined ? "" : dom.getAttribute(control, "value")].join("\n");
    let count = counts.get(stem) ?? 0;
    while (taken.has(`${stem}\n${count}`)) count++;
    counts.set(stem, count + 1);
    keys.set(control, `${stem}\n${count}`);
  }
}

/**
 * The inputs that a write may carry, those of the element's own form first.
 * @param {Element | null | undefined} element
 */
export function describeControls(element) {
  const form = element && formOf(element);
  const all = allControls();
  const own = form ? all.filter((control) => formOf(control) === form) : [];
  const ownNames = new Set(own.map((control) => dom.getAttribute(control, "name")));
  let others = all.filter((control) => (!form || formOf(control) !== form) && !(dom.getAttribute(control, "name") && ownNames.has(dom.getAttribute(control, "name"))));
  if (others.length > 200) others = others.filter((control) => dom.checkVisibility(control) || isMasked(control) || !dom.closest(control, "tr"));
  return [...own.slice(0, 1000), ...others.slice(0, form ? 200 : 400)].map((control) => describeControl(control, form ? formOf(control) === form : !formOf(control) || dom.checkVisibility(control)));
}

/** The same for a ref, whatever has become of its element. @param {string} ref */
export function controlsAround(ref) {
  return describeControls(elementOf(ref));
}

/** @param {Element} control @param {boolean} own Whether it is of the form acted on. */
export function describeControl(control, own) {
  const native = isNative(control) ? control : null;
  const hidden = !dom.checkVisibility(control) && !labelsOf(control).some((label) => label.checkVisibility());
  const checked = isChecked(control);
  const name = hidden ? "" : nameOf(control);
  const cell = hidden ? undefined : gridCell(control);
  const takesInput = roleOf(control) !== "button" || native?.type === "file";
  const text = native?.type === "hidden" ? native.value : heldValue(control);
  const value = native ? native.value : text;
  const described = {
    key: keys.get(control),
    ref: latestRefs.get(control),
    names: [dom.getAttribute(control, "name"), dom.getAttribute(control, "id")].filter(Boolean),
    label: hidden ? "" : name || cell?.head || textBefore(control) || rowHeading(control),
    grid: cell?.row,
    line: own && native && !hidden && takesInput ? `${roleOf(control)} ${quoted(name)}` : "",
    value: value.length > 2000 ? "" : value,
    text: text.length > LONG_TEXT ? "" : text,
    checked,
    row: checked && roleOf(control) === "checkbox" && !hidden ? rowAround(control) : undefined,
    showing: native && !hidden && isField(native) && !/file|multiple/.test(native.type) && value.length <= LONG_TEXT ? value : null,
    initial: control instanceof HTMLTextAreaElement && control.defaultValue.length <= LONG_TEXT ? control.defaultValue : "",
    button: !takesInput,
    options: /** @type {{value: string, label: string}[] | undefined} */ (undefined),
    hidden,
    foreign: !own,
    editor: isEditingHost(control),
    account: /username/.test(dom.getAttribute(control, "autocomplete") ?? "") && [...(native?.form ? dom.querySelectorAll(native.form, "input, select, textarea") : [])].filter((other) => isField(other) && dom.checkVisibility(other)).length === 1,
    masked: isCredential(control),
    private: isMasked(control),
  };
  if (control instanceof HTMLSelectElement) {
    described.options = [...control.options].filter((option, i) => i < 300 || option.selected).map(({ value, label }) => ({ value, label: tidy(label) }));
  } else if (roleOf(control) === "radio") {
    const group = enclosing(control, "fieldset, [role=radiogroup]");
    described.options = [{ value, label: described.label || value }];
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
    const holder = before instanceof Element ? before : dom.parentElement(before);
    if (!holder || (before === holder ? holdsMasked(holder) : isMasked(holder))) return "";
    const plain = before instanceof Text || (before instanceof HTMLElement && dom.checkVisibility(before) && !dom.matches(before, `${NATIVE_CONTROLS}, :has(${NATIVE_CONTROLS})`));
    const text = tidy(dom.textContent(before));
    return plain && text.length <= 60 && /[\p{L}\p{N}]/u.test(text) ? text : "";
  }
  return "";
}

/** The first cell of a table's row, for the only text field in it. @param {Element} control */
function rowHeading(control) {
  const row = roleOf(control) === "textbox" ? dom.closest(control, "tr") : null;
  const first = row?.cells[0];
  if (!row || !first || holdsMasked(first) || [...first.querySelectorAll(NATIVE)].some((inner) => dom.checkVisibility(inner))) return "";
  const fields = [...row.querySelectorAll("input, textarea")].filter((field) => roleOf(field) === "textbox" && dom.checkVisibility(field));
  return fields.length === 1 && tidy(first.innerText).length <= 60 ? tidy(first.innerText) : "";
}
