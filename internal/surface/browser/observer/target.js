// Checks on the element that an action is about to hit, and on what it did.

import { describeAnchor } from "./anchors.js";
import { beginCall } from "./cache.js";
import { isInChallenge, showsChallenge } from "./captcha.js";
import { editorBoxOf, isCodeEditor } from "./code.js";
import { describeControls } from "./controls.js";
import * as dom from "./dom.js";
import { isWorkedUnseen } from "./offers.js";
import { after, hasSetTimer } from "./quiet.js";
import { elementOf, isFresh, latestRefs, refOf, resolveRef } from "./refs.js";
import { Refusal } from "./refusal.js";
import { NATIVE_CONTROLS, isChecked, isDisabled, isEditingHost, isReadOnly, labelsOf, nameOf, roleOf } from "./roles.js";
import { keptByPage } from "./storage.js";
import { clip, quoted, tidy } from "./strings.js";
import { surroundingsOf } from "./surroundings.js";
import { elementAt, enclosing, focusedElement, nearest, parentOf, styleOf } from "./tree.js";
import { heldValue, holdsMasked, isCredential, isMasked, maskKnownSecrets, shownValue } from "./values.js";
import { isRendered, isUnseen } from "./visibility.js";

/** @typedef {{x: number, y: number}} Point */

