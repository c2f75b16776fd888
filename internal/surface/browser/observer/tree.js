// The tree as it is rendered, through shadow roots and slots.

import * as dom from "./dom.js";
/** @import { Point } from "./target.js" */

/** Closed roots, which only the DevTools protocol can find. @type {WeakMap<Element, ShadowRoot>} */
export const closedRoots = new WeakMap();

/** @param {Element} element */
export function shadowOf(element) {
  return dom.shadowRoot(element) ?? closedRoots.get(element) ?? null;
}

/** @param {Element} element @returns {Iterable<Node>} */
export function childrenOf(element) {
  if (element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length) return assigned;
  }
  if (element instanceof HTMLDetailsElement && !element.open) return element.querySelectorAll(":scope > summary");
  const children = [];
  for (let child = dom.firstChild(shadowOf(element) ?? element); child; child = dom.nextSibling(child)) children.push(child);
  return children;
}

/** @param {Element} element @returns {Element | null} */
export function parentOf(element) {
  const parent = dom.parentNode(element);
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const closed = closedRoots.get(parent);
  if (!closed) return dom.assignedSlot(element) ?? parent;
  return [...closed.querySelectorAll("slot")].find((slot) => slot.assignedElements().includes(element)) ?? parent;
}

/**
 * The element itself or its nearest ancestor that passes the test.
 * @param {Element | null} element @param {(candidate: Element) => unknown} test
 */
export function nearest(element, test) {
  while (element && !test(element)) element = parentOf(element);
  return element;
}

/** @param {Element} element @param {string} selector */
export function enclosing(element, selector) {
  return nearest(element, (candidate) => dom.matches(candidate, selector));
}

/** The document and every shadow root seen in it. @type {Set<Document | ShadowRoot>} */
export const knownRoots = new Set([document]);

/** @param {string} selector @returns {Element[]} */
export function selectAll(selector) {
  /** @type {Element[]} */
  const found = [];
  for (const root of knownRoots) {
    if (dom.isConnected(root)) dom.querySelectorAll(root, selector).forEach((element) => found.push(element));
    else knownRoots.delete(root);
  }
  return found;
}

/** @param {(root: Document | ShadowRoot) => Element | null} pick */
function innermost(pick) {
  let element = pick(document);
  for (let root; element && (root = shadowOf(element)); ) {
    const inner = pick(root);
    if (!inner || dom.getRootNode(inner) !== root) break;
    element = inner;
  }
  return element;
}

export function focusedElement() {
  return innermost((root) => dom.activeElement(root));
}

/** @param {Point} point */
export function elementAt(point) {
  return innermost((root) => dom.elementFromPoint(root, point.x, point.y));
}

/** @type {WeakMap<Element, CSSStyleDeclaration>} */
const styles = new WeakMap();

/** A computed style is live, and slower to ask for than to keep. @param {Element} element */
export function styleOf(element) {
  let style = styles.get(element);
  if (!style) styles.set(element, (style = getComputedStyle(element)));
  return style;
}
