// Which elements get a ref, though they have no control's role.

import { perCall } from "./cache.js";
import * as dom from "./dom.js";
import { CONTROLS, clickListeners, dropListeners, hoverListeners, isClickable, roleOf } from "./roles.js";
import { knownRoots, parentOf, styleOf } from "./tree.js";

/**
 * What a person could do to an element: "clickable", "opens-on-hover", "takes-drops", or "" for nothing.
 * @param {Element} element @param {CSSStyleDeclaration} style
 */
export function useOf(element, style) {
  if (isClickable(element, style)) return dropListeners.has(element) && !dom.hasAttribute(element, "draggable") ? "clickable takes-drops" : "clickable";
  if (element === dom.body() || element === dom.documentElement()) return "";
  if (isGridPart(element) || isItemOfListener(element) || (takesTab(element) && !showsControl(element))) return "clickable";
  if (dropListeners.has(element) ? !holdsMuch(element) : looksLikeDropZone(element, style)) return "takes-drops";
  return (hoverListeners.has(element) && !showsControl(element)) || revealsOnHover(element) ? "opens-on-hover" : "";
}

/** @param {Element} element */
export function showsControl(element) {
  for (const control of dom.querySelectorAll(element, CONTROLS)) if (isInSight(control)) return true;
  return false;
}

/** @param {Element} element */
function isInSight(element) {
  return dom.checkVisibility(element, { visibilityProperty: true, opacityProperty: true }) && dom.getBoundingClientRect(element).right > -1000;
}

/** @param {Element} element */
const holdsMuch = (element) => dom.querySelectorAll(element, "*").length > 40;

/** A page puts in the tab order what it wants worked. A scrolling box or a pane is there only for the keys. @param {Element} element */
function takesTab(element) {
  if (dom.getAttribute(element, "tabindex") !== "0" || !/^(|generic|row|cell|listitem|columnheader|image)$/.test(roleOf(element))) return false;
  return !holdsMuch(element) && dom.scrollHeight(element) <= dom.getBoundingClientRect(element).height + 8 && dom.getBoundingClientRect(element).width > 3;
}

/** A grid listens for its cells as a whole, so only their roles tell that they can be chosen, edited, sorted or unfolded. @param {Element} element */
function isGridPart(element) {
  switch (roleOf(element)) {
    case "gridcell":
      return !showsControl(element);
    case "cell":
      return dom.hasAttribute(element, "tabindex") && !showsControl(element);
    case "columnheader":
      return dom.matches(element, "[aria-sort], [tabindex]") && !showsControl(element);
    case "row":
      return dom.hasAttribute(element, "aria-expanded") || (dom.matches(element, "[aria-selected], [tabindex], [role=treegrid] *") && !dom.querySelector(element, "[role=gridcell], [role=columnheader], th"));
    default:
      return false;
  }
}

/**
 * Whether an element listens for a list of like items, each of which is what a person presses or drags.
 * @type {(element: Element) => boolean}
 */
export const listensForItems = perCall((element) => {
  if (!clickListeners.has(element) && !dom.hasAttribute(element, "onclick")) return false;
  const items = [...dom.children(element)].filter((child) => dom.localName(child) !== "thead");
  const kind = (/** @type {Element} */ item) => `${dom.localName(item)}.${(dom.getAttribute(item, "class") ?? "").split(" ")[0]}`;
  const isList = dom.matches(element, "ul, ol, tbody, [role=list], [role=rowgroup]");
  if (isList || items.length < 2 || element === dom.body()) return isList;
  return styleOf(element).cursor !== "pointer" && !dom.matches(element, "tr, [role=row]") && items.every((item) => kind(item) === kind(items[0]) && !holdsMuch(item));
});

/** @param {Element} element */
function isItemOfListener(element) {
  const parent = parentOf(element);
  const list = parent && dom.localName(parent) === "tbody" && !listensForItems(parent) ? parentOf(parent) : parent;
  if (!list || !(list === parent ? listensForItems(list) : clickListeners.has(list) || dom.hasAttribute(list, "onclick"))) return false;
  return !dom.querySelector(element, "a[href], select, textarea, input:not([type=checkbox]), th") && /\S/.test(dom.textContent(element) ?? "");
}

