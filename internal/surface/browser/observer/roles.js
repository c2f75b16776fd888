// Roles and names, as Chromium's accessibility tree gives them. Asking for that
// tree takes seconds on a large page.

import { perCall } from "./cache.js";
import * as dom from "./dom.js";
import { clip, setOf, tidy, withoutGlyphs } from "./strings.js";
import { childrenOf, parentOf, styleOf } from "./tree.js";
import { MASK, isField, isMasked, markedSelectors, maskKnownSecrets, shownValue } from "./values.js";
import { isRendered, isUnseen } from "./visibility.js";

export const CONTROL_ROLES = setOf(
  "button link textbox searchbox combobox listbox option checkbox radio switch slider spinbutton tab menuitem " +
    "menuitemcheckbox menuitemradio treeitem",
);
export const NAMED_BY_CONTENT = setOf(
  "button link option checkbox radio switch tab menuitem menuitemcheckbox menuitemradio treeitem heading generic cell gridcell columnheader rowheader",
);

/** @type {Record<string, string>} */
export const INPUT_ROLES = {
  __proto__: /** @type {never} */ (null),
  button: "button", submit: "button", reset: "button", image: "button", file: "button", checkbox: "checkbox",
  radio: "radio", range: "slider", number: "spinbutton", search: "searchbox", hidden: "",
};

const TAG_ROLES = new Map(Object.entries({
  button: "button", summary: "button", textarea: "textbox", option: "option", img: "image", nav: "navigation",
  dialog: "dialog", table: "table", tr: "row", td: "cell", th: "columnheader", fieldset: "group", iframe: "iframe",
  frame: "iframe", output: "status", progress: "progressbar", meter: "meter", canvas: "canvas",
  h1: "heading", h2: "heading", h3: "heading", h4: "heading", h5: "heading", h6: "heading",
}));

/** @type {(element: Element) => string} */
export const roleOf = perCall((element) => {
  const native = nativeRole(element);
  const declared = dom.getAttribute(element, "role")?.trim().toLowerCase().split(/\s+/)[0];
  if (!declared || native === "iframe" || declared === "iframe" || !/^[a-z]{3,20}$/.test(declared)) return native;
  if (native === "textbox" && isEditingHost(element) && !CONTROL_ROLES.has(declared)) return native; // editors call themselves "application" or "document"
  if (declared === "none" || declared === "presentation") return CONTROL_ROLES.has(native) ? native : "";
  return declared === "img" ? "image" : declared;
});