/** @param {Element} element */
function shortDescription(element) {
  const control = nearest(element, (candidate) => roleOf(candidate)) ?? element;
  const words = nameOf(control) || (control instanceof HTMLElement && !holdsMasked(control) ? maskKnownSecrets(tidy(dom.innerText(control))) : "");
  const id = dom.getAttribute(element, "id");
  return `${roleOf(control) || dom.localName(control)} ${quoted(clip(words, 80))}${id ? ` (#${clip(id, 40)})` : ""}`;
}

/**
 * Describes the element of a ref or, with none, the one that has the focus.
 * @param {string} ref @param {boolean} withControls
 */
export function inspect(ref, withControls) {
  const element = ref ? resolveRef(ref) : focusedElement();
  if (!element || (!ref && element === dom.body() && !isEditingHost(element))) return { controls: describeControls(null), surroundings: keptByPage() };
  const known = latestRefs.get(element);
  if (!ref && known) resolveRef(known);
  const style = styleOf(element);
  const input = element instanceof HTMLInputElement ? element : null;
  const surroundings = withControls ? surroundingsOf(element) : undefined;
  return {
    ref: ref || refOf(element),
    anchor: describeAnchor(element, surroundings?.row),
    role: roleOf(element) || "generic",
    name: nameOf(element),
    box: boxOf(element),
    credential: isCredential(element),
    masked: isMasked(element),
    autocomplete: clip(dom.getAttribute(element, "autocomplete") ?? "", 200),
    challenge: isInChallenge(element),
    beside_challenge: showsChallenge(),
    kind: input?.type ?? (isCodeEditor(element) ? "code" : isEditingHost(element) ? "editor" : dom.localName(element)),
    hidden: !isRendered(element, style) || style.visibility !== "visible",
    disabled: isDisabled(element),
    readOnly: isReadOnly(element),
    checked: isChecked(element),
    value: heldValue(element),
    embeds: isEditingHost(element) && dom.querySelector(element, "img[src], svg, video, audio, iframe, hr, table") !== null,
    expanded: dom.getAttribute(element, "aria-expanded") === "true",
    suggests: dom.matches(element, "[list], [type=search], [role=combobox], [role=searchbox], [aria-autocomplete], [aria-haspopup]"),
    focused: element === focusedElement(),
    multiple: dom.hasAttribute(element, "multiple"),
    min: input?.min ?? dom.getAttribute(element, "aria-valuemin"),
    max: input?.max ?? dom.getAttribute(element, "aria-valuemax"),
    step: input?.step,
    maxLength: element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement ? element.maxLength : -1,
    options: element instanceof HTMLSelectElement ? [...element.options].map(describeOption) : undefined,
    controls: withControls ? describeControls(element) : [],
    surroundings,
  };
}

/**
 * Describes an action's element, and those of the actions behind it that are still as they were shown.
 * @param {string} ref @param {boolean} withControls @param {string[] | null} ahead
 */
export function inspectRun(ref, withControls, ahead) {
  return { first: inspect(ref, withControls), ahead: ahead?.filter(isFresh).map((next) => inspect(next, false)) };
}

/** Its place in the viewport, which a frame does not know. @param {Element} element */
function boxOf(element) {
  const box = dom.getBoundingClientRect(editorBoxOf(element) ?? element);
  return window === top ? [box.x, box.y, box.width, box.height].map(Math.round) : undefined;
}

/** @param {HTMLOptionElement} option */
function describeOption(option) {
  const usable = !option.matches(":disabled") && styleOf(option).display !== "none";
  return { label: tidy(option.label), value: option.value, selected: option.selected, usable };
}

/** What a ref's element holds now, even if input has since changed its record. @param {string} ref */
export async function readBack(ref) {
  if (hasSetTimer()) await after(0).then(beginCall); // some pages undo input in a timer
  return readField(elementOf(ref));
}

/** @param {Element | null | undefined} element */
export function readField(element) {
  if (!element || !dom.isConnected(element)) return { gone: true };
  const options = element instanceof HTMLSelectElement ? [...element.options].map(describeOption) : undefined;
  const declaring = enclosing(element, "[lang]");
  const notation = { language: declaring && dom.getAttribute(declaring, "lang"), placeholder: dom.getAttribute(element, "placeholder") };
  return { value: heldValue(element), shown: shownValue(element), number: dom.getAttribute(element, "aria-valuenow"), notation, checked: isChecked(element), options, open: dom.matches(element, ":open") };
}

/** Whether keys would now go to a credential or a card, or into a frame where that cannot be told. */
export function keyboardAtRisk() {
  const element = focusedElement();
  return element !== null && (isCredential(element) || dom.matches(element, "[autocomplete*=cc- i]") || roleOf(element) === "iframe");
}

/** The link to an address, if the page has one. @param {string} address */
export function linkTo(address) {
  const link = [...dom.links()].find((candidate) => candidate.href === address);
  return link ? { element: { role: "link", name: nameOf(link) }, surroundings: surroundingsOf(link) } : {};
}

/**
 * Whether input at `hit` reaches `element`.
 * @param {Element | null} hit @param {Element} element
 */
export function reaches(hit, element) {
  const root = dom.getRootNode(element);
  if (root instanceof ShadowRoot && hit === root.host) return true; // text slotted into it
  const drawn = drawnFor(element);
  const isOwn = (/** @type {Element} */ candidate) => candidate === element || candidate === drawn || (candidate instanceof HTMLLabelElement && candidate.control === element);
  const taker = nearest(hit, (candidate) => isOwn(candidate) || dom.matches(candidate, NATIVE_CONTROLS));
  return taker !== null && isOwn(taker);
}

/** The box that a page draws for a control which takes its keys unseen. @param {Element} element */
function drawnFor(element) {
  const takesKeys = /^(slider|combobox|spinbutton)$/.test(roleOf(element));
  return editorBoxOf(element) ?? (takesKeys && isWorkedUnseen(element) && isUnseen(element) ? parentOf(element) : null);
}

/** Where input may reach an element, likeliest first. @param {Element} element @returns {Generator<Element>} */
function* hitTargetsOf(element) {
  yield drawnFor(element) ?? element;
  yield* labelsOf(element);
  yield* dom.children(element);
}

/** @param {Element} element @returns {Generator<Point>} */
function* pointsIn(element) {
  for (const box of [...dom.getClientRects(element)].slice(0, 4)) {
    const left = Math.max(box.left, 0), top = Math.max(box.top, 0);
    const width = Math.min(box.right, innerWidth) - left, height = Math.min(box.bottom, innerHeight) - top;
    if (width < 1 || height < 1) continue;
    for (const [x, y] of [[0.5, 0.5], [0.1, 0.5], [0.9, 0.5], [0.5, 0.15], [0.5, 0.85]]) yield { x: left + width * x, y: top + height * y };
  }
}

/** Where the pointer is being sent, and whether it has got there. */
export const pointer = { aimedAt: { x: 0, y: 0 }, arrived: false };

/**
 * Finds a point at which input reaches the element, or says what is in the way.
 * @param {string} ref
 * @param {number} option The index of an option in a list box, or -1.
 */
export function aim(ref, option) {
  const own = option < 0 ? resolveRef(ref) : elementOf(ref);
  const element = option >= 0 && own instanceof HTMLSelectElement ? own.options[option] : own;
  if (!element) throw new Refusal("stale_observation", `the element of ${ref} is gone`);
  const holding = { focused: element === focusedElement(), credential: isCredential(element), value: clip(heldValue(element), 100), box: boxOf(element) };
  const found = findPoint(element);
  Object.assign(pointer, { aimedAt: found.point ?? pointer.aimedAt, arrived: false });
  return { ...found, ...holding, frames: window.length > 0 };
}

/** @param {Element} element @returns {{point?: Point, cover?: string}} */
export function findPoint(element) {
  let cover = "";
  for (const surface of hitTargetsOf(element)) {
    for (const point of pointsIn(surface)) {
      const hit = elementAt(point);
      if (hit === element || reaches(hit, element)) return { point };
      cover ||= hit ? shortDescription(hit) : "";
    }
  }
  return { cover };
}

addEventListener("pointermove", ({ isTrusted, clientX, clientY }) => {
  if (isTrusted) pointer.arrived = Math.hypot(clientX - pointer.aimedAt.x, clientY - pointer.aimedAt.y) < 4;
}, { capture: true, passive: true });

/** Where a frame's content starts, in this viewport. @param {Element} frame */
export function frameOrigin(frame) {
  const box = dom.getBoundingClientRect(frame);
  const style = styleOf(frame);
  const scale = frame instanceof HTMLElement && dom.offsetWidth(frame) ? box.width / dom.offsetWidth(frame) : 1;
  return {
    x: box.left + (dom.clientLeft(frame) + parseFloat(style.paddingLeft)) * scale,
    y: box.top + (dom.clientTop(frame) + parseFloat(style.paddingTop)) * scale,
    scale,
  };
}

/** Carries a point in a frame out to this viewport. @param {string} ref @param {Point} inner */
export function aimThrough(ref, inner) {
  const frame = elementOf(ref);
  if (!frame || !dom.isConnected(frame)) throw new Refusal("stale_observation", "its frame is gone");
  const origin = frameOrigin(frame);
  const point = { x: origin.x + inner.x * origin.scale, y: origin.y + inner.y * origin.scale };
  const hit = elementAt(point);
  return hit === frame ? { point } : { cover: hit ? shortDescription(hit) : "" };
}
