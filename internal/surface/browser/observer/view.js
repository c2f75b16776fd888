// Chooses which entries a view shows, within its budget.

import { named, narrow } from "./anchors.js";
import { editorBoxOf } from "./code.js";
import * as dom from "./dom.js";
import { newPDFs } from "./embedded.js";
import { forgetInput } from "./own.js";
import { awaitingProbe } from "./probe.js";
import { refOf, resolveRef } from "./refs.js";
import { nameOf } from "./roles.js";
import { pageSigns } from "./signs.js";
import { hintState, optionLabels } from "./state.js";
import { clip, quoted, tidy } from "./strings.js";
import { inspect } from "./target.js";
import { selectAll, shadowOf, styleOf } from "./tree.js";
import { maskKnownSecrets, shownValue } from "./values.js";
import { isInViewport } from "./visibility.js";
import { Walk, pieces } from "./walk.js";
/** @import { Anchor } from "./anchors.js" */
/** @import { Entry } from "./walk.js" */

/**
 * @typedef {object} Look
 * @property {number} budget In bytes.
 * @property {string} find
 * @property {string} ref
 * @property {"" | "top" | "viewport"} from Empty lets the observer choose.
 * @property {number} skip Entries that earlier views showed.
 *
 * @typedef {{text: string, ref?: string, frame?: boolean}} Line
 */

/** What a frame is promised when its line is shown. */
const FRAME_RESERVE = 1500;
const encoder = new TextEncoder();

class ViewBuilder {
  /** @type {Line[]} */
  lines = [];
  used = 0;
  /** @type {Set<Entry>} */
  #shown = new Set();

  /** @param {number} budget */
  constructor(budget) {
    this.budget = budget;
  }

  /** Adds an entry under whatever it needs to make sense, if all that fits. @param {Entry} entry */
  add(entry) {
    /** @type {Entry[]} */
    const needed = [];
    for (let above = /** @type {Entry | undefined} */ (entry); above && !this.#shown.has(above); above = above.parent) {
      if (above.header && !needed.includes(above.header)) needed.unshift(above.header);
      needed.unshift(above);
    }
    const lines = needed.map(lineOf);
    const size = lines.reduce((sum, line) => sum + byteLength(line.text) + 1 + (line.frame ? FRAME_RESERVE : 0), 0);
    if (this.used + size > this.budget && this.lines.length) return false;
    this.used += size;
    this.lines.push(...lines);
    for (const added of needed) this.#shown.add(added);
    return true;
  }
}

/** @param {string} text */
function byteLength(text) {
  return /^[ -~]*$/.test(text) ? text.length : encoder.encode(text).length;
}

/** @param {Entry} entry @returns {Line} */
function lineOf(entry) {
  let indent = "";
  for (let above = entry.parent; above && indent.length < 16; above = above.parent) indent += "  ";
  if (!entry.element) return { text: indent + entry.head() };
  const ref = refOf(entry.element);
  return { text: `${indent}${entry.head()} [ref=${ref}] ${entry.state?.() ?? ""}`.trimEnd(), ref, frame: entry.role === "iframe" };
}

/** @param {Look} query */
export function look(query) {
  awaitingProbe.length = 0;
  let from = query.from || "top";
  let result = buildView(query, from);
  if (result.more && !query.from && !query.find && !query.ref) {
    // Too long to show whole: show what a person would be looking at.
    from = "viewport";
    if (result.scrolled || overlays().length) result = buildView(query, from);
  }
  forgetInput();
  return { ...result, from, title: clip(maskKnownSecrets(tidy(dom.title())), 200), signs: pageSigns(), embedsPDF: newPDFs().length > 0, probe: awaitingProbe.length > 0 };
}