/** @param {Element} element */
function nativeRole(element) {
  const tag = dom.localName(element);
  if (tag === "input" && element instanceof HTMLInputElement) {
    const role = INPUT_ROLES[element.type] ?? "textbox";
    return element.list && role.endsWith("box") && role !== "checkbox" ? "combobox" : role;
  }
  if (tag === "select" && element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (tag === "a") return dom.hasAttribute(element, "href") ? "link" : "";
  return isEditingHost(element) ? "textbox" : (TAG_ROLES.get(tag) ?? "");
}

/** @param {Element} element @returns {boolean} */
export function isEditingHost(element) {
  const isBody = dom.localName(element) === "body";
  if (!(isBody || dom.hasAttribute(element, "contenteditable")) || !(element instanceof HTMLElement) || !dom.isContentEditable(element)) return false;
  const parent = dom.parentElement(element);
  return isBody || !parent || !dom.isContentEditable(parent);
}

/** `element.labels` searches the whole document each time, where a live collection is kept until it changes. */
const labelsByControl = perCall((/** @type {Document | ShadowRoot} */ root) =>
  Map.groupBy(root instanceof Document ? dom.labels() : root.querySelectorAll("label"), (label) => label.control),
);

/** @param {Element} element @returns {HTMLLabelElement[]} */
export function labelsOf(element) {
  if (!dom.hasAttribute(element, "id")) return labelsAround(element, element); // no other label can name it
  const root = dom.getRootNode(element);
  return (root instanceof Document || root instanceof ShadowRoot ? labelsByControl(root).get(/** @type {HTMLElement} */ (element)) : []) ?? [];
}

/** The labels of a control that enclose `inner`, outermost first. @param {Element | null} inner @param {Element} control @returns {HTMLLabelElement[]} */
function labelsAround(inner, control) {
  const label = inner && dom.closest(inner, "label");
  if (!label) return [];
  const outer = labelsAround(label.parentElement, control);
  return label.control === control ? outer.concat(label) : outer;
}

export const nameOf = perCall((/** @type {Element} */ element) => {
  if (markedSelectors.length && !isField(element) && !(element instanceof HTMLInputElement) && isMasked(element)) return MASK;
  const byContent = (NAMED_BY_CONTENT.has(roleOf(element) || "generic") && !(element instanceof HTMLInputElement)) || isClosedMenu(element);
  const name =
    replacedLabel(element) ||
    givenName(element) ||
    tidy(labelsOf(element).map((label) => contentText(label, element)).join(" ")) ||
    nativeName(element) ||
    (byContent && tidy(withoutGlyphs(contentText(element, element)))) ||
    tidy(dom.getAttribute(element, "title") || dom.getAttribute(element, "placeholder") || dom.getAttribute(element, "aria-placeholder"));
  return clip(maskKnownSecrets(tidy(withoutGlyphs(name))), 200);
});

/** A menu that shows nothing but its own title. @param {Element} element */
export function isClosedMenu(element) {
  return roleOf(element) === "menu" && isClickable(element, styleOf(element)) && ![...dom.querySelectorAll(element, CONTROLS)].some((item) => dom.checkVisibility(item));
}

/** The label of the hidden select or field that a widget was put in place of. @param {Element} element */
function replacedLabel(element) {
  const role = roleOf(element);
  if (!/^(combobox|textbox|iframe)$/.test(role) || element instanceof HTMLSelectElement || labelsOf(element).length) return "";
  if (dom.ariaLabelledByElements(element)?.some((label) => !dom.contains(element, label))) return "";
  const isReplaced = (/** @type {Element | null} */ other) =>
    other !== null && other !== element && dom.matches(other, "select[id], textarea[id], input[id], label :is(select, textarea)") && isChecked(other) === undefined && isUnseen(other);
  for (let box = /** @type {Element | null} */ (element), level = 0; box && level < 7 && !dom.matches(box, "form, body"); box = parentOf(box), level++) {
    const replaced = [dom.previousElementSibling(box), box === element && role === "combobox" ? dom.querySelector(box, "select") : null].find(isReplaced);
    const isOnly = () => [...dom.querySelectorAll(box, "input, iframe, [role=combobox], [role=textbox]")].every((other) => roleOf(other) !== role || dom.contains(other, element) || dom.contains(element, other) || !dom.checkVisibility(other));
    if (replaced) return isOnly() ? tidy(labelsOf(replaced).map((label) => contentText(label, box)).join(" ")) : "";
  }
  return "";
}

/** @param {Element} element */
export function givenName(element) {
  const labels = dom.hasAttribute(element, "aria-labelledby") ? (dom.ariaLabelledByElements(element) ?? []) : [];
  const texts = labels.map((label) => dom.getAttribute(label, "aria-label") || (dom.checkVisibility(label) || isMasked(label) ? contentText(label, element) : dom.textContent(label)));
  return tidy(texts.join(" ")) || tidy(dom.getAttribute(element, "aria-label"));
}

const NAMING_CHILDREN = new Map(Object.entries({ fieldset: "legend", table: "caption", svg: "title" }));

/** @param {Element} element @returns {string} */
function nativeName(element) {
  if (element instanceof HTMLInputElement) {
    const fallback = { submit: "Submit", reset: "Reset", button: "" }[element.type];
    if (fallback !== undefined) return tidy(element.getAttribute("value") ?? fallback);
    if (element.type === "image") return tidy(element.alt || element.value || element.title || "Submit");
    return element.type === "file" ? `Choose File${element.multiple ? "s" : ""}` : "";
  }
  if (element instanceof HTMLImageElement) return tidy(element.alt);
  const inside = NAMING_CHILDREN.get(dom.localName(element));
  const child = inside && dom.querySelector(element, `:scope > ${inside}`);
  return child ? tidy(contentText(child, element)) : "";
}

/**
 * The text of an element's content, for the name of `named`.
 * @param {Element} element @param {Element} named @returns {string}
 */
function contentText(element, named) {
  if (markedSelectors.length && isMasked(element)) return MASK;
  let text = generatedText(element, "::before");
  for (const child of childrenOf(element)) {
    if (text.length > 1000) break;
    if (child instanceof Text) text += child.data;
    else if (child instanceof Element && child !== named) text += embeddedText(child, named);
  }
  return text + generatedText(element, "::after");
}

/** @param {Element} element @param {Element} named */
function embeddedText(element, named) {
  const style = styleOf(element);
  if (!isRendered(element, style) || style.visibility !== "visible" || dom.getAttribute(element, "aria-hidden") === "true") return "";
  if (dom.localName(element) === "br") return " ";
  const own = isField(element) ? shownValue(element) : tidy(dom.getAttribute(element, "aria-label")) || nativeName(element);
  if (own) return ` ${own} `;
  const text = contentText(element, named) || (element instanceof HTMLImageElement && !element.hasAttribute("alt") ? element.title : "");
  return style.display === "inline" || style.display === "contents" ? text : ` ${text} `;
}

/** @param {Element} element @param {string} pseudo */
function generatedText(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const text = /"((?:[^"\\]|\\.)*)"$/.exec(style.content)?.[1].replace(/\\a ?/g, " ").replace(/\\(.)/g, "$1");
  if (!text || style.display === "none") return "";
  return style.display === "inline" ? text : ` ${text} `;
}

