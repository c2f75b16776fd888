// DOM access that a page cannot shadow. Even in an isolated world, `<input name=matches>` hides its form's
// `matches`, and a named element may hide a member of the document. These accessors take each member from the
// prototype. The lint rule no-shadowable-dom requires them for any value that may be a form or a document.

/**
 * @template {object} T @template {keyof T} K
 * @param {{prototype: T}} type @param {K} name @returns {(node: T) => T[K]}
 */
function getter(type, name) {
  const get = /** @type {() => T[K]} */ (Object.getOwnPropertyDescriptor(type.prototype, name)?.get);
  return (node) => get.call(node);
}

/**
 * For a member that several interfaces define separately, or that only some elements have. It is slower than a getter.
 * @template {object} T @template {keyof T} K
 * @param {T} node @param {K} name @returns {T[K]}
 */
function inherited(node, name) {
  return Reflect.get(Object.getPrototypeOf(node), name, node);
}

export const firstChild = getter(Node, "firstChild");
export const isConnected = getter(Node, "isConnected");
export const nextSibling = getter(Node, "nextSibling");
export const nodeValue = getter(Node, "nodeValue");
export const parentElement = getter(Node, "parentElement");
export const parentNode = getter(Node, "parentNode");
export const previousSibling = getter(Node, "previousSibling");
export const textContent = getter(Node, "textContent");

export const ariaLabelledByElements = getter(Element, "ariaLabelledByElements");
export const assignedSlot = getter(Element, "assignedSlot");
export const clientHeight = getter(Element, "clientHeight");
export const clientLeft = getter(Element, "clientLeft");
export const clientWidth = getter(Element, "clientWidth");
export const clientTop = getter(Element, "clientTop");
export const firstElementChild = getter(Element, "firstElementChild");
export const localName = getter(Element, "localName");
export const nextElementSibling = getter(Element, "nextElementSibling");
export const previousElementSibling = getter(Element, "previousElementSibling");
export const scrollHeight = getter(Element, "scrollHeight");
export const scrollLeft = getter(Element, "scrollLeft");
export const scrollTop = getter(Element, "scrollTop");
export const scrollWidth = getter(Element, "scrollWidth");
export const shadowRoot = getter(Element, "shadowRoot");

export const innerText = getter(HTMLElement, "innerText");
export const offsetParent = getter(HTMLElement, "offsetParent");
export const offsetWidth = getter(HTMLElement, "offsetWidth");
/** @param {HTMLElement} element A parent that is typed so may be an SVG element. */
export const isContentEditable = (element) => inherited(element, "isContentEditable");

/** @param {Node} node @param {Node | null} other */
export const contains = (node, other) => Node.prototype.contains.call(node, other);
/** @param {Node} node */
export const getRootNode = (node) => Node.prototype.getRootNode.call(node);

/** @param {Element} element @param {CheckVisibilityOptions} [options] */
export const checkVisibility = (element, options) => Element.prototype.checkVisibility.call(element, options);
/** @param {Element} element @param {string} name */
export const getAttribute = (element, name) => Element.prototype.getAttribute.call(element, name);
/** @param {Element} element */
export const getAttributeNames = (element) => Element.prototype.getAttributeNames.call(element);
/** @param {Element} element */
export const getBoundingClientRect = (element) => Element.prototype.getBoundingClientRect.call(element);
/** @param {Element} element */
export const getClientRects = (element) => Element.prototype.getClientRects.call(element);
/** @param {Element} element @param {string} name */
export const hasAttribute = (element, name) => Element.prototype.hasAttribute.call(element, name);
/** @param {Element} element */
export const hasAttributes = (element) => Element.prototype.hasAttributes.call(element);
/** @param {Element} element @param {number} top */
export const scrollDown = (element, top) => Reflect.apply(Element.prototype.scrollBy, element, [{ top, behavior: "instant" }]);
/** @param {Element} element @param {string} selector */
export const matches = (element, selector) => Element.prototype.matches.call(element, selector);
/** @param {Element} element @param {string} selector @returns {Element | null} */
export const querySelector = (element, selector) => Element.prototype.querySelector.call(element, selector);

/**
 * The kind of element that a selector finds.
 * @template {string} S @typedef {S extends keyof HTMLElementTagNameMap ? HTMLElementTagNameMap[S] : Element} Selected
 */

/** @template {string} S @param {Element} element @param {S} selector */
export const closest = (element, selector) => /** @type {Selected<S> | null} */ (Element.prototype.closest.call(element, selector));
/** @template {string} S @param {ParentNode} root @param {S} selector */
export const querySelectorAll = (root, selector) => /** @type {NodeListOf<Selected<S>>} */ (inherited(root, "querySelectorAll").call(root, selector));
/** @param {ParentNode} parent */
export const children = (parent) => inherited(parent, "children");
/** @param {Document | ShadowRoot} root */
export const activeElement = (root) => inherited(root, "activeElement");
/** @param {Document | ShadowRoot} root @param {number} x @param {number} y */
export const elementFromPoint = (root, x, y) => inherited(root, "elementFromPoint").call(root, x, y);

export const body = getter(Document, "body").bind(null, document);
export const documentElement = getter(Document, "documentElement").bind(null, document);
export const links = getter(Document, "links").bind(null, document);
export const scrollingElement = getter(Document, "scrollingElement").bind(null, document);
export const title = getter(Document, "title").bind(null, document);
export const getAnimations = () => Document.prototype.getAnimations.call(document);
/** @param {Node} root @param {number} whatToShow */
export const createTreeWalker = (root, whatToShow) => Document.prototype.createTreeWalker.call(document, root, whatToShow);
/** A live collection of the document's labels. */
export const labels = () => /** @type {HTMLCollectionOf<HTMLLabelElement>} */ (Document.prototype.getElementsByTagName.call(document, "label"));
/** @param {string} tag */
export const createElement = (tag) => Document.prototype.createElement.call(document, tag);
