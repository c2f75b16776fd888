// The observer runs in an isolated world, where the page can neither see nor
// change it, and it only reads. Its files are joined in order into one scope.
// This one is the tree as it is rendered: through shadow roots and slots.

/** Closed roots, which only the DevTools protocol can find. @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();

/** @param {Element} element */
function shadowOf(element) {
  return element.shadowRoot ?? closedRoots.get(element) ?? null;
}

/** @param {Element} element @returns {Iterable<Node>} */
function childrenOf(element) {
  if (element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length) return assigned;
  }
  if (element instanceof HTMLDetailsElement && !element.open) return element.querySelectorAll(":scope > summary");
  const children = [];
  for (let child = (shadowOf(element) ?? element).firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/** @param {Element} element @returns {Element | null} */
function parentOf(element) {
  const parent = element.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const closed = closedRoots.get(parent);
  if (!closed) return element.assignedSlot ?? parent;
  return [...closed.querySelectorAll("slot")].find((slot) => slot.assignedElements().includes(element)) ?? parent;
}

/**
 * The element itself or its nearest ancestor that passes the test.
 * @param {Element | null} element @param {(candidate: Element) => unknown} test
 */
function nearest(element, test) {
  while (element && !test(element)) element = parentOf(element);
  return element;
}

/** @param {Element} element @param {string} selector */
function enclosing(element, selector) {
  return nearest(element, (candidate) => candidate.matches(selector));
}

/** The document and every shadow root seen in it. @type {Set<Document | ShadowRoot>} */
const knownRoots = new Set([document]);

/** @param {string} selector @returns {Element[]} */
function selectAll(selector) {
  /** @type {Element[]} */
  const found = [];
  for (const root of knownRoots) {
    if (root.isConnected) root.querySelectorAll(selector).forEach((element) => found.push(element));
    else knownRoots.delete(root);
  }
  return found;
}

/** @param {(root: Document | ShadowRoot) => Element | null} pick */
function innermost(pick) {
  let element = pick(document);
  for (let root; element && (root = shadowOf(element)); ) {
    const inner = pick(root);
    if (!inner || inner.getRootNode() !== root) break;
    element = inner;
  }
  return element;
}

function focusedElement() {
  return innermost((root) => root.activeElement);
}

/** @param {Point} point */
function elementAt(point) {
  return innermost((root) => root.elementFromPoint(point.x, point.y));
}

/** @param {string | null} text */
function tidy(text) {
  return (text ?? "").replace(/\s+/g, " ").trim();
}

/** @param {string} text @param {number} limit */
function clip(text, limit) {
  return text.length > limit ? text.slice(0, limit).toWellFormed() + "…" : text;
}

/** @param {Element} element @param {CSSStyleDeclaration} style */
function isRendered(element, style) {
  return element.checkVisibility() || style.display === "contents";
}

/** @param {DOMRect} box */
function isInViewport(box) {
  return box.bottom > 0 && box.right > 0 && box.top < innerHeight && box.left < innerWidth;
}

/**
 * Whether a rendered element is kept from a person's eyes, with all that it holds.
 * @param {Element} element @param {CSSStyleDeclaration} style @param {DOMRect} box
 * @param {Point} scrolled How far its ancestors are scrolled, in all.
 */
function isConcealed(element, style, box, scrolled) {
  return hidesBox(element, style, box, scrolled) && style.display !== "contents";
}

/** The root's overflow, or else the body's, is the viewport's, and clips nothing to their own box. @param {Element} element */
function lendsOverflowToViewport(element) {
  const root = document.documentElement;
  if (element === root) return true;
  return element === document.body && styleOf(root).overflow === "visible" && [root, element].every((e) => styleOf(e).contain === "none");
}

/** @param {Element} element @param {CSSStyleDeclaration} style @param {DOMRect} box @param {Point} scrolled */
function hidesBox(element, style, box, scrolled) {
  if (Number(style.opacity) < 0.05) return true;
  if (box.width <= 1 || box.height <= 1) return (style.overflow !== "visible" && !lendsOverflowToViewport(element)) || style.transform !== "none";
  const position = style.position;
  if (position === "fixed" && !isInViewport(box)) return true;
  if (box.bottom + scrolled.y <= 0 || (box.right + scrolled.x <= 0 && style.direction === "ltr")) return true;
  return (
    position !== "static" &&
    (/^rect\([01]px,? [01]px,? [01]px/.test(style.clip) || /^(inset\((50|100)%|circle\(0)/.test(style.clipPath))
  );
}

/**
 * Whether an element's own text is too small, too far or too faint to read.
 * @param {Element} element @param {CSSStyleDeclaration} style
 */
function isIllegible(element, style) {
  if (style.visibility !== "visible" || parseFloat(style.fontSize) < 4 || parseFloat(style.textIndent) < -500) return true;
  const ink = channels(style.color);
  if (ink[3] < 0.05) return style.backgroundClip !== "text";
  const paper = paperOf(element);
  return paper !== null && [0, 1, 2].every((i) => Math.abs(ink[i] - paper[i]) < 8);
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
const paperOf = perCall((element) => {
  const style = styleOf(element);
  const own = channels(style.backgroundColor);
  if (style.backgroundImage !== "none") return null;
  if (own[3] > 0) return own[3] > 0.95 ? own : null;
  if (style.position !== "static") return null;
  const parent = parentOf(element);
  if (parent) return paperOf(parent);
  return style.colorScheme.includes("dark") ? null : [255, 255, 255];
});

/** @type {WeakMap<Element, CSSStyleDeclaration>} */
const styles = new WeakMap();

/** A computed style is live, and slower to ask for than to keep. @param {Element} element */
function styleOf(element) {
  let style = styles.get(element);
  if (!style) styles.set(element, (style = getComputedStyle(element)));
  return style;
}

/** Counts calls into the observer. The page cannot change during one. */
let callNumber = 0;

/**
 * Remembers a function's results until the current call ends.
 * @template {object} K @template V @param {(key: K) => V} compute @returns {(key: K) => V}
 */
function perCall(compute) {
  /** @type {WeakMap<K, V>} */
  let results = new WeakMap();
  let madeIn = 0;
  return (key) => {
    if (madeIn !== callNumber) results = new WeakMap();
    madeIn = callNumber;
    if (!results.has(key)) results.set(key, compute(key));
    return /** @type {V} */ (results.get(key));
  };
}

function beginCall() {
  callNumber++;
}
