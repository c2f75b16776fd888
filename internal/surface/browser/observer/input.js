// Keeps Interlock's own input from reaching any element but the one it was meant for, and reads fields back.

import { beginCall } from "./cache.js";
import * as dom from "./dom.js";
import { noteInput } from "./own.js";
import { after, handles, hasSetTimer, nextFrame } from "./quiet.js";
import { elementOf, isFresh, signatureOf, stableName } from "./refs.js";
import { Refusal } from "./refusal.js";
import { isEditingHost, roleOf } from "./roles.js";
import { tidy } from "./strings.js";
import { findPoint, keyboardAtRisk, pointer, reaches, readField } from "./target.js";
import { elementAt, focusedElement, nearest, selectAll, shadowOf } from "./tree.js";
import { heldValue, isField } from "./values.js";
/** @import { Point } from "./target.js" */

/**
 * The click that is under way. `down` and `up` say what became of the press and the release.
 * @type {{element: Element, ref: string, name: string, signature: string, presses: number, down: string, up: string, at: Point} | null}
 */
let press = null;

/**
 * The fill that is under way.
 * @type {{element: Element | null, confined: boolean, strayed: boolean, gaps: number, changedPage: boolean} | null}
 */
let typing = null;

/** The field whose value the next submit must carry. @type {{element: Element, value: string, stopped: boolean} | null} */
let submitting = null;

/** @param {Event} event */
function cancelEvent(event) {
  event.stopImmediatePropagation();
  if (event.type !== "pointerdown") event.preventDefault(); // that one's would keep us from cancelling the mousedown
}

/** @param {Event} event */
export function guardInput(event) {
  const enters = /^(pointerdown|keydown|beforeinput)$/.test(event.type);
  if (!event.isTrusted || !(press || typing || submitting || enters)) return;
  beginCall();
  if (enters) noteInput(event);
  if (press && event instanceof MouseEvent) guardMouse(event, press);
  else if (typing?.confined && /^(keydown|keypress|beforeinput)$/.test(event.type)) guardKey(event, typing);
  else if (submitting && !submitting.stopped && /^(click|submit)$/.test(event.type)) {
    submitting.stopped = heldValue(submitting.element) !== submitting.value;
    if (submitting.stopped) cancelEvent(event);
    else submitting = null;
  }
}

/** @param {string} ref @param {number} option */
export function guardPress(ref, option) {
  const element = elementOf(ref, option);
  if (!element) throw new Refusal("stale_observation", `the element of ${ref} is gone`);
  const isOwn = option < 0 && roleOf(element) !== "iframe";
  press = { element, ref: isOwn ? ref : "", name: stableName(element), signature: signatureOf(element), presses: 0, down: "", up: "", at: pointer.aimedAt };
}

/** @param {MouseEvent} event @param {NonNullable<typeof press>} click */
function guardMouse(event, click) {
  const point = { x: event.clientX, y: event.clientY };
  const first = event.composedPath()[0];
  const target = first instanceof Element && !(shadowOf(first) && !dom.shadowRoot(first)) ? first : elementAt(point); // a closed root hides the rest of the path
  if (event.type === "pointerdown") {
    const hit = click.presses++ ? landsOn(target, click) : (target === click.element || reaches(target, click.element)) && (!click.ref || isFresh(click.ref));
    Object.assign(click, { down: hit ? "hit" : "missed", up: "", at: point });
  }
  if (click.down === "missed" || click.up === "missed") return cancelEvent(event);
  if (!click.down || /down$/.test(event.type) || (click.up === "clicked" && event.type === "click")) return;
  // An ancestor may have captured the pointer, and would hear of the release in any case.
  const isAncestor = target !== null && nearest(click.element, (candidate) => candidate === target) !== null;
  if (!isReused(click) && (landsOn(target, click) || (isAncestor && (/up$/.test(event.type) || landsOn(elementAt(point), click))))) {
    if (event.type === "click") click.up = "clicked";
    return;
  }
  if (event.type !== "contextmenu") click.up = "missed";
  cancelEvent(event);
}

/**
 * Whether input at `hit` reaches the element that was pressed, or the copy that the page has since drawn in its place.
 * @param {Element | null} hit @param {NonNullable<typeof press>} click
 */
function landsOn(hit, click) {
  if (!dom.isConnected(click.element)) {
    click.element = nearest(hit, (other) => dom.localName(other) === dom.localName(click.element) && signatureOf(other) === click.signature) ?? click.element;
  }
  return reaches(hit, click.element) || nearest(hit, (other) => other === click.element || dom.matches(other, "a[href], button")) === click.element;
}

/** Whether the pressed element now stands for another record, as when a list is sorted by rewriting its rows. @param {NonNullable<typeof press>} click */
function isReused({ element, signature, name }) {
  if (!dom.isConnected(element) || signatureOf(element) === signature) return false;
  const alike = selectAll(CSS.escape(dom.localName(element))).slice(0, 2000);
  const isRenamed = stableName(element) !== name;
  return alike.some((other) => other !== element && stableName(other) === name && (isRenamed || signatureOf(other) === signature));
}

