// Reads a table, grid or list whole, a window at a time, and finds it again on its next page.

import * as dom from "./dom.js";
import { elementOf, refOf, resolveRef } from "./refs.js";
import { Refusal } from "./refusal.js";
import { isDisabled, nameOf, roleOf } from "./roles.js";
import { tidy } from "./strings.js";
import { nearest, parentOf, selectAll, styleOf } from "./tree.js";
import { LISTS, Walk } from "./walk.js";
/** @import { Entry } from "./walk.js" */

/**
 * @typedef {object} Row
 * @property {Element} element
 * @property {string[]} cells
 * @property {string} key Its cells, and its number if the page gives one.
 * @property {number} top From the top of the document, as if nothing were scrolled.
 *
 * @typedef {object} Place What finds an element again: its ref or else, among those of its kind, its position.
 * @property {string} ref
 * @property {string} kind
 * @property {number} index
 * @property {number} count
 */

const TABLES = "table, [role=table], [role=grid], [role=treegrid]";
const COLLECTIONS = `${TABLES}, ${LISTS}, [role=listbox]`;
const ITEMS = "li, [role=listitem], [role=option]";

/** One call reads no more, or a long table would look like a page that hangs. */
const WINDOW = 2000;

/** The extraction under way. @type {{table: Element, last: Row | null} | null} */
let reading = null;

/** A ref may name the box that scrolls a table. @param {Element} element */
function tableIn(element) {
  const table = dom.matches(element, COLLECTIONS) ? element : (dom.querySelector(element, TABLES) ?? dom.querySelector(element, COLLECTIONS));
  if (!table) throw new Refusal("not_actionable", "that is not a table, a grid or a list, and has none in it");
  return table;
}

/** @param {Element} element */
function topOf(element) {
  let top = dom.getBoundingClientRect(element).top;
  for (let above = parentOf(element); above; above = parentOf(above)) top += dom.scrollTop(above);
  return top;
}

/** The box that scrolls a row, or null if the page does. @param {Element} row */
function scrollerOf(row) {
  const isBox = (/** @type {Element} */ box) => box !== dom.scrollingElement() && box !== dom.documentElement();
  return nearest(parentOf(row), (box) => isBox(box) && styleOf(box).overflowY !== "visible" && dom.scrollHeight(box) > dom.clientHeight(box) + 8);
}

/** @param {Element | null} scroller @param {number} by */
function scrollBy(scroller, by) {
  const box = scroller ?? dom.scrollingElement();
  if (box) dom.scrollDown(box, by);
}

/** The rows that are rendered now, as a view would show them. @param {Element} table @param {number} from No row above it is needed. */
function rowsOf(table, from) {
  const hasSpans = dom.querySelector(table, "[rowspan]:not([rowspan='1'])") !== null; // then a row depends on those above it
  const isList = !dom.matches(table, TABLES);
  /** @type {Entry[]} */
  const entries = [];
  const take = (/** @type {Entry} */ entry) => {
    if (entry.record) entries.push(entry);
    return hasSpans || entries.length < WINDOW;
  };
  const isRecord = (/** @type {Element} */ element) => (isList ? dom.matches(element, ITEMS) : roleOf(element) === "row");
  const except = [...dom.querySelectorAll(table, ":scope > tfoot")];
  const mayHold = (/** @type {Element} */ element) => !isRecord(element) || topOf(element) >= from;
  new Walk(take, { isRecord, except, mayHold: hasSpans ? undefined : mayHold }).run(table);

  /** @type {{header: string[][], rows: Row[]}} */
  const found = { header: [], rows: [] };
  /** @type {Map<string, Row>} */
  const numbered = new Map();
  /** @type {{text: string, rows: number}[]} */
  const spans = [];
  for (const { element, parts, texts } of entries.flatMap((entry) => entry.record ?? [])) {
    const cells = laidOut(parts, texts, spans);
    const number = dom.getAttribute(element, "aria-rowindex") ?? dom.getAttribute(element, "aria-posinset") ?? "";
    const mayHead = !isList && !found.rows.length && (!found.header.length || dom.hasAttribute(element, "role"));
    const isHeader = mayHead && parts.every((part, i) => roleOf(part) === "columnheader" || !texts[i]);
    const begun = isList ? undefined : numbered.get(number);
    if (!texts.some(Boolean)) continue; // a spacer, or a row that has yet to load
    if (begun) {
      begun.cells.push(...cells); // pinned columns are a row of their own
      continue;
    }
    const row = { element, cells, key: JSON.stringify([number, cells]), top: topOf(element) };
    if (number) numbered.set(number, row);
    if (isHeader || dom.matches(element, "thead > tr")) found.header.push(cells);
    else found.rows.push(row);
  }
  // A grid that reuses its rows keeps them in any order.
  const isPlaced = (/** @type {Row} */ { element }) => styleOf(element).position === "absolute" || styleOf(element).transform !== "none";
  if (found.rows.some(isPlaced)) found.rows.sort((a, b) => a.top - b.top);
  return found;
}

