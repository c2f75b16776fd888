// Whether a person could see an element, or read its text.

import { perCall } from "./cache.js";
import * as dom from "./dom.js";
import { parentOf, styleOf } from "./tree.js";
/** @import { Point } from "./target.js" */

/** @param {Element} element @param {CSSStyleDeclaration} style */
export function isRendered(element, style) {
  return dom.checkVisibility(element) || style.display === "contents";
}

/** @param {DOMRect} box */
export function isInViewport(box) {
  return box.bottom > 0 && box.right > 0 && box.top < innerHeight && box.left < innerWidth;
}

/**
 * Whether a rendered element is kept from a person's eyes, with all that it holds.
 * @param {Element} element @param {CSSStyleDeclaration} style @param {DOMRect} box
 * @param {Point} scrolled How far its ancestors are scrolled, in all.
 */
export function isConcealed(element, style, box, scrolled) {
  return hidesBox(element, style, box, scrolled) && style.display !== "contents";
}

/** The root's overflow, or else the body's, is the viewport's, and clips nothing to their own box. @param {Element} element */
function lendsOverflowToViewport(element) {
  const root = dom.documentElement();
  if (element === root) return true;
  return element === dom.body() && styleOf(root).overflow === "visible" && [root, element].every((e) => styleOf(e).contain === "none");
}

/** @param {Element} element @param {CSSStyleDeclaration} style @param {DOMRect} box @param {Point} scrolled */
function hidesBox(element, style, box, scrolled) {
  if (Number(style.opacity) < 0.05) return true;
  if (box.width <= 1 || box.height <= 1) return (style.overflow !== "visible" && !lendsOverflowToViewport(element)) || isFlattened(style);
  const position = style.position;
  if (position === "fixed" && !isInViewport(box)) return true;
  if (box.bottom + scrolled.y <= 0 || (box.right + scrolled.x <= 0 && style.direction === "ltr")) return true;
  return (
    position !== "static" &&
    (/^rect\([01]px,? [01]px,? [01]px/.test(style.clip) || /^(inset\((50|100)%|circle\(0)/.test(style.clipPath))
  );
}

/** Whether a concealed box hides only what stays inside it, as one that holds a page's pop-ups does. @param {CSSStyleDeclaration} style @param {DOMRect} box */
export function onlyClips(style, box) {
  return (box.width <= 1 || box.height <= 1) && Number(style.opacity) >= 0.05 && style.clip === "auto" && [style.clipPath, style.transform, style.contain].every((value) => value === "none");
}

/** @param {Element} element @param {CSSStyleDeclaration} style @param {Element} clipper */
export function escapes(element, style, clipper) {
  return /absolute|fixed/.test(style.position) && element instanceof HTMLElement && !dom.contains(clipper, dom.offsetParent(element));
}

/** A box that is only moved still shows what overflows it. @param {CSSStyleDeclaration} style */
function isFlattened(style) {
  const { a, b, c, d } = new DOMMatrix(style.transform);
  return Math.abs(a * d - b * c) < 0.05;
}

/** Whether a control is there only for the keyboard or the form, while something else is drawn for it. @param {Element} control */
export function isUnseen(control) {
  const box = dom.getBoundingClientRect(control);
  return !dom.checkVisibility(control, { visibilityProperty: true }) || box.height <= 2 || isConcealed(control, styleOf(control), box, { x: 1e6, y: 1e6 });
}

/**
 * Whether an element's own text is too small, too far or too faint to read.
 * @param {Element} element @param {CSSStyleDeclaration} style
 */
export function isIllegible(element, style) {
  if (style.visibility !== "visible" || parseFloat(style.fontSize) < 4 || parseFloat(style.textIndent) < -500) return true;
  const foreground = channels(style.color);
  if (foreground[3] < 0.05) return style.backgroundClip !== "text";
  const background = backgroundOf(element);
  return background !== null && [0, 1, 2].every((i) => Math.abs(foreground[i] - background[i]) < 8);
}

/** @type {Map<string, number[]>} */
const parsedColours = new Map();

/** @param {string} colour */
function channels(colour) {
  let parsed = parsedColours.get(colour);
  if (!parsed) {
    const [r, g, b, a = 1] = colour.startsWith("rgb") ? (colour.match(/[\d.]+/g) ?? []).map(Number) : [NaN, NaN, NaN];
    parsedColours.set(colour, (parsed = [r, g, b, a]));
  }
  return parsed;
}

/**
 * The plain colour behind an element, or null where something else may lie there.
 * @type {(element: Element) => number[] | null}
 */
const backgroundOf = perCall((element) => {
  const style = styleOf(element);
  const own = channels(style.backgroundColor);
  if (style.backgroundImage !== "none") return null;
  if (own[3] > 0) return own[3] > 0.95 ? own : null;
  if (style.position !== "static") return null;
  const parent = parentOf(element);
  if (parent) return backgroundOf(parent);
  return style.colorScheme.includes("dark") ? null : [255, 255, 255];
});
