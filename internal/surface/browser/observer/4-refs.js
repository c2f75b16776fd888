// Refs. A ref names one element as it was shown: with that role and name, that
// meaning in its attributes, in that record. If any differs, the ref is stale.

/** @type {Map<string, {element: WeakRef<Element>, signature: string, name: string, checkedAt: string}>} */
const shownRefs = new Map();
/** @type {WeakMap<Element, string>} */
const latestRefs = new WeakMap();
/** Interlock sets this before each call, so that numbers are unique across frames and pages. */
const refCounter = { next: 1 };

/** @param {Element} element */
function refOf(element) {
  let ref = latestRefs.get(element);
  if (!ref || !(isUntouched(element, ref) || isAsShown(element, ref))) {
    ref = `e${refCounter.next++}`;
    latestRefs.set(element, ref);
    shownRefs.set(ref, { element: new WeakRef(element), signature: signatureOf(element), name: steadyName(element), checkedAt: markupVersion(document) });
  }
  return ref;
}

const markupVersion = perCall(() => mutationCount + location.pathname);

/**
 * Spares a look the signature of each control while the markup stands still. An action always checks in full.
 * @param {Element} element @param {string} ref
 */
function isUntouched(element, ref) {
  const shown = shownRefs.get(ref);
  return shown?.checkedAt === markupVersion(document) && shown.name === steadyName(element);
}

/**
 * Styles may lengthen or shorten a name, as when a tool bar unfolds under the
 * pointer. The markup behind the name, which is in the signature, may not change.
 * @param {Element} element @param {string} ref
 */
function isAsShown(element, ref) {
  const shown = shownRefs.get(ref);
  const name = steadyName(element);
  const holds = shown?.signature === signatureOf(element) && (name.startsWith(shown.name) || shown.name.startsWith(name));
  if (shown) shown.checkedAt = holds ? markupVersion(document) : "";
  return holds;
}

/** @param {Element} element */
function steadyName(element) {
  return (isScrollingBox(element) ? givenName(element) : nameOf(element)).replace(CLOCKS, "");
}

/** Such a box is not known by its content, which grows as it is scrolled. @param {Element} element */
function isScrollingBox(element) {
  return !roleOf(element) && scrolls(element, styleOf(element));
}

/** @param {string} ref */
function isFresh(ref) {
  const element = shownRefs.get(ref)?.element.deref();
  return element !== undefined && element.isConnected && isAsShown(element, ref);
}

/** An error that Interlock passes on to the agent. */
class Refusal extends Error {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** @param {string} ref */
function resolveRef(ref) {
  const element = shownRefs.get(ref)?.element.deref();
  if (!element?.isConnected) throw new Refusal("stale_observation", `the element of ${ref} is gone`);
  if (!isAsShown(element, ref)) {
    throw new Refusal("stale_observation", `the element of ${ref}, or the record around it, has changed`);
  }
  return element;
}

const MEANING = /^(href|name|formaction|onclick|data-([\w-]+-)?(id|key|url|href|method|action))$/;
const RECORDS = "tr, li, article, [role=row], [role=listitem], [role=article]";
const REGIONS = "form, main, body, dialog, [role=dialog], [role=alertdialog], [role=main], nav, header, footer";
const LIVE = "time, output, [aria-live], [role=status], [role=timer], [role=alert], [role=log], [role=tooltip]";
const NOT_PROSE = `${LIVE}, script, style, select, textarea, [contenteditable], [role=listbox], [role=menu]`;
const CLOCKS = /\d{1,2}:\d\d:\d\d(\.\d+)?|\d+ ?(seconds?|secs?|minutes?|mins?|s|m) ago/g;

const signatureOf = perCall((/** @type {Element} */ element) => {
  const role = roleOf(element);
  const fromContent = NAMED_BY_CONTENT.has(role || "generic") && !(element instanceof HTMLInputElement) && !givenName(element);
  const markup = fromContent && !isScrollingBox(element) ? proseOf(element, false) : "";
  const parts = [role, markup || steadyName(element), meaningOf(element)];
  if (element.matches("button, input[type=submit], input[type=radio], input[type=checkbox]")) parts.push(element.getAttribute("value") ?? "");
  if (role !== "link") parts.push(location.pathname); // a single-page app may reuse a form for another record
  const record = recordOf(element);
  if (record) parts.push(recordText(record));
  else if (role !== "link") parts.push(regionTitle(enclosing(element, REGIONS) ?? document.documentElement));
  return parts.join("\n");
});

/** @param {Element} element */
function meaningOf(element) {
  if (!element.hasAttributes()) return "";
  return element.getAttributeNames().filter((name) => MEANING.test(name)).map((name) => `${name}=${element.getAttribute(name)}`).join(" ");
}

/**
 * The row, item or card that a control acts on. Where the markup names none, it
 * is the nearest box with words of its own, short of a whole form or page.
 * @param {Element} element
 */
function recordOf(element) {
  const parent = parentOf(element);
  const marked = parent && enclosing(parent, RECORDS);
  const isWrapper = marked?.localName === "article" && marked.contains(element.closest("form"));
  if (marked && !isWrapper) return marked;
  // The words around a field are its hints and errors, which come and go as it is filled.
  if (isField(element) || isEditingHost(element)) return null;
  const box = nearest(parent, (candidate) => candidate.matches(REGIONS) || proseOf(candidate, true) !== "");
  return box && !box.matches(REGIONS) && proseOf(box, true).length < PROSE_LIMIT ? box : null;
}

const recordText = perCall((/** @type {Element} */ record) => {
  const hiddenIds = [...record.querySelectorAll("input[type=hidden][name$=id i]")].slice(0, 5).map(heldValue);
  return [meaningOf(record), proseOf(record, !record.matches(RECORDS)), ...hiddenIds].join("\n");
});

const regionTitle = perCall((/** @type {Element} */ region) => {
  const heading = [...region.querySelectorAll("h1, h2, h3, legend")].find((candidate) => !candidate.closest(LIVE));
  const id = region.localName === "form" ? region.querySelector("input[type=hidden][name=id]") : null;
  return [region.getAttribute("action"), heading && proseOf(heading, false), id && heldValue(id)].join("\n");
});

const PROSE_LIMIT = 300;

/**
 * The words in a box that stay put while it shows one record.
 * @param {Element} box @param {boolean} withoutControls
 */
function proseOf(box, withoutControls) {
  const skipped = withoutControls ? `${NOT_PROSE}, ${NATIVE_CONTROLS}, label` : `${NOT_PROSE}, button`;
  let text = "";
  const collect = (/** @type {Element} */ element) => {
    for (const child of childrenOf(element)) {
      if (text.length >= PROSE_LIMIT) return;
      if (child instanceof Text) text += child.data.trim() && tidy(child.data) + " ";
      else if (child instanceof Element && !child.matches(skipped)) collect(child);
    }
  };
  collect(box);
  return text.replace(CLOCKS, "").trimStart().slice(0, PROSE_LIMIT);
}