/**
 * Puts each cell in its column. One that spans rows is repeated in each.
 * @param {Element[]} parts @param {string[]} texts @param {{text: string, rows: number}[]} spans What earlier rows still cover, by column.
 */
function laidOut(parts, texts, spans) {
  /** @type {string[]} */
  const cells = [];
  const carry = () => {
    for (let span; (span = spans[cells.length])?.rows > 0; span.rows--) cells.push(span.text);
  };
  parts.forEach((part, i) => {
    carry();
    const [columns, rows] = part instanceof HTMLTableCellElement ? [part.colSpan, part.rowSpan] : [1, 1];
    for (let n = 0; n < columns; n++) {
      spans[cells.length] = { text: n ? "" : texts[i], rows: rows - 1 };
      cells.push(n ? "" : texts[i]);
    }
  });
  carry();
  return cells;
}

/** Whether the page has left room for rows that it has not drawn. @param {Element} table @param {Row[]} rows */
function roomAround(table, rows) {
  const [first, last] = [rows[0], rows[rows.length - 1]];
  const scroller = scrollerOf(last.element);
  const length = (/** @type {Element} */ element) => tidy(dom.textContent(element)).length;
  const own = scroller && (dom.contains(table, scroller) || length(scroller) === length(table)) ? scroller : null;
  const top = topOf(own ?? table);
  const bottom = top + (own ? dom.scrollHeight(own) : dom.getBoundingClientRect(table).height);
  const height = dom.getBoundingClientRect(last.element).height;
  const slack = Math.max(3 * height, own ? 200 : innerHeight);
  return { above: first.top - top > slack, below: bottom - last.top - height > slack };
}

/** @param {Element} table */
function isBusy(table) {
  return dom.closest(table, "[aria-busy=true]") !== null || dom.querySelector(table, "[aria-busy=true]") !== null;
}

/** Scrolls to the first row. @param {string} ref */
export function beginTable(ref) {
  const table = tableIn(resolveRef(ref));
  reading = { table, last: null };
  const rows = dom.querySelectorAll(table, dom.matches(table, TABLES) ? "tr, [role=row]" : ITEMS);
  const scroller = scrollerOf(rows[rows.length - 1] ?? table);
  scrollBy(scroller, -1e9);
  if (scroller) scrollBy(scrollerOf(scroller), dom.getBoundingClientRect(scroller).top);
}

/**
 * Where the row that was read last is now. Rows may be alike, so its place counts before its text.
 * @param {Row[]} rows @param {Row} last
 */
function indexOf(rows, last) {
  const inPlace = rows.filter((row) => Math.abs(row.top - last.top) < 2);
  const alike = rows.filter((row) => row.key === last.key);
  const same = inPlace.find((row) => row.element === last.element);
  const found = same ?? inPlace.findLast((row) => row.key === last.key) ?? (alike.length === 1 ? alike[0] : undefined);
  const loaded = last.cells.filter(Boolean).length === 1 && inPlace.length === 1 ? inPlace[0] : undefined; // in place of "Loading…"
  const row = found ?? loaded;
  return row ? rows.indexOf(row) : -1;
}

