// What a control with no name is probably for. A hint is a guess, so it is shown apart from the name and never recorded.

import { isCodeEditor } from "./code.js";
import * as dom from "./dom.js";
import { CONTROLS, isChecked, labelsOf, roleOf } from "./roles.js";
import { blocksOf } from "./rows.js";
import { clip, setOf, tidy, withoutGlyphs } from "./strings.js";
import { enclosing, nearest, parentOf, shadowOf, styleOf } from "./tree.js";
import { holdsMasked, isField, isMasked, maskKnownSecrets } from "./values.js";
import { isConcealed, isIllegible, isUnseen } from "./visibility.js";

export const TOOLTIPS = ["title", "aria-label", "alt", "data-tooltip", "data-original-title", "data-bs-original-title", "data-bs-title", "data-title", "data-tip", "data-qtip", "data-tippy-content", "mattooltip", "tooltip"];
const ICON_NAMES = ["data-icon", "icon", "data-lucide", "data-feather", "data-action", "data-command", "data-testid"];

/** Words of class names that say how a control looks, and not what it does. */
const STYLE_WORDS = setOf(
  "icon icons ico glyph glyphicon btn button buttons link svg img image root base item inner outer wrapper wrap container content box control cell " +
    "font size small medium large mini tiny solid regular light thin bold outline outlined filled rounded round circle sharp flat text ghost only " +
    "primary secondary default info color inherit flex inline block grid items center justify relative absolute cursor pointer border shadow " +
    "hover focus active state widget corner all toolbar tool action material symbols anticon fas far fab fal mdi mui ant sap lucide feather dashicons " +
    "css form input variant ripple touch scope binding clickable transition shrink",
);

/** @param {Element} element @returns {string} */
export function hintOf(element) {
  if (holdsMasked(element) && !isField(element)) return "";
  if (isCodeEditor(element)) return "code editor";
  const takesValue = isField(element) || isChecked(element) !== undefined || /^(textbox|combobox|slider|spinbutton|gridcell|cell)$/.test(roleOf(element));
  const parts = partsOf(element);
  const hint = takesValue
    ? wordsBeside(element) || tooltip(parts) || tidy(dom.getAttribute(element, "name"))
    : tooltip(parts) || tidy(withoutGlyphs(parts.flatMap(ligature).join(" "))) || iconName(parts) || tooltip(wrappersOf(element)) || wordsBeside(element) || colour(element);
  return clip(maskKnownSecrets(hint), 60);
}

/** What the picture in a cell with no text is called, such as a tick for "paid". @param {Element} cell */
export function iconIn(cell) {
  const icon = dom.firstElementChild(cell) && !dom.querySelector(cell, CONTROLS) && !holdsMasked(cell) ? dom.querySelector(cell, "i, svg, img, span") : null;
  if (!icon || dom.getBoundingClientRect(icon).width < 4 || isUnseen(icon)) return "";
  return clip(maskKnownSecrets(tooltip([...partsOf(icon), cell]) || iconName(partsOf(icon))), 40);
}

/** The element, and the first few inside it. @param {Element} element */
function partsOf(element) {
  const inside = isField(element) ? [] : [...dom.querySelectorAll(element, "*")];
  const shadow = shadowOf(element);
  return [element, ...inside, ...(shadow ? dom.querySelectorAll(shadow, "*") : [])].slice(0, 10);
}

/** The boxes around an element that hold nothing else, as a tooltip's or a component's own does. @param {Element} element */
function wrappersOf(element) {
  const wrappers = [];
  for (let box = parentOf(element); box && wrappers.length < 2 && dom.children(box).length <= 1; box = parentOf(box)) wrappers.push(box);
  return wrappers;
}

/** @param {Element[]} parts */
function tooltip(parts) {
  const texts = parts.flatMap((part) => (dom.localName(part) === "title" ? dom.textContent(part) : TOOLTIPS.map((name) => dom.getAttribute(part, name))));
  return tidy(texts.find((text) => /[\p{L}\p{N}]/u.test(text ?? "")) ?? "");
}

/** Some fonts draw a word as its icon, and pages then hide the word from the name. @param {Element} part */
function ligature(part) {
  const isHidden = dom.getAttribute(part, "aria-hidden") === "true" && !dom.firstElementChild(part) && dom.checkVisibility(part);
  return isHidden && /^[a-z_]{2,30}$/.test(tidy(dom.textContent(part))) ? [tidy(dom.textContent(part))] : [];
}

