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

/** @param {string} text @returns {string[]} */
const wordsOf = (text) => text.toLowerCase().match(/[\p{L}\p{M}]+|\p{N}+(?:[.,/]\p{N}+)*/gu) ?? [];

/** @param {string[]} words @param {string[]} others */
function without(words, others) {
  const left = [...others];
  return words.filter((word) => !(left.includes(word) && left.splice(left.indexOf(word), 1)));
}

/** An amount or a count such as 12/80, which no record is known by. @param {string} word */
const isFigure = (word) => /^\d[\d.,]*[.,]\d\d?$|^\d+\/\d+$/.test(word);

/**
 * Whether input inside a box explains how its words have changed: some came or went, or stood for what was entered.
 * Where others took the place of words that were there, it may show another record.
 * @param {Element} box @param {string} before @param {string} after
 * @param {boolean} isTitle The words are a form's title, which may repeat one of its fields.
 */
export function explains(box, before, after, isTitle) {
  const inside = [...entered].filter(([, { boxes }]) => boxes.includes(box));
  const inputs = inside.flatMap(([element, { held }]) => [...held].map((value) => ({ element, before: value, after: heldValue(element) })));
  if (!hasEntered() || !inputs.length) return false;
  const came = without(wordsOf(after), wordsOf(before)).filter((word) => !isFigure(word));
  const went = without(wordsOf(before), wordsOf(after)).filter((word) => !isFigure(word));
  const followsInput = (/** @type {number} */ was, /** @type {number} */ now) =>
    inputs.some(({ element, before, after }) => {
      if (isChecked(element) !== undefined) return !dom.matches(box, "tr, li, [role=row]") && Math.abs(now - was) <= inside.length && was < 100; // a count of what is ticked
      const isCounter = before.length !== after.length && [before.length, after.length].join() === [was, now].join();
      const isCountdown = Math.abs(after.length - before.length) > 1 && was + before.length === now + after.length;
      return isCounter || isCountdown || (isStepper(element) ? Math.abs(now - was) === 1 : before !== after && Number(before) > 0 && was * Number(after) === now * Number(before));
    });
  const isExplained = (/** @type {string} */ word) => inputs.some((input) => wordsOf(input.before).includes(word)) || came.some((other) => followsInput(Number(word), Number(other)));
  const wereEntered = came.every((word) => inputs.some((input) => wordsOf(input.after).includes(word)));
  return went.every(isExplained) || (came.length === 0 && wordsOf(after).length > 0) || (isTitle && wereEntered);
}
