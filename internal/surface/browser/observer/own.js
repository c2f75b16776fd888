// Tells what the agent's own input did to the words around a control from a change of record.

import * as dom from "./dom.js";
import { CONTROL_ROLES, isChecked, isEditingHost, nameOf, roleOf } from "./roles.js";
import { focusedElement, nearest, parentOf } from "./tree.js";
import { heldValue, isField } from "./values.js";

/** After this long with no input, a change is the page's. */
const LONGEST_PAUSE = 1500;

/** The controls that have had input since the last view, with what they held and what was around them. @type {Map<Element, {held: Set<string>, boxes: Element[]}>} */
const entered = new Map();
let lastInput = 0;

/** @param {Element} element */
function holdsValue(element) {
  return isField(element) || isEditingHost(element) || isChecked(element) !== undefined || /^(slider|spinbutton|combobox|textbox)$/.test(roleOf(element));
}

/** A button such as + or −. @param {Element} element */
function isStepper(element) {
  return roleOf(element) === "button" && /^[-+−–＋]$|^(in|de)cre(ase|ment)\b/i.test(nameOf(element));
}

/** @param {Event} event */
export function noteInput(event) {
  if (!hasEntered()) entered.clear();
  if (event.type === "beforeinput" && entered.has(/** @type {Element} */ (event.target))) return;
  const first = event.composedPath()[0];
  const hit = event.type === "pointerdown" && first instanceof Element ? nearest(first, (one) => CONTROL_ROLES.has(roleOf(one)) || one instanceof HTMLLabelElement) : focusedElement();
  const element = hit instanceof HTMLLabelElement ? hit.control : hit && roleOf(hit) === "option" ? focusedElement() : hit;
  const submits = event instanceof KeyboardEvent && event.key === "Enter" && hit !== null && !entered.has(hit);
  if (!element || submits || !(holdsValue(element) || isStepper(element))) return;
  lastInput = performance.now();
  if (entered.has(element)) return void (isEditingHost(element) || element instanceof HTMLTextAreaElement || entered.get(element)?.held.add(heldValue(element)));
  const boxes = [];
  for (let box = /** @type {Element | null} */ (element); box; box = parentOf(box)) boxes.push(box);
  entered.set(element, { held: new Set([heldValue(element)]), boxes });
}

export function hasEntered() {
  return entered.size > 0 && performance.now() - lastInput < LONGEST_PAUSE;
}

/** A view has shown what the input did. */
export function forgetInput() {
  entered.clear();
}

const WORDS = /[\p{L}\p{M}]+|\p{N}+(?:[.,]\p{N}+)*/gu;
const AMOUNT = /^(\d+|\d{1,3}([.,]\d{3})+)[.,]\d\d$/;

/** @param {string} text @returns {string[]} */
const wordsOf = (text) => text.toLowerCase().match(WORDS) ?? [];

/** @param {string[]} texts @param {string[]} others */
function without(texts, others) {
  const left = [...others];
  return texts.filter((text) => !(left.includes(text) && left.splice(left.indexOf(text), 1)));
}

/** What is typed there chooses the record, and is no part of it. @param {Element} element */
function isSearch(element) {
  return roleOf(element) === "searchbox" || dom.closest(element, "search, [role=search]") !== null || /search|filter|find|such|recherch|busca|cerca/i.test(nameOf(element));
}

/** @typedef {{element: Element, before: string, after: string}} Input */

/**
 * Whether a number has followed an input, as a count of characters or ticks does, or a quantity.
 * @param {Input} input @param {number} was @param {number} now @param {number} ticks How many boxes may have been counted.
 */
function follows({ element, before, after }, was, now, ticks) {
  if (isChecked(element) !== undefined) return Math.abs(now - was) <= ticks;
  if (isStepper(element)) return Math.abs(now - was) === 1;
  const isCounter = (was === before.length && now === after.length) || (Math.abs(after.length - before.length) > 1 && was + before.length === now + after.length);
  return before !== after && (isCounter || (Number(before) > 0 && was * Number(after) === now * Number(before)));
}

/**
 * Whether input inside a box explains how its texts have changed: a value is repeated, a figure has followed it, or in a record
 * whole texts have come or gone. Where other words took the place of some that were there, it may show another record.
 * @param {Element} box @param {string} before @param {string} after Texts with tabs between them.
 * @param {"record" | "title" | "label"} kind
 */
export function explains(box, before, after, kind) {
  const inside = [...entered].filter(([element, { boxes }]) => boxes.includes(box) && (element === box || !isSearch(element)));
  const inputs = inside.flatMap(([element, { held }]) => [...held].map((value) => ({ element, before: value, after: heldValue(element) })));
  if (!hasEntered() || !inputs.length || (kind === "title" && !dom.matches(box, "form, dialog, [role=dialog]"))) return false;
  if (kind === "title" && inputs.some((input) => input.after && wordsOf(input.after).join() === wordsOf(after).join())) return true;
  const [came, went] = [without(wordsOf(after), wordsOf(before)), without(wordsOf(before), wordsOf(after))];
  const ticks = kind === "label" ? inside.length : 0;
  const paired = (/** @type {string} */ was, /** @type {string} */ now) => kind !== "title" && inputs.some((input) => follows(input, Number(was), Number(now), ticks));
  const own = [
    ...went.filter((word) => inputs.some((input) => wordsOf(input.before).includes(word)) || came.some((other) => paired(word, other))),
    ...came.filter((word) => inputs.some((input) => wordsOf(input.after).includes(word)) || went.some((other) => paired(other, word))),
  ];
  // A record's first text is what it is known by, so nothing in it is taken for an amount.
  const rest = (/** @type {string} */ texts) =>
    texts.split("\t").map((text, i) => wordsOf(text).filter((word) => !own.includes(word) && !(kind === "record" && i > 0 && AMOUNT.test(word))).join(" ")).filter(Boolean);
  const [added, removed] = [without(rest(after), rest(before)), without(rest(before), rest(after))];
  // A text that gives way to what was typed may be a record that was looked up.
  const onlyLost = !added.length && rest(after)[0] === rest(before)[0] && without(after.split("\t"), before.split("\t")).every((text) => !/\p{L}/u.test(text));
  const mayGainOrLose = kind === "record" || isField(box); // as a field's label does its error
  return (!added.length && !removed.length) || (mayGainOrLose && (!removed.length || onlyLost));
}
