// Closed shadow roots and click listeners are hidden from scripts. Interlock finds
// them through the DevTools protocol, and hands them to the observer here.

import * as dom from "./dom.js";
import { CONTROLS, clickListeners, dropListeners, hoverListeners } from "./roles.js";
import { setOf } from "./strings.js";
import { closedRoots, shadowOf } from "./tree.js";

const SHADOW_HOSTS = setOf("div span p section article aside blockquote footer header main nav body h1 h2 h3 h4 h5 h6");

/** Elements already checked for closed shadow roots and click listeners. @type {WeakSet<Element>} */
export const probed = new WeakSet();

/** Elements of the last view that are yet to be probed. @type {Element[]} */
export const awaitingProbe = [];

/** @param {Element} element */
export function mayHostShadow(element) {
  return SHADOW_HOSTS.has(dom.localName(element)) || dom.localName(element).includes("-");
}

/** The elements of the last look that could have a closed shadow root. */
export function hostsToProbe() {
  const hosts = awaitingProbe.filter((element) => !shadowOf(element) && mayHostShadow(element));
  // A custom element that is not yet defined may gain its root later.
  for (const element of awaitingProbe) if (dom.matches(element, ":defined")) probed.add(element);
  awaitingProbe.length = 0;
  return hosts;
}

/**
 * Takes closed shadow roots, and elements with listeners. Returns whether a view could differ for them.
 * @param {("root" | "click" | "hover" | "drop")[]} kinds @param {Node[]} nodes
 */
export function adopt(kinds, nodes) {
  const listeners = { root: null, click: clickListeners, hover: hoverListeners, drop: dropListeners };
  nodes.forEach((node, i) => {
    if (node instanceof ShadowRoot && kinds[i] === "root") closedRoots.set(node.host, node);
    else if (node instanceof Element) listeners[kinds[i]]?.add(node);
  });
  return nodes.some((node) => node instanceof ShadowRoot || (node instanceof Element && !dom.matches(node, `${CONTROLS}, html, body`)));
}
