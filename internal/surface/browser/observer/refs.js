// Refs. A ref names one element as it was shown: with that role and name, that
// meaning in its attributes, in that record. If any differs, the ref is stale.

import { perCall } from "./cache.js";
import * as dom from "./dom.js";
import { mutationCount } from "./quiet.js";
import { Refusal } from "./refusal.js";
import { NAMED_BY_CONTENT, NATIVE_CONTROLS, givenName, isEditingHost, nameOf, roleOf } from "./roles.js";
import { tidy } from "./strings.js";
import { childrenOf, enclosing, nearest, parentOf, styleOf } from "./tree.js";
import { heldValue, isField } from "./values.js";
import { scrolls } from "./walk.js";

/** @type {Map<string, {element: WeakRef<Element>, signature: string, name: string, checkedAt: string}>} */
export const shownRefs = new Map();
/** @type {WeakMap<Element, string>} */
export const latestRefs = new WeakMap();
/** Interlock sets this before each call, so that numbers are unique across frames and pages. */
export const refCounter = { next: 1 };

/** @param {Element} element */
export function refOf(element) {
  let ref = latestRefs.get(element);
  if (!ref || !(isUntouched(element, ref) || isAsShown(element, ref))) {
    ref = `e${refCounter.next++}`;
    latestRefs.set(element, ref);
    shownRefs.set(ref, { element: new WeakRef(element), signature: signatureOf(element), name: stableName(element), checkedAt: markupVersion(document) });
  }
  return ref;
}

const markupVersion = perCall(() => mutationCount + location.pathname);

/**
 * Lets a view skip the signature of each control while the markup is unchanged. An action always checks in full.
 * @param {Element} element @param {string} ref
 */
function isUntouched(element, ref) {
  const shown = shownRefs.get(ref);
  return shown?.checkedAt === markupVersion(document) && shown.name === stableName(element);
}

/**
 * Styles may lengthen or shorten a name, as when a tool bar unfolds under the
 * pointer. The markup behind the name, which is in the signature, may not change.
 * @param {Element} element @param {string} ref
 */
export function isAsShown(element, ref) {
  const shown = shownRefs.get(ref);
  const name = stableName(element);
  const holds = shown?.signature === signatureOf(element) && (name.startsWith(shown.name) || shown.name.startsWith(name));
  if (shown) shown.checkedAt = holds ? markupVersion(document) : "";
  return holds;
}

/** @param {Element} element */
export function stableName(element) {
  return (isScrollingBox(element) ? givenName(element) : nameOf(element)).replace(CLOCKS, "");
}

/** Such a box is not known by its content, which grows as it is scrolled. @param {Element} element */
function isScrollingBox(element) {
  return !roleOf(element) && scrolls(element, styleOf(element));
}

/** @param {string} ref */
export function isFresh(ref) {
  const element = shownRefs.get(ref)?.element.deref();
  return element !== undefined && dom.isConnected(element) && isAsShown(element, ref);
}

/** @param {string} ref */
export function resolveRef(ref) {
  const element = shownRefs.get(ref)?.element.deref();
  if (!element || !dom.isConnected(element)) throw new Refusal("stale_observation", `the element of ${ref} is gone`);
  if (!isAsShown(element, ref)) {
    throw new Refusal("stale_observation", `the element of ${ref}, or the record around it, has changed`);
  }
  return element;
}

/** A ref's element, unchecked, or one of its options. @param {string} ref @param {number} option An index, or -1 for the element itself. */
export function elementOf(ref, option = -1) {
  const element = shownRefs.get(ref)?.element.deref();
  return option >= 0 && element instanceof HTMLSelectElement ? element.options[option] : element;
}