/** @param {Element} element */
export function isDisabled(element) {
  return dom.matches(element, ":disabled") || dom.closest(element, "[aria-disabled=true], [inert]") !== null;
}

/** @param {Element} element */
export function isReadOnly(element) {
  return dom.matches(element, "input[readonly], textarea[readonly], [aria-readonly=true]");
}

/** @param {Element} element @returns {boolean | undefined} */
export function isChecked(element) {
  if (element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type)) return element.checked;
  if (element instanceof HTMLLabelElement && element.control && !element.hasAttribute("aria-checked")) return isChecked(element.control); // it stands for one that is hidden
  return dom.hasAttribute(element, "aria-checked") ? dom.getAttribute(element, "aria-checked") === "true" : undefined;
}

/** Elements that a script listens to for clicks, which only the DevTools protocol can tell. @type {WeakSet<Element>} */
export const clickListeners = new WeakSet();

/** @type {WeakSet<Element>} */
export const hoverListeners = new WeakSet();
/** @type {WeakSet<Element>} */
export const dropListeners = new WeakSet();

export const NATIVE_CONTROLS = "a[href], button, input, select, textarea, summary, [role=button], [role=link]";
export const CONTROLS = `a[href], button, input:not([type=hidden]), select, textarea, summary, ${[...CONTROL_ROLES].map((role) => `[role=${role}]`)}`;

/**
 * Whether an element with no control's role acts as one.
 * @param {Element} element @param {CSSStyleDeclaration} style
 */
export function isClickable(element, style) {
  if (element === dom.body() || element === dom.documentElement()) return false;
  if (element instanceof HTMLLabelElement && element.control) return !dom.checkVisibility(element.control) && /^(file|checkbox|radio)$/.test(dom.getAttribute(element.control, "type") ?? "");
  if (dom.hasAttribute(element, "onclick") || dom.getAttribute(element, "draggable") === "true") return true;
  const cursor = style.cursor;
  if (cursor === "pointer" || cursor === "grab" || cursor === "move") {
    const parent = parentOf(element);
    if (!parent || styleOf(parent).cursor !== cursor) return true;
  }
  // A listener above other controls is usually theirs.
  return clickListeners.has(element) && (dom.localName(element) === "tr" || !dom.querySelector(element, NATIVE_CONTROLS));
}