/** @param {Look} query @param {string} from */
function buildView(query, from) {
  const view = new ViewBuilder(query.budget);
  const needle = searchKey(/^[a-z]+ "(.*)"$/.exec(query.find)?.[1] ?? query.find);
  let count = 0;
  let more = false;
  let scrolled = scrollY > 0;
  /** @type {WeakSet<Entry>} */
  const found = new WeakSet();
  const take = (/** @type {Entry} */ entry) => {
    if (needle && entry.role !== "iframe") {
      const inFoundRow = entry.parent?.role === "row" && found.has(entry.parent);
      const borrowedName = entry.element && entry.state && entry.role !== "row" && !nameOf(entry.element) ? (entry.parent?.head() ?? "") + hintState(entry.element) : "";
      if (!inFoundRow && !searchKey(borrowedName + entry.head() + (entry.element ? shownValue(entry.element) : "")).includes(needle)) return true;
      found.add(entry);
    }
    scrolled ||= Boolean(entry.parent?.element && dom.scrollTop(entry.parent?.element));
    more = count >= query.skip && !view.add(entry);
    count += more ? 0 : 1;
    return !more;
  };

  const root = query.ref ? resolveRef(query.ref) : dom.documentElement();
  const onTop = from === "viewport" ? overlays() : [];
  const options = { lean: !query.ref, fromViewport: from === "viewport", mayHold: needle ? (/** @type {Element} */ record) => mayHold(record, needle) : undefined };
  let skippedAbove = false;
  for (const start of root ? [...onTop, root] : []) {
    if (more) break;
    const walk = new Walk(take, { ...options, except: start === root ? onTop : [] }).run(editorBoxOf(start) ?? start);
    skippedAbove ||= walk.skippedAbove;
    for (const element of walk.unprobed) awaitingProbe.push(element);
  }
  if (query.ref && !more) detailsOf(root).every(take);
  return { lines: view.lines, used: view.used, count, more, skippedAbove, scrolled };
}

/** Dialogs and bars that float over the page, but come last in it. */
function overlays() {
  const dialogs = selectAll("dialog[open], [role=dialog], [role=alertdialog], [role=alert], [role=listbox], [role=menu]");
  const fixed = [...(dom.body() ? dom.children(dom.body()) : [])].slice(-20).filter((child) => styleOf(child).position === "fixed");
  const floating = [...new Set([...dialogs, ...fixed])].filter((one) => dom.checkVisibility(one) && isInViewport(dom.getBoundingClientRect(one)));
  return floating.filter((one) => !floating.some((other) => other !== one && dom.contains(other, one)));
}

/** What a control's own line cuts short. @param {Element} element @returns {Entry[]} */
function detailsOf(element) {
  if (element instanceof HTMLSelectElement) return optionLabels(element).map((label) => ({ head: () => `  option ${quoted(clip(label, 300))}` }));
  const value = shownValue(element);
  return value.length > 500 ? pieces(value).map((piece) => ({ head: () => `  value ${quoted(piece)}` })) : [];
}

/** @param {string} text */
function searchKey(text) {
  return text.replace(/[\s"|\\]+/g, "").toLowerCase();
}

/**
 * A quick test, without styles, of whether a row or item could show the needle.
 * @param {Element} record @param {string} needle
 */
function mayHold(record, needle) {
  if (searchKey(dom.textContent(record) ?? "").includes(needle)) return true;
  for (const inner of dom.querySelectorAll(record, "*")) {
    if (dom.localName(inner).includes("-") || shadowOf(inner) || /^i?frame$/.test(dom.localName(inner))) return true;
    const mayBeNamed = dom.hasAttributes(inner) && dom.matches(inner, "input, textarea, [alt], [title], [aria-label], [aria-labelledby]");
    if (mayBeNamed && searchKey(nameOf(inner) + shownValue(inner)).includes(needle)) return true;
  }
  return false;
}

/**
 * The refs of the controls with exactly this role and name, and of all frames.
 * @param {{role: string, name: string, anchor?: Anchor, where?: Parameters<typeof named>[2]}} wanted
 */
export function locate(wanted) {
  /** @type {{refs: string[], frames: string[], probe: boolean}} */
  const result = { refs: [], frames: [], probe: false };
  /** @type {Element[]} */
  const ofRole = [];
  const take = (/** @type {Entry} */ { element, role }) => {
    if (element && role === "iframe") result.frames.push(refOf(element));
    else if (element && role === wanted.role) ofRole.push(element);
    return true;
  };
  const needle = searchKey(wanted.name);
  const holds = (/** @type {Element} */ record) => Boolean(wanted.anchor ?? wanted.where) || mayHold(record, needle);
  const root = dom.documentElement();
  awaitingProbe.length = 0;
  for (const element of root ? new Walk(take, { mayHold: holds }).run(root).unprobed : []) awaitingProbe.push(element);
  result.refs = (wanted.anchor ? narrow([...new Set(ofRole)], wanted.name, wanted.anchor) : named([...new Set(ofRole)], wanted.name, wanted.where)).map(refOf);
  // Describing the only match here saves a call.
  return { ...result, probe: awaitingProbe.length > 0, only: result.refs.length === 1 ? inspect(result.refs[0], true) : null };
}

/** The first few names of the controls with this role. @param {string} wanted */
export function namesOf(wanted) {
  /** @type {Set<string>} */
  const names = new Set();
  const take = (/** @type {Entry} */ { element, role }) => {
    if (element && role === wanted) names.add(nameOf(element));
    return names.size < 12;
  };
  if (dom.documentElement()) new Walk(take, {}).run(dom.documentElement());
  return [...names];
}
