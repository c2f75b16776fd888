// What a screenshot shows: what it must hide, and what a point in it means.

import * as dom from "./dom.js";
import { useOf } from "./offers.js";
import { awaitingProbe, mayHostShadow, probed } from "./probe.js";
import { watchRoot } from "./quiet.js";
import { isAsShown, latestRefs, meaningOf, proseOf, refOf, signatureOf } from "./refs.js";
import { Refusal } from "./refusal.js";
import { CONTROL_ROLES, roleOf } from "./roles.js";
import { beginSweep, endSweep } from "./sweep.js";
import { frameOrigin } from "./target.js";
import { childrenOf, elementAt, focusedElement, knownRoots, nearest, selectAll, shadowOf, styleOf } from "./tree.js";
import { heldValue, holdsMasked, knownSecrets, markedSelectors, maskKnownSecrets, showsSecret } from "./values.js";
import { isInViewport, isRendered } from "./visibility.js";
/** @import { Point } from "./target.js" */

/** Where each element was when the last screenshot was taken. @type {WeakMap<Element, {box: DOMRect, meaning: string}>} */
let onScreen = new WeakMap();

/** @param {Element} element */
function pointMeaning(element) {
  if (CONTROL_ROLES.has(roleOf(element))) return signatureOf(element);
  return dom.firstElementChild(element) ? meaningOf(element) : meaningOf(element) + proseOf(element, false);
}

/** @param {Element} element @param {{ref: string, area: DOMRect}[]} refs */
function rememberScreen(element, refs) {
  const box = dom.getBoundingClientRect(element);
  if (isInViewport(box)) {
    onScreen.set(element, { box, meaning: pointMeaning(element) });
    const ref = latestRefs.get(element);
    if (ref && isAsShown(element, ref)) refs.push({ ref, area: box });
  } else if (box.height > 0 && dom.localName(element) === "tr") {
    return;
  }
  for (const child of childrenOf(element)) if (child instanceof Element) rememberScreen(child, refs);
}

/** Finds the shadow roots that no look has reached, and the elements in sight that may have a closed one. @param {Document | ShadowRoot} root */
function findRoots(root) {
  for (const element of dom.querySelectorAll(root, "*")) {
    const shadow = shadowOf(element);
    if (shadow) {
      watchRoot(shadow);
      findRoots(shadow);
    } else if (!probed.has(element) && mayHostShadow(element) && isRendered(element, styleOf(element))) {
      const box = dom.getBoundingClientRect(element);
      if (box.height === 0 || isInViewport(box)) awaitingProbe.push(element);
    }
  }
}

/**
 * @param {boolean} remember Whether points in this screenshot may be acted on.
 * @param {string[]} hidden What a person typed while signing in.
 * @param {boolean} sweep Whether to cover every place that a part has had since the last call.
 */
export function screenAreas(remember, hidden, sweep) {
  const showsHidden = (/** @type {string | null} */ text) => hidden.some((part) => text?.includes(part));
  awaitingProbe.length = 0;
  findRoots(document);
  const fields = selectAll("input, textarea").filter((field) => heldValue(field) && (showsSecret(field) || showsHidden(heldValue(field))));
  const parts = new Set([...fields, ...markedSelectors.flatMap(selectAll)]);
  for (const root of knownSecrets.size + hidden.length ? knownRoots : []) {
    const texts = dom.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let node; (node = texts.nextNode()); ) {
      const parent = dom.parentElement(node);
      if (parent && (maskKnownSecrets(dom.nodeValue(node) ?? "") !== dom.nodeValue(node) || showsHidden(dom.nodeValue(node)))) parts.add(parent);
    }
  }
  const frames = selectAll("iframe, frame").filter((frame) => dom.checkVisibility(frame));
  const marked = () => markedSelectors.flatMap(selectAll);
  const swept = sweep ? endSweep([...parts, ...frames]) : beginSweep([...parts, ...frames], parts.size + markedSelectors.length ? marked : null);
  const areas = [...swept].flatMap(([part, room]) => (parts.has(part) || !frames.includes(part) ? room : []));
  if (showsMaskedPopup()) areas.push(EVERYWHERE);
  /** @type {{ref: string, area: DOMRect}[]} */
  const refs = [];
  if (remember && dom.documentElement()) {
    onScreen = new WeakMap();
    rememberScreen(dom.documentElement(), refs);
  }
  return {
    masks: areas.filter(isInViewport),
    refs,
    probe: awaitingProbe.length > 0,
    frames: frames.flatMap((frame) => {
      const box = dom.getBoundingClientRect(frame);
      const area = swept.get(frame)?.[0] ?? box;
      return isInViewport(area) ? [{ ref: refOf(frame), origin: frameOrigin(frame), area, moved: area.width + area.height > box.width + box.height + 1 }] : [];
    }),
  };
}

/** It reaches past a frame, as a drop-down's list does. */
const EVERYWHERE = new DOMRect(-1e5, -1e5, 2e5, 2e5);

/** A drop-down's list, or a date's calendar, is drawn where no script can measure it. */
function showsMaskedPopup() {
  const field = focusedElement();
  return field !== null && CSS.supports("selector(:open)") && dom.matches(field, ":is(select, input):open") && holdsMasked(field);
}

/** What a view would offer for a click that lands here: a label's control, an option's menu, or whatever is clickable. @param {Element | null} hit */
function listedAt(hit) {
  if (!hit || roleOf(hit) === "iframe") return null;
  const labelled = (/** @type {Element | null} */ one) => (one instanceof HTMLLabelElement && one.control && dom.checkVisibility(one.control) ? one.control : null);
  const control = dom.closest(hit, "select") ?? nearest(hit, (candidate) => CONTROL_ROLES.has(roleOf(candidate)) || labelled(candidate));
  return labelled(control) ?? control ?? nearest(hit, (candidate) => useOf(candidate, styleOf(candidate)).startsWith("clickable"));
}

/**
 * The element at a point of the last screenshot, if it is still what that showed there.
 * @param {Point} point
 * @param {boolean} live whether it is the screen itself that is pointed at
 */
export function pointAt(point, live) {
  const hit = elementAt(point);
  const listed = live ? listedAt(hit) : null;
  const element = listed ?? nearest(hit, (candidate) => CONTROL_ROLES.has(roleOf(candidate))) ?? hit;
  const was = element && onScreen.get(element);
  const box = element && dom.getBoundingClientRect(element);
  const asShown = element && was && box && Math.abs(box.x - was.box.x) + Math.abs(box.y - was.box.y) <= 2 && pointMeaning(element) === was.meaning;
  if (!element || (!live && !asShown)) {
    throw new Refusal("stale_observation", "what is at that point is not what the screenshot showed");
  }
  const ref = refOf(element);
  if (roleOf(element) !== "iframe") return { ref, unlisted: live && !listed };
  const origin = frameOrigin(element);
  return { ref, inside: { x: (point.x - origin.x) / origin.scale, y: (point.y - origin.y) / origin.scale } };
}

/** The text that copying would take. */
export function selection() {
  const field = focusedElement();
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
    return { text: field.value.slice(field.selectionStart ?? 0, field.selectionEnd ?? undefined), masked: showsSecret(field) };
  }
  const selected = getSelection();
  const text = String(selected);
  return { text, masked: maskKnownSecrets(text) !== text || markedSelectors.flatMap(selectAll).some((one) => selected?.containsNode(one, true)) };
}