/** Returns the rows from the one that was read last on, and scrolls so that the next call still has the last of these. */
export function readTable() {
  if (!reading || !dom.isConnected(reading.table)) return { lost: true };
  const { table, last } = reading;
  if (isBusy(table)) return { more: true };
  const inPlace = last && dom.isConnected(last.element) && Math.abs(topOf(last.element) - last.top) < 2;
  const { header, rows } = rowsOf(table, inPlace ? last.top - 2 : -Infinity);
  if (!rows.length) return { header, lost: last !== null };
  const room = roomAround(table, rows);
  if (!last && room.above) return { more: true };
  const from = last ? indexOf(rows, last) : 0;
  if (from < 0) return { lost: true };

  const newest = (reading.last = rows[rows.length - 1]);
  const scroller = scrollerOf(newest.element);
  const [edge, height] = scroller ? [dom.getBoundingClientRect(scroller).top, dom.clientHeight(scroller)] : [0, innerHeight];
  scrollBy(scroller, dom.getBoundingClientRect(newest.element).top - edge - height / 4);
  const declared = (/** @type {string} */ name) => Math.trunc(Math.min(Number(dom.getAttribute(table, name)) || 0, 1e9));
  return { header, rows: rows.slice(from).map((row) => row.cells), more: room.below, rowCount: declared("aria-rowcount"), columnCount: declared("aria-colcount") };
}

/** @param {Element} table */
function kindOfTable(table) {
  const heading = dom.querySelector(table, "th, [role=columnheader]");
  const words = heading ? dom.textContent(heading)?.replace(/\P{L}/gu, "") : dom.getAttribute(table, "class");
  return [dom.localName(table), roleOf(table), words].join(" ");
}

/** @param {Element} control */
function kindOfControl(control) {
  return [roleOf(control) || dom.localName(control), nameOf(control)].join(" ");
}

/** @param {string} kind */
function tablesOf(kind) {
  return selectAll(COLLECTIONS).filter((table) => kindOfTable(table) === kind && dom.checkVisibility(table));
}

/** @param {string} kind */
function controlsOf(kind) {
  const role = kind.slice(0, kind.indexOf(" "));
  return selectAll("*").filter((one) => (roleOf(one) || dom.localName(one)) === role && kindOfControl(one) === kind && dom.checkVisibility(one));
}

/** @param {string} ref @param {boolean} isTable @returns {Place} */
export function placeOf(ref, isTable) {
  const element = isTable ? tableIn(resolveRef(ref)) : resolveRef(ref);
  const kind = isTable ? kindOfTable(element) : kindOfControl(element);
  const alike = isTable ? tablesOf(kind) : controlsOf(kind);
  return { ref: refOf(element), kind, index: alike.indexOf(element), count: alike.length };
}

/** It never chooses among a different number of elements than there were. @param {Place} place @param {Element[]} alike */
function choose(place, alike) {
  return alike.find((one) => one === elementOf(place.ref)) ?? (alike.length === place.count ? alike[place.index] : undefined);
}

/** The table as it is now, and a digest of its text. @param {Place} place */
export function findTable(place) {
  const table = choose(place, tablesOf(place.kind));
  if (!table || isBusy(table)) return {};
  const rows = [...dom.querySelectorAll(table, "tr:has(> td)")];
  const isNote = rows.length === 1 && dom.children(rows[0]).length === 1 && dom.querySelectorAll(table, "th").length > 1;
  let digest = 0;
  for (const character of dom.textContent(table) ?? "") digest = (Math.imul(digest, 31) + (character.codePointAt(0) ?? 0)) | 0;
  const isEmpty = isNote || !dom.querySelector(table, `td, [role=cell], [role=gridcell], ${ITEMS}`); // as it is while it loads
  return { ref: refOf(table), digest: String(digest), empty: isEmpty };
}

/** The control that leads to the next page. On the last there is none, or it is disabled. @param {Place} place */
export function findNext(place) {
  const isOff = (/** @type {Element} */ control) => isDisabled(control) || dom.closest(control, ".disabled") !== null;
  const alike = controlsOf(place.kind);
  const next = choose(place, alike);
  if (next ? isOff(next) : alike.every(isOff)) return { end: true };
  return { ref: next ? refOf(next) : "" };
}
