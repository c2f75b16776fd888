// Refs. A ref names one element as it was shown: with that role and name, that
// meaning in its attributes, in that record. If any differs, the ref is stale, unless the agent's own input did it.

import { perCall } from "./cache.js";
import * as dom from "./dom.js";
import { explains, hasEntered } from "./own.js";
import { mutationCount } from "./quiet.js";
import { Refusal } from "./refusal.js";
import { NAMED_BY_CONTENT, NATIVE_CONTROLS, givenName, isEditingHost, nameOf, roleOf } from "./roles.js";
import { tidy } from "./strings.js";
import { childrenOf, enclosing, nearest, parentOf, selectAll, styleOf } from "./tree.js";
import { heldValue, isField } from "./values.js";
import { scrolls } from "./walk.js";

/** @typedef {{element: WeakRef<Element>, signature: string, parts: Signature, name: string, checkedAt: string}} Shown */

/** @type {Map<string, Shown>} */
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
    shownRefs.set(ref, asShownNow(element));
  }
  return ref;
}

/** @param {Element} element @returns {Shown} */
function asShownNow(element) {
  return { element: new WeakRef(element), signature: signatureOf(element), parts: partsOf(element), name: stableName(element), checkedAt: markupVersion(document) };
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
  if (shown && !holds && hasEntered() && shown.signature !== signatureOf(element) && isOwnChange(element, shown.parts)) return Boolean(shownRefs.set(ref, asShownNow(element)));
  if (shown) shown.checkedAt = holds ? markupVersion(document) : "";
  return holds;
}

/** @param {Element} element */
export function stableName(element) {
  if (roleOf(element) === "row") return proseOf(element, false); // it has no name but what it shows
  return (isScrollingBox(element) ? givenName(element) : nameOf(element)).replace(CLOCKS, "");
}

/** Such a box is not known by its content, which grows as it is scrolled. @param {Element} element */
function isScrollingBox(element) {
  return !roleOf(element) && scrolls(element, styleOf(element));
}

/** @param {string} ref */
export function isFresh(ref) {
  const element = connected(ref);
  return element !== undefined && isAsShown(element, ref);
}

/** @param {string} ref */
function connected(ref) {
  const shown = shownRefs.get(ref);
  const element = shown?.element.deref();
  if (!shown || (element && dom.isConnected(element))) return element;
  const copy = redrawn(shown);
  if (copy) {
    shown.element = new WeakRef(copy);
    latestRefs.set(copy, ref);
  }
  return copy;
}

