// Roles and names, as Chromium's accessibility tree gives them. Asking for that
// tree takes seconds on a large page.

/** @param {string} list */
function setOf(list) {
  return new Set(list.split(" "));
}

const CONTROL_ROLES = setOf(
  "button link textbox searchbox combobox listbox option checkbox radio switch slider spinbutton tab menuitem " +
    "menuitemcheckbox menuitemradio treeitem",
);
const NAMED_BY_CONTENT = setOf(
  "button link option checkbox radio switch tab menuitem menuitemcheckbox menuitemradio treeitem heading generic",
);

/** @type {Record<string, string>} */
const INPUT_ROLES = {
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
const roleOf = perCall((element) => {
  const native = nativeRole(element);
  const declared = element.getAttribute("role")?.trim().toLowerCase().split(/\s+/)[0];
  if (!declared || native === "iframe" || declared === "iframe" || !/^[a-z]{3,20}$/.test(declared)) return native;
  if (declared === "none" || declared === "presentation") return CONTROL_ROLES.has(native) ? native : "";
  return declared === "img" ? "image" : declared;
});

/** @param {Element} element */
function nativeRole(element) {
  const tag = element.localName;
  if (tag === "input" && element instanceof HTMLInputElement) {
    const role = INPUT_ROLES[element.type] ?? "textbox";
    return element.list && role.endsWith("box") && role !== "checkbox" ? "combobox" : role;
  }
  if (tag === "select" && element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (tag === "a") return element.hasAttribute("href") ? "link" : "";
  return isEditingHost(element) ? "textbox" : (TAG_ROLES.get(tag) ?? "");
}

/** @param {Element} element @returns {boolean} */
function isEditingHost(element) {
  const editable = element.hasAttribute("contenteditable") || element.localName === "body";
  return editable && element instanceof HTMLElement && element.isContentEditable &&
    (element.localName === "body" || !element.parentElement?.isContentEditable);
}

/** `element.labels` searches the whole document each time, where a live collection is kept until it changes. */
const labelsByControl = perCall((/** @type {Document | ShadowRoot} */ root) =>
  Map.groupBy(root instanceof Document ? root.getElementsByTagName("label") : root.querySelectorAll("label"), (label) => label.control),
);

/** @param {Element} element @returns {HTMLLabelElement[]} */
function labelsOf(element) {
  if (!element.hasAttribute("id")) return labelsAround(element, element); // no other label can name it
  const root = element.getRootNode();
  return (root instanceof Document || root instanceof ShadowRoot ? labelsByControl(root).get(/** @type {HTMLElement} */ (element)) : []) ?? [];
}

/** The labels of a control that enclose `inner`, outermost first. @param {Element | null} inner @param {Element} control @returns {HTMLLabelElement[]} */
function labelsAround(inner, control) {
  const label = inner?.closest("label");
  if (!label) return [];
  const outer = labelsAround(label.parentElement, control);
  return label.control === control ? outer.concat(label) : outer;
}

const nameOf = perCall((/** @type {Element} */ element) => {
  if (markedSelectors.length && !isField(element) && !(element instanceof HTMLInputElement) && isMasked(element)) return MASK;
  const byContent = NAMED_BY_CONTENT.has(roleOf(element) || "generic") && !(element instanceof HTMLInputElement);
  const name =
    givenName(element) ||
    tidy(labelsOf(element).map((label) => contentText(label, element)).join(" ")) ||
    nativeName(element) ||
    (byContent && tidy(contentText(element, element))) ||
    tidy(element.getAttribute("title") || element.getAttribute("placeholder") || element.getAttribute("aria-placeholder"));
  return clip(maskKnownSecrets(name), 200);
});

/** @param {Element} element */
function givenName(element) {
  const labels = element.hasAttribute("aria-labelledby") ? (element.ariaLabelledByElements ?? []) : [];
  const texts = labels.map((label) => label.getAttribute("aria-label") || (label.checkVisibility() || isMasked(label) ? contentText(label, element) : label.textContent));
  return tidy(texts.join(" ")) || tidy(element.getAttribute("aria-label"));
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
  const inside = NAMING_CHILDREN.get(element.localName);
  return inside ? tidy(element.querySelector(`:scope > ${inside}`)?.textContent ?? "") : "";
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
  if (!isRendered(element, style) || style.visibility !== "visible" || element.getAttribute("aria-hidden") === "true") return "";
  if (element.localName === "br") return " ";
  const own = isField(element) ? shownValue(element) : tidy(element.getAttribute("aria-label")) || nativeName(element);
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
function isDisabled(element) {
  return element.matches(":disabled") || element.closest("[aria-disabled=true], [inert]") !== null;
}

/** @param {Element} element */
function isReadOnly(element) {
  return element.matches("input[readonly], textarea[readonly], [aria-readonly=true]");
}

/** @param {Element} element @returns {boolean | undefined} */
function isChecked(element) {
  if (element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type)) return element.checked;
  return element.hasAttribute("aria-checked") ? element.getAttribute("aria-checked") === "true" : undefined;
}

/** Elements that a script listens to for clicks, which only the DevTools protocol can tell. @type {WeakSet<Element>} */
const clickListeners = new WeakSet();

const NATIVE_CONTROLS = "a[href], button, input, select, textarea, summary, [role=button], [role=link]";

/**
 * Whether an element with no control's role acts as one.
 * @param {Element} element @param {CSSStyleDeclaration} style
 */
function isClickable(element, style) {
  if (element === document.body || element === document.documentElement) return false;
  if (element instanceof HTMLLabelElement && element.control) return false;
  if (element.hasAttribute("onclick") || element.getAttribute("draggable") === "true") return true;
  const cursor = style.cursor;
  if (cursor === "pointer" || cursor === "grab" || cursor === "move") {
    const parent = parentOf(element);
    if (!parent || styleOf(parent).cursor !== cursor) return true;
  }
  // A listener above other controls is usually theirs.
  return clickListeners.has(element) && (element.localName === "tr" || !element.querySelector(NATIVE_CONTROLS));
}