const MEANING = /^(href|name|formaction|onclick|data-([\w-]+-)?(id|key|url|href|method|action))$/;
const RECORDS = "tr, li, article, [role=row], [role=listitem], [role=article]";
export const REGIONS = "form, main, body, dialog, [role=dialog], [role=alertdialog], [role=main], nav, header, footer";
const LIVE = "time, output, [aria-live], [role=status], [role=timer], [role=alert], [role=log], [role=tooltip]";
const NOT_PROSE = `${LIVE}, script, style, select, textarea, [contenteditable], [role=listbox], [role=menu]`;
const CLOCKS = /\d{1,2}:\d\d:\d\d(\.\d+)?|\d+ ?(seconds?|secs?|minutes?|mins?|s|m) ago/g;

export const signatureOf = perCall((/** @type {Element} */ element) => {
  const role = roleOf(element);
  const fromContent = NAMED_BY_CONTENT.has(role || "generic") && !(element instanceof HTMLInputElement) && !givenName(element);
  const markup = fromContent && !isScrollingBox(element) ? proseOf(element, false) : "";
  const parts = [role, markup || stableName(element), meaningOf(element)];
  if (dom.matches(element, "button, input[type=submit], input[type=radio], input[type=checkbox]")) parts.push(dom.getAttribute(element, "value") ?? "");
  if (role !== "link") parts.push(location.pathname); // a single-page app may reuse a form for another record
  const record = recordOf(element);
  if (record) parts.push(recordText(record));
  else if (role !== "link") parts.push(regionTitle(enclosing(element, REGIONS) ?? dom.documentElement()));
  return parts.join("\n");
});

/** @param {Element} element */
export function meaningOf(element) {
  if (!dom.hasAttributes(element)) return "";
  return dom.getAttributeNames(element).filter((name) => MEANING.test(name)).map((name) => `${name}=${dom.getAttribute(element, name)}`).join(" ");
}

/**
 * The row, item or card that a control acts on. Where the markup names none, it
 * is the nearest box with words of its own, short of a whole form or page.
 * @param {Element} element
 */
function recordOf(element) {
  const parent = parentOf(element);
  const marked = parent && enclosing(parent, RECORDS);
  const isWrapper = marked && dom.localName(marked) === "article" && dom.contains(marked, dom.closest(element, "form"));
  if (marked && !isWrapper) return marked;
  // The words around a field are its hints and errors, which come and go as it is filled.
  if (isField(element) || isEditingHost(element)) return null;
  const box = nearest(parent, (candidate) => dom.matches(candidate, REGIONS) || proseOf(candidate, true) !== "");
  return box && !dom.matches(box, REGIONS) && proseOf(box, true).length < PROSE_LIMIT ? box : null;
}

const recordText = perCall((/** @type {Element} */ record) => {
  const hiddenIds = [...dom.querySelectorAll(record, "input[type=hidden][name$=id i]")].slice(0, 5).map(heldValue);
  return [meaningOf(record), proseOf(record, !dom.matches(record, RECORDS)), ...hiddenIds].join("\n");
});

const regionTitle = perCall((/** @type {Element} */ region) => {
  const heading = [...dom.querySelectorAll(region, "h1, h2, h3, legend")].find((candidate) => !dom.closest(candidate, LIVE));
  const id = dom.localName(region) === "form" ? dom.querySelector(region, "input[type=hidden][name=id]") : null;
  return [dom.getAttribute(region, "action"), heading && proseOf(heading, false), id && heldValue(id)].join("\n");
});

const PROSE_LIMIT = 300;

/**
 * The words in a box that stay put while it shows one record.
 * @param {Element} box @param {boolean} withoutControls
 */
export function proseOf(box, withoutControls) {
  const skipped = withoutControls ? `${NOT_PROSE}, ${NATIVE_CONTROLS}, label` : `${NOT_PROSE}, button`;
  let text = "";
  const collect = (/** @type {Element} */ element) => {
    for (const child of childrenOf(element)) {
      if (text.length >= PROSE_LIMIT) return;
      if (child instanceof Text) text += child.data.trim() && tidy(child.data) + " ";
      else if (child instanceof Element && !dom.matches(child, skipped)) collect(child);
    }
  };
  collect(box);
  return text.replace(CLOCKS, "").trimStart().slice(0, PROSE_LIMIT);
}
