// Code editors. Most draw their own text, and take the keys in a field that no one can see.

import { perCall } from "./cache.js";
import * as dom from "./dom.js";
import { isEditingHost } from "./roles.js";
import { childrenOf, parentOf, styleOf } from "./tree.js";
import { isConcealed, isRendered } from "./visibility.js";

/** @param {Element} element */
const isMonospaced = (element) => /mono|courier|consol|menlo|monaco/i.test(styleOf(element).fontFamily);

/** @param {Element} element */
function isUnseenField(element) {
  if (element instanceof HTMLElement && Reflect.get(HTMLElement.prototype, "editContext", element)) return true;
  if (!(element instanceof HTMLTextAreaElement) || element.getAttribute("aria-hidden") === "true" || !element.checkVisibility({ visibilityProperty: true })) return false;
  const isSpeck = (/** @type {Element | null} */ part) => part !== null && Math.min(dom.getBoundingClientRect(part).width, dom.getBoundingClientRect(part).height) <= 3;
  const parent = parentOf(element);
  return isSpeck(element) || (parent !== null && isSpeck(parent) && styleOf(parent).overflow === "hidden") || Number(styleOf(element).opacity) < 0.05;
}

/**
 * The box in which an editor draws the text that this unseen field takes, or null for any other element.
 * @type {(element: Element) => Element | null}
 */
export const editorBoxOf = perCall((element) => {
  if (!dom.matches(element, "textarea, [role=textbox]") || isEditingHost(element) || !isUnseenField(element)) return null;
  for (let box = parentOf(element), level = 0; box && level < 3 && !dom.matches(box, "body, form"); box = parentOf(box), level++) {
    const room = dom.getBoundingClientRect(box);
    if (room.width < 40 || room.height < 12) continue;
    const drawsText = [box, ...dom.querySelectorAll(box, ":not(textarea, input)")].slice(0, 100).some(isMonospaced);
    return drawsText && styleOf(box).position !== "static" && styleOf(box).overflow !== "visible" ? box : null;
  }
  return null;
});

/** Whether keys would be answered with indents and closing brackets, and only part of the text may be drawn. @param {Element} element */
export function isCodeEditor(element) {
  return editorBoxOf(element) !== null || (isEditingHost(element) && isMonospaced(element) && /^(pre|break-spaces)/.test(styleOf(element).whiteSpace));
}

/** The lines that an editor has drawn, from the top, without their numbers. @param {Element} box */
export function drawnText(box) {
  /** @type {Map<Element, string>} */
  const lines = new Map();
  const visit = (/** @type {Element} */ element, /** @type {Element} */ line) => {
    const style = styleOf(element);
    const room = dom.getBoundingClientRect(element);
    if (dom.matches(element, "textarea, [role=textbox], [role=listbox]") || !isRendered(element, style) || style.visibility !== "visible") return;
    const isBlock = !style.display.startsWith("inline");
    if (isConcealed(element, style, room, { x: 1e6, y: 1e6 }) || (isBlock && room.width < 100 && /^[\d\s]+$/.test(dom.textContent(element) ?? ""))) return;
    for (const child of childrenOf(element)) {
      const own = isBlock ? element : line;
      if (child instanceof Element) visit(child, own);
      else if (child instanceof Text && (/[^\t\n ]/.test(child.data) || !isBlock || style.whiteSpace.startsWith("pre"))) lines.set(own, (lines.get(own) ?? "") + child.data);
    }
  };
  visit(box, box);
  const top = (/** @type {Element} */ line) => dom.getBoundingClientRect(line).top;
  return [...lines].sort(([a], [b]) => top(a) - top(b)).map(([, text]) => text.replaceAll("\u00a0", " ").replaceAll("\u200b", "")).join("\n");
}

/** The unseen field of the editor that draws in this box. @param {Element} box */
export function fieldDrawnIn(box) {
  return [...dom.querySelectorAll(box, ":scope > :is(textarea, [role=textbox]), :scope > * > :is(textarea, [role=textbox])")].find((field) => editorBoxOf(field) === box);
}
