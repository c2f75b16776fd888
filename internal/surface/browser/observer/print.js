// A copy of a page that is being printed. It is an entry point of its own, bundled into ../print.bundle.js,
// since a slip prints and closes before the observer has reached it.

import * as dom from "./dom.js";

const MASK = "••••••••";
const LEFT_OUT = "script, noscript, template, meta, base, link, style, iframe, frame, embed, object, input[type=hidden]";
const CREDENTIALS = "input:is([type=password], [autocomplete$=current-password], [autocomplete$=one-time-code])";

/** @param {CSSStyleSheet} sheet @returns {string} */
function rulesOf(sheet) {
  try {
    const rules = [...sheet.cssRules].map((rule) => (rule instanceof CSSImportRule && rule.styleSheet ? rulesOf(rule.styleSheet) : rule.cssText));
    return sheet.disabled ? "" : `@media ${sheet.media.mediaText || "all"} {${rules.join("\n")}}`;
  } catch {
    return ""; // it is another origin's
  }
}

/** The copy is printed with no network, so it carries its pictures. @param {HTMLImageElement | HTMLCanvasElement} picture */
function pixelsOf(picture) {
  const canvas = dom.createElement("canvas");
  if (!(canvas instanceof HTMLCanvasElement)) return "";
  [canvas.width, canvas.height] = picture instanceof HTMLImageElement ? [picture.naturalWidth, picture.naturalHeight] : [picture.width, picture.height];
  try {
    canvas.getContext("2d")?.drawImage(picture, 0, 0);
    return canvas.toDataURL();
  } catch {
    return ""; // it is broken, or another origin's
  }
}

/** @param {string} text */
const escaped = (text) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

/** @param {string} tag @param {Record<string, string | null>} attributes @param {string} inner */
function markup(tag, attributes, inner) {
  const listed = Object.entries(attributes).map(([name, value]) => (value === null ? "" : ` ${name}="${escaped(value)}"`));
  return `<${tag}${listed.join("")}>${/^(br|hr|col|img|input|wbr)$/.test(tag) ? "" : `${inner}</${tag}>`}`;
}

/** @param {Element} element @returns {Node[]} */
function shownChildren(element) {
  if (element instanceof HTMLSlotElement && element.assignedNodes().length) return element.assignedNodes();
  const children = [];
  for (let child = dom.firstChild(dom.shadowRoot(element) ?? element); child; child = dom.nextSibling(child)) children.push(child);
  return children;
}

/** @param {Node} node @param {string[]} masks @returns {string} */
function copyOf(node, masks) {
  if (node instanceof Text) return escaped(node.data);
  if (!(node instanceof Element) || dom.matches(node, LEFT_OUT)) return "";
  const tag = dom.localName(node);
  const attribute = (/** @type {string} */ name) => dom.getAttribute(node, name);
  const hidesText = node instanceof HTMLInputElement && getComputedStyle(node).getPropertyValue("-webkit-text-security") !== "none";
  if (hidesText || [CREDENTIALS, ...masks].some((selector) => dom.matches(node, selector))) {
    return markup(/^(td|th|tr|div|p|li|option)$/.test(tag) ? tag : "span", { id: attribute("id"), class: attribute("class") }, tag === "tr" ? `<td>${MASK}` : MASK);
  }
  const attributes = Object.fromEntries(dom.getAttributeNames(node).map((name) => [name, attribute(name)]));
  if (node instanceof HTMLImageElement || node instanceof HTMLCanvasElement) return markup("img", { ...attributes, src: pixelsOf(node), srcset: null, loading: null }, "");
  if (node instanceof HTMLInputElement) Object.assign(attributes, { value: node.value, checked: node.checked ? "" : null });
  if (node instanceof HTMLOptionElement) attributes.selected = node.selected ? "" : null;
  return markup(tag, attributes, node instanceof HTMLTextAreaElement ? escaped(node.value) : shownChildren(node).map((child) => copyOf(child, masks)).join(""));
}

/** The page as HTML that needs nothing else, without what the masks select. @param {string[]} masks */
export function copyForPrint(masks) {
  const sheets = ["styleSheets", "adoptedStyleSheets"].flatMap((name) => [...Reflect.get(Document.prototype, name, document)]);
  return `<style>${sheets.map(rulesOf).join("\n").replaceAll("</", "<\\/")}</style>${copyOf(dom.documentElement(), masks)}`;
}
