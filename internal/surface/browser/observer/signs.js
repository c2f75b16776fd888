// Signs that a page wants a person, or is talking to the agent. A document is
// read whole once, and after that only where it changes.

import { CAPTCHA_WIDGETS, findChallenges, showsChallenge } from "./captcha.js";
import * as dom from "./dom.js";
import { setOf } from "./strings.js";
import { suspectTextsIn } from "./suspect.js";
import { knownRoots } from "./tree.js";

/** @typedef {{kind: string, text: string}} Sign */

const MAX_CHANGED_PARTS = 200;
const WATCHED_ATTRIBUTES = setOf("alt title aria-label src name placeholder");

/** @type {WeakSet<Node>} */
let rootsRead = new WeakSet();
/** @type {Set<Element | ShadowRoot>} */
const changedParts = new Set();
/** Parts that held suspect text, or whose text is yet to be read. @type {Set<Element | ShadowRoot>} */
const suspectParts = new Set();

/** @param {Element | ShadowRoot} part @param {string} selector */
export function selfAndBelow(part, selector) {
  const below = [...dom.querySelectorAll(part, selector)];
  return part instanceof Element && dom.matches(part, selector) ? [part, ...below] : below;
}

/** @param {MutationRecord[]} records */
export function noteChanges(records) {
  for (const { type, target, addedNodes, attributeName } of records) {
    if (attributeName && !WATCHED_ATTRIBUTES.has(attributeName) && !(target instanceof Element && dom.matches(target, CAPTCHA_WIDGETS))) continue;
    for (const node of type === "childList" ? addedNodes : [target]) {
      const part = node instanceof Element ? node : dom.parentNode(node);
      if (changedParts.size > MAX_CHANGED_PARTS) return;
      if (part instanceof Element || part instanceof ShadowRoot) changedParts.add(part);
    }
  }
}

export function readChanges() {
  if (changedParts.size + suspectParts.size > MAX_CHANGED_PARTS + knownRoots.size || changedParts.size > MAX_CHANGED_PARTS) {
    rootsRead = new WeakSet();
    changedParts.clear();
    suspectParts.clear();
  }
  for (const root of knownRoots) {
    const part = root instanceof Document ? dom.documentElement() : root;
    if (!part || rootsRead.has(root)) continue;
    rootsRead.add(root);
    changedParts.add(part);
  }
  for (const part of changedParts) {
    findChallenges(part);
    suspectParts.add(part);
  }
  changedParts.clear();
}

/** @returns {Sign[]} */
export function pageSigns() {
  const signs = showsChallenge() ? [{ kind: "captcha", text: "" }] : [];
  for (const part of suspectParts) {
    const found = dom.isConnected(part) ? suspectTextsIn(part) : [];
    if (!found.length) suspectParts.delete(part);
    signs.push(...found.filter((sign) => !signs.some(({ kind }) => kind === sign.kind)));
  }
  return signs;
}