/** What became of the press, and how far the pointer must move to be released on the same element. */
export function afterPress() {
  if (!press) return {};
  const { down, at } = press;
  if (down === "missed" || landsOn(elementAt(at), press)) return { down: down || "hit" };
  const { point } = dom.isConnected(press.element) ? findPoint(press.element) : {};
  return { down, lost: !point, moved: point && { x: point.x - at.x, y: point.y - at.y } };
}

export function cancelPress() {
  if (press) press.down = "missed";
}

/** Ends the guard, and says whether it stopped anything. */
export function endPress() {
  const missed = press?.down === "missed" || press?.up === "missed";
  press = null;
  return missed;
}

const typingWatcher = new MutationObserver((records) => {
  if (typing && records.some(({ target }) => target !== typing?.element)) typing.changedPage = true;
});

/**
 * Starts to watch a field or, with no ref, the one that has the keyboard.
 * @param {boolean} confined Whether keys may go to no other.
 * @param {string} ref
 */
export function beginTyping(confined, ref) {
  const own = elementOf(ref);
  const element = own && dom.isConnected(own) ? own : focusedElement();
  hasSetTimer();
  typing = { element, confined, strayed: false, gaps: handles.gaps, changedPage: false };
  typingWatcher.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
  const field = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement ? element : null;
  const selected = field?.selectionStart === null ? String(getSelection()) === field.value : false; // number and email fields tell of no caret
  const head = selected ? "" : field?.value.slice(0, field.selectionStart ?? undefined);
  const tail = field?.value.slice(field.selectionEnd ?? Infinity);
  return { frames: window !== top || selectAll("iframe, frame").length > 0, head, tail };
}

/** @param {Event} event @param {NonNullable<typeof typing>} fill */
function guardKey(event, fill) {
  const target = focusedElement();
  const isRedrawn = target && !(fill.element && dom.isConnected(fill.element)) && (isField(target) || isEditingHost(target)) && !keyboardAtRisk();
  if (isRedrawn && !fill.strayed) fill.element = target;
  if (target === fill.element && !fill.strayed) return;
  fill.strayed = true;
  cancelEvent(event);
}

/** Whether typing would replace all that the focused field holds. */
export function selectsAll() {
  const field = focusedElement();
  if (!(field instanceof HTMLInputElement) || field !== typing?.element || !field.value) return true;
  return field.selectionStart === null ? String(getSelection()) !== "" : field.selectionStart !== field.selectionEnd;
}

/** Whether the next key may be sent. */
export function keyboardIsSafe() {
  return (typing?.confined && typing.element === focusedElement()) || !keyboardAtRisk();
}

/** Waits between two keys, for a widget that does its work in a frame or a timer. */
export async function keyPause() {
  const waits = hasSetTimer();
  await nextFrame();
  if (waits) await after(30);
}

/**
 * Ends the watch, and reads the field once the timers that the keys set have had their time.
 * @param {number} timeout In milliseconds.
 */
export async function endTyping(timeout) {
  const fill = typing;
  hasSetTimer();
  const waits = handles.gaps !== fill?.gaps;
  const kept = fill?.element === focusedElement();
  if (waits && timeout) await after(timeout).then(beginCall);
  typing = null;
  typingWatcher.disconnect();
  return { ...readField(fill?.element), strayed: fill?.strayed, kept, changedPage: fill?.changedPage, waits };
}

/**
 * Reads a field as it is once it has been left, and gives it the keyboard again.
 * @param {string} ref @param {number} timeout
 */
export async function readAfterLeaving(ref, timeout) {
  const field = elementOf(ref);
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return { gone: true };
  hasSetTimer();
  field.blur();
  if (hasSetTimer()) await after(timeout);
  beginCall();
  const reading = readField(field);
  if (focusedElement() === dom.body() || !focusedElement()) field.focus({ preventScroll: true });
  return { ...reading, selected: field === focusedElement() && field.selectionStart !== field.selectionEnd };
}

/** Whether the text stands by itself beside a field, as a tag does once it is entered. @param {string} ref @param {string} text */
export function showsBeside(ref, text) {
  let box = elementOf(ref);
  if (!box) return false;
  for (let up = 0; up < 3 && !dom.matches(box, "form, body"); up++) box = dom.parentElement(box) ?? box;
  return [...dom.querySelectorAll(box, "*")].some((other) => dom.checkVisibility(other) && tidy(dom.textContent(other)).replace(/\s*[×✕x]$/, "") === text);
}

/** Stops the next submit if the field changes first, as Enter can make it. @param {string} ref */
export function guardSubmit(ref) {
  const element = elementOf(ref);
  submitting = element ? { element, value: heldValue(element), stopped: false } : null;
}

export function endSubmit() {
  const stopped = submitting?.stopped ?? false;
  submitting = null;
  return stopped;
}

/** @type {Event | null} */
let lastDragOver = null;
addEventListener("dragover", (event) => event.isTrusted && (lastDragOver = event), true);

/** Whether the page took the files that were just dragged over a ref. If not, a drop would open them in the tab. @param {string} ref */
export function takesDrop(ref) {
  const [event, element] = [lastDragOver, elementOf(ref)];
  const box = element && dom.getBoundingClientRect(element);
  lastDragOver = null;
  if (!(event instanceof DragEvent && box)) return false;
  return event.defaultPrevented && event.clientX >= box.left && event.clientX <= box.right && event.clientY >= box.top && event.clientY <= box.bottom;
}