/** Frameworks listen for drops at the root, so the dashed box is the only sign. @param {Element} element @param {CSSStyleDeclaration} style */
function looksLikeDropZone(element, style) {
  if (!/^(div|section|label)$/.test(dom.localName(element)) || !/dashed|dotted/.test(style.borderLeftStyle) || style.borderTopStyle !== style.borderLeftStyle) return false;
  return dom.getBoundingClientRect(element).height >= 40 && !holdsMuch(element);
}

/** A rule such as `li:hover > ul`: `li` is its trigger, and `li > ul` what it shows. @typedef {{trigger: string, shown: string}} HoverRule */

/** @type {WeakMap<CSSStyleSheet, {count: number, rules: HoverRule[]}>} */
const rulesBySheet = new WeakMap();
const SHOWING = ["display", "visibility", "opacity", "left", "max-height", "height"];

/** @param {CSSRuleList} list @returns {HoverRule[]} */
function hoverRulesIn(list) {
  /** @type {HoverRule[]} */
  const found = [];
  for (const rule of list) {
    if (rule instanceof CSSImportRule && rule.styleSheet) found.push(...hoverRulesOf(rule.styleSheet));
    else if (!(rule instanceof CSSStyleRule)) found.push(...(rule instanceof CSSGroupingRule ? hoverRulesIn(rule.cssRules) : []));
    else if (rule.selectorText.includes(":hover") && SHOWING.some((name) => rule.style.getPropertyValue(name))) {
      for (const selector of rule.selectorText.split(/,(?![^(]*\))/)) {
        const parts = /^(.*[^\s>+~(]):hover([^\s()]*)(\s.+)$/.exec(selector.trim());
        const shown = parts?.slice(1).join("") ?? "";
        if (parts && !shown.includes("::") && CSS.supports(`selector(${parts[1] + parts[2]})`) && CSS.supports(`selector(${shown})`)) found.push({ trigger: parts[1] + parts[2], shown });
      }
    }
  }
  return found;
}

/** @param {CSSStyleSheet} sheet */
function hoverRulesOf(sheet) {
  try {
    const count = sheet.cssRules.length;
    if (rulesBySheet.get(sheet)?.count !== count) rulesBySheet.set(sheet, { count, rules: hoverRulesIn(sheet.cssRules) });
    return rulesBySheet.get(sheet)?.rules ?? [];
  } catch {
    return [{ trigger: "li", shown: "li > ul" }]; // another origin's cannot be read, and this is the usual menu
  }
}

const hoverRules = perCall(() => {
  const sheets = [...knownRoots].flatMap((root) => ["styleSheets", "adoptedStyleSheets"].flatMap((name) => [...Reflect.get(Object.getPrototypeOf(root), name, root)]));
  const rules = [...new Set(sheets)].flatMap(hoverRulesOf);
  return { rules, triggers: rules.map((rule) => rule.trigger).join(",") };
});

/** Whether the pointer would bring out controls, where there is no other to put it on. @param {Element} element */
function revealsOnHover(element) {
  const next = dom.nextElementSibling(element);
  if (!next && !dom.firstElementChild(element)) return false;
  const { rules, triggers } = hoverRules(document);
  if (!triggers || !dom.matches(element, triggers)) return false;
  const shown = rules.filter(({ trigger }) => dom.matches(element, trigger)).map((rule) => rule.shown).join();
  const parts = [...dom.querySelectorAll(element, shown), ...(next && /[+~]/.test(shown) && dom.matches(next, shown) ? [next] : [])];
  const controls = parts.flatMap((part) => [part, ...dom.querySelectorAll(part, CONTROLS)]).filter((part) => dom.matches(part, CONTROLS));
  const isOutside = (/** @type {Element} */ control) => !controls.includes(control) && isInSight(control);
  return controls.some((control) => !isInSight(control) || dom.matches(element, ":hover")) && ![...dom.querySelectorAll(element, CONTROLS)].some(isOutside);
}

/** Pages draw their own checkboxes, sliders and drop-downs, and leave the control that takes the input unseen. @param {Element} element */
export function isWorkedUnseen(element) {
  if (element instanceof HTMLSelectElement) {
    const isOverlaid = element.offsetHeight > 10 && Number(styleOf(element).opacity) < 0.05 && styleOf(element).pointerEvents !== "none";
    return isOverlaid && element.tabIndex >= 0 && element.getAttribute("aria-hidden") !== "true";
  }
  return dom.matches(element, "input:is([type=checkbox], [type=radio], [type=file], [type=range], [role=combobox]), [role=combobox][tabindex='0'], [role=spinbutton][contenteditable]");
}