/** @param {string | null} address */
function stem(address) {
  const last = address && address !== "none" && !address.includes("data:") ? /([\w-]+)(\.\w+)?(\?[^#]*)?["')]*$/.exec(address)?.[1] : "";
  return last ?? "";
}

/** @param {string} token */
function isTelling(token) {
  const words = token.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase().split(/[^a-z\d]+/);
  const isGenerated = /[:[\]]|^(css|sc|jsx|svelte|ng)-|\d[a-z]+\d|-\d+$/i.test(token);
  return !isGenerated && words.some((word, i) => /^[a-z]+$/.test(word) && !STYLE_WORDS.has(word) && (word.length > 2 || (i > 0 && /^(x|up|ok)$/.test(word))));
}

/** What the markup calls the picture. Inner parts come first, since a button's own classes are mostly style. @param {Element[]} parts */
function iconName([own, ...inner]) {
  const parts = [...inner, own];
  const named = parts.flatMap((part) => [
    ...ICON_NAMES.map((name) => dom.getAttribute(part, name) ?? ""),
    dom.localName(part).includes("-") ? (dom.getAttribute(part, "name") ?? "") : "",
    stem(dom.localName(part) === "use" ? (dom.getAttribute(part, "href") ?? dom.getAttribute(part, "xlink:href")) : dom.getAttribute(part, "src")),
  ]);
  const classes = parts.flatMap((part) => (dom.getAttribute(part, "class") ?? "").split(/\s+/));
  const last = [...parts.map((part) => stem(styleOf(part).backgroundImage)), dom.getAttribute(own, "id") ?? "", dom.getAttribute(own, "name") ?? ""];
  const tokens = [named, classes, last].map((some) => some.filter(isTelling));
  const all = [...new Set([...tokens[0], ...tokens[1], ...(tokens[0].length ? [] : tokens[2])])];
  return all.filter((token) => !all.some((other) => other !== token && other.includes(token))).slice(0, 2).join(" ");
}

/** The heading of a cell's column, or else the words that a person would take for the label. @param {Element} element */
function wordsBeside(element) {
  const heading = columnHeading(element);
  if (heading || /cell$/.test(roleOf(element)) || (isField(element) && enclosing(element, "[role=grid], [role=treegrid]"))) return heading;
  const siblingOf = isChecked(element) === undefined ? dom.previousSibling : dom.nextSibling;
  let beside = siblingOf(element);
  while (beside instanceof Text && !beside.data.trim()) beside = siblingOf(beside);
  const parent = parentOf(element);
  const text = beside instanceof Text && parent && !isMasked(parent) && !isIllegible(parent, styleOf(parent)) ? tidy(beside.data) : "";
  const adjacent = beside instanceof Element && !dom.matches(beside, `${CONTROLS}, :has(${CONTROLS})`) ? blocksOf(beside, isUnreadable, false).join(" ") : text;
  if (/[\p{L}\p{N}]/u.test(adjacent) && adjacent.length <= 60) return adjacent;
  const isLabel = (/** @type {Element} */ part) => part instanceof HTMLLabelElement && part.control !== null && !labelsOf(element).includes(part);
  let box = parentOf(element);
  for (let level = 0; box && level < 7 && !dom.matches(box, "form, body") && dom.querySelectorAll(box, "*").length < 40; level++, box = parentOf(box)) {
    const others = [...dom.querySelectorAll(box, "input, select, textarea")].filter((other) => other !== element && dom.checkVisibility(other));
    const [first] = others.length ? [] : blocksOf(box, (part) => part === element || isLabel(part) || isUnreadable(part), false);
    if (first || others.length) return first ?? "";
  }
  return "";
}

/** @param {Element} part */
function isUnreadable(part) {
  return isConcealed(part, styleOf(part), dom.getBoundingClientRect(part), { x: scrollX, y: scrollY }) || isIllegible(part, styleOf(part));
}

/** @param {Element} element */
function columnHeading(element) {
  const cell = nearest(element, (box) => dom.matches(box, "td, [role=gridcell], [role=cell], body"));
  const table = cell && dom.closest(cell, "table, [role=grid], [role=treegrid], [role=table]");
  const row = cell && dom.parentElement(cell);
  if (!cell || !table || !row) return "";
  const index = Number(dom.getAttribute(cell, "aria-colindex"));
  const numbered = index ? dom.querySelector(table, `[role=columnheader][aria-colindex="${index}"]`) : null;
  const heads = [...dom.querySelectorAll(table, "thead th, tr:first-child > th, [role=columnheader]")];
  const head = numbered ?? (heads.length === dom.children(row).length ? heads[[...dom.children(row)].indexOf(cell)] : null);
  return head ? blocksOf(head, isUnreadable, false).join(" ") : "";
}

/** A swatch has nothing but its colour. @param {Element} element */
function colour(element) {
  return /background/.test(dom.getAttribute(element, "style") ?? "") && /^rgb\(/.test(styleOf(element).backgroundColor) ? styleOf(element).backgroundColor : "";
}
