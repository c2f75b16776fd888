// A screenshot takes several frames, and may show any of them. This follows the masked parts through all.

import * as dom from "./dom.js";
import { onEveryChange } from "./quiet.js";

/** As long as Interlock waits for a screenshot. */
const LONGEST = 5000;

/** All the room that each part has taken since the sweep began. @type {Map<Element, DOMRect[]>} */
let swept = new Map();
let stop = () => {};

/** An element's box, and that of its content, which may overflow it. @param {Element} element */
function areasOf(element) {
  const content = new Range();
  content.selectNodeContents(element);
  return [dom.getBoundingClientRect(element), content.getBoundingClientRect()];
}

/** The smallest box around both. One that is not drawn counts for nothing. @param {DOMRect} now @param {DOMRect | undefined} was */
function hull(now, was) {
  if (!was || was.width + was.height === 0) return now;
  if (now.width + now.height === 0) return was;
  const [left, top] = [Math.min(now.left, was.left), Math.min(now.top, was.top)];
  return new DOMRect(left, top, Math.max(now.right, was.right) - left, Math.max(now.bottom, was.bottom) - top);
}

/** @param {Element[]} parts */
function note(parts) {
  for (const part of new Set(parts)) swept.set(part, areasOf(part).map((area, i) => hull(area, swept.get(part)?.[i])));
}

/**
 * Returns the room that each part takes now.
 * @param {Element[]} parts
 * @param {(() => Element[]) | null} more Finds those that come later. Without it, nothing is followed.
 */
export function beginSweep(parts, more) {
  stop();
  swept = new Map();
  note(parts);
  if (more) stop = onEveryChange(() => note([...parts, ...more()]), LONGEST);
  return swept;
}

/** Returns the room that each part has taken meanwhile, those that have gone included. @param {Element[]} parts */
export function endSweep(parts) {
  stop();
  note(parts);
  return swept;
}