/** @param {string} ref */
export function resolveRef(ref) {
  const element = connected(ref);
  if (!element) throw new Refusal("stale_observation", `the element of ${ref} is gone`);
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
const CLOCKS = /\d{1,2}:\d\d:\d\d(\.\d+)?|\d+\s?(seconds?|secs?|minutes?|mins?|s|m)\sago/g;

/**
 * What a ref rests on. `own` and `ids` never change for it, while `label` and `around` are words, which its agent's input may change.
 * @typedef {{own: string, label: string, ids: string, around: string, record: boolean}} Signature
 */

/** @type {(element: Element) => Signature} */
const partsOf = perCall((element) => {
  const role = roleOf(element);
  const fromContent = NAMED_BY_CONTENT.has(role || "generic") && !(element instanceof HTMLInputElement) && !givenName(element);
  const markup = fromContent && !isScrollingBox(element) ? proseOf(element, false) : "";
  const own = [dom.localName(element), role, meaningOf(element)];
  if (dom.matches(element, "button, input[type=submit], input[type=radio], input[type=checkbox]")) own.push(dom.getAttribute(element, "value") ?? "");
  if (role !== "link") own.push(location.pathname); // a single-page app may reuse a form for another record
  const record = recordOf(element);
  const context = record ? recordText(record) : role !== "link" ? regionTitle(regionOf(element)) : { ids: "", around: "" };
  return { own: own.join("\n"), label: markup || stableName(element), ...context, record: record !== null };
});

export const signatureOf = perCall((/** @type {Element} */ element) => Object.values(partsOf(element)).join("\n"));

/** @param {Element} element */
const regionOf = (element) => enclosing(element, REGIONS) ?? dom.documentElement();

/** Whether all that differs from how an element was shown is the doing of the agent's own input. @param {Element} element @param {Signature} was */
function isOwnChange(element, was) {
  const now = partsOf(element);
  if (!hasEntered() || now.own !== was.own) return false;
  const record = recordOf(element);
  const region = regionOf(element);
  // Input may put the first words into a box, which then counts as a record.
  const context = now.record && !was.record ? regionTitle(region) : now;
  const isAnothers = (/** @type {Shown} */ other) => other.parts.record && other.parts.around === now.around && !(record && dom.contains(record, other.element.deref() ?? null));
  if (context.ids !== was.ids || (was.record && !now.record) || (was.record && now.around !== was.around && [...shownRefs.values()].some(isAnothers))) return false;
  if (now.record && !was.record && !(record && explains(record, "", now.around, "record"))) return false;
  const labelBox = isField(element) || !NAMED_BY_CONTENT.has(roleOf(element) || "generic") ? element : (record ?? region);
  return (
    (now.label === was.label || explains(labelBox, was.label, now.label, "label")) &&
    (context.around === was.around || explains(was.record && record ? record : region, was.around, context.around, was.record ? "record" : "title"))
  );
}

/** The copy that the page has drawn in place of an element, in answer to the agent's own input. @param {Shown} shown */
function redrawn(shown) {
  const [tag] = shown.parts.own.split("\n");
  const copies = hasEntered() ? selectAll(CSS.escape(tag)).slice(0, 2000).filter((other) => !latestRefs.has(other) && signatureOf(other) === shown.signature) : [];
  const hadTwin = copies.length > 0 && [...shownRefs.values()].some((other) => other.signature === shown.signature && other.element.deref() !== shown.element.deref());
  return copies.length === 1 && !hadTwin && showsTheSame(shown.element.deref(), copies[0]) ? copies[0] : undefined;
}

/** Compares what was taken out of the page around an element with what stands around its copy. @param {Element | undefined} gone @param {Element} copy */
function showsTheSame(gone, copy) {
  const contents = (/** @type {Element} */ box) =>
    tidy(dom.textContent(box)) + [...dom.querySelectorAll(box, "a[href], input, select, textarea")].map((part) => dom.getAttribute(part, "href") ?? heldValue(part));
  const own = gone && contents(gone);
  /** @type {(Element | null | undefined)[]} */
  let [was, now] = [gone, copy];
  while (was && now && contents(was) === own && dom.parentElement(was)) [was, now] = [dom.parentElement(was), dom.parentElement(now)];
  return Boolean(was && now && contents(was) === contents(now));
}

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
  const isCard = !dom.matches(record, RECORDS);
  const title = isCard ? dom.querySelector(record, "a[href]:not([href^='#'], [role=button])") : null;
  return { ids: [meaningOf(record), title && proseOf(title, false), ...hiddenIds].join("\n"), around: proseOf(record, isCard) };
});

const regionTitle = perCall((/** @type {Element} */ region) => {
  const heading = [...dom.querySelectorAll(region, "h1, h2, h3, legend")].find((candidate) => !dom.closest(candidate, LIVE));
  const id = dom.localName(region) === "form" ? dom.querySelector(region, "input[type=hidden][name=id]") : null;
  return { ids: [dom.getAttribute(region, "action"), id && heldValue(id)].join("\n"), around: heading ? proseOf(heading, false) : "" };
});

const PROSE_LIMIT = 300;

/**
 * The texts in a box that stay put while it shows one record, with a tab after each.
 * @param {Element} box @param {boolean} withoutControls
 */
export function proseOf(box, withoutControls) {
  const skipped = withoutControls ? `${NOT_PROSE}, ${NATIVE_CONTROLS}, label` : `${NOT_PROSE}, button`;
  let text = "";
  const collect = (/** @type {Element} */ element) => {
    for (const child of childrenOf(element)) {
      if (text.length >= PROSE_LIMIT) return;
      if (child instanceof Text) text += child.data.trim() && tidy(child.data) + "\t";
      else if (child instanceof Element && !dom.matches(child, skipped)) collect(child);
    }
  };
  collect(box);
  return text.replace(CLOCKS, "").trimStart().slice(0, PROSE_LIMIT);
}
