// The records that a page lists: rows of tables, items of lists, and cards.

import { perCall } from "./cache.js";
import * as dom from "./dom.js";
import { nameOf } from "./roles.js";
import { clip, tidy } from "./strings.js";
import { iconOf } from "./surroundings.js";
import { childrenOf, nearest, parentOf, styleOf } from "./tree.js";
import { MASK, heldValue, isField, isMasked, maskKnownSecrets } from "./values.js";
import { isRendered } from "./visibility.js";

const ROWS = "tr, [role=row], li, [role=listitem], article, [role=article]";
const CELLS = "td, th, [role=cell], [role=gridcell], [role=rowheader], [role=columnheader]";
const NOT_TEXT = "script, style, template, button, [role=button], [role=menu], [role=tooltip], input[type=hidden]";
const BANNER_CLASS = /(^|[\s_-])(alert|banner|flash|notice|notification|toast|snackbar|growl|success|msg|messagelist|messages|updated)s?($|[\s_-])/i;
const MAX_ELEMENTS = 300;

/** Whether an element announces something, and so is no record. @param {Element} element */
export function isBanner(element) {
  if (dom.matches(element, "[role=alert], [role=status], [aria-live=assertive], output")) return true;
  const isSmall = () => !dom.querySelector(element, "table, form, h1") && (dom.textContent(element) ?? "").length < 600;
  return BANNER_CLASS.test(`${dom.getAttribute(element, "class") ?? ""} ${dom.getAttribute(element, "id") ?? ""}`) && !dom.matches(element, `tr, ${CELLS}`) && isSmall();
}

/**
 * The paragraphs of an element, in order.
 * @param {Element} root @param {(element: Element) => boolean} skips @param {boolean} withFields Whether what its fields hold counts.
 */
export function blocksOf(root, skips, withFields) {
  const blocks = [""];
  const visit = (/** @type {Element} */ element) => {
    const style = styleOf(element);
    if (!isRendered(element, style) || dom.matches(element, NOT_TEXT) || skips(element) || blocks.length > 20_000) return;
    const isBlock = !/^(inline|contents)$/.test(style.display) || dom.matches(element, "br, text, label");
    if (isBlock) blocks.push("");
    if (isMasked(element)) blocks[blocks.length - 1] += MASK;
    else if (isField(element)) blocks[blocks.length - 1] += withFields ? heldValue(element) : "";
    else {
      for (const child of childrenOf(element)) {
        if (child instanceof Text && style.visibility === "visible") blocks[blocks.length - 1] += child.data;
        else if (child instanceof Element) visit(child);
      }
    }
    if (isBlock) blocks.push("");
  };
  visit(root);
  return blocks.map((block) => maskKnownSecrets(tidy(block))).filter(Boolean);
}

/** @param {Element} element */
const kindOf = (element) => dom.localName(element) + "." + (dom.getAttribute(element, "class") ?? "").trim().split(/\s+/)[0].replace(/\d+/g, "");

/** Whether an element is one of several alike, as a card is. @param {Element} element */
function isCard(element) {
  if (dom.localName(element) !== "div" || dom.querySelector(element, "input:not([type=hidden], [type=checkbox], [type=submit]), select, textarea, table, h1")) return false;
  const alike = [dom.previousElementSibling(element), dom.nextElementSibling(element)].some((sibling) => sibling && kindOf(sibling) === kindOf(element) && dom.children(sibling).length === dom.children(element).length);
  return alike && (dom.hasAttribute(element, "class") || dom.querySelector(element, "a, button") !== null);
}

/** @param {Element} element */
export function isRow(element) {
  if (!dom.matches(element, ROWS) && !isCard(element)) return false;
  return !dom.closest(element, "thead, nav, [role=navigation], [role=menu], [role=menubar], [role=tablist], [role=toolbar]") && dom.querySelectorAll(element, "*").length < MAX_ELEMENTS;
}

/** @param {Element} row */
function cellsOf(row) {
  return dom.matches(row, "tr, [role=row]") ? [...dom.children(row)].filter((cell) => dom.matches(cell, CELLS)) : [];
}

/** What a cell says or, with no words, what its picture does. @param {Element} cell */
function cellText(cell) {
  const picture = () => [...dom.querySelectorAll(cell, "img")].find((image) => image.alt && !dom.closest(image, "a, button"));
  const isAside = (/** @type {Element} */ part) => styleOf(part).position === "absolute" || dom.getBoundingClientRect(part).right < -1000;
  return clip(blocksOf(cell, (part) => part !== cell && isAside(part), true).join(" ") || (picture()?.alt ?? ""), 500);
}

/** A table's column headings, one for each cell that a heading spans. */
const headsOf = perCall((/** @type {Element} */ table) => {
  const row = dom.querySelector(table, "tr, [role=row]");
  const cells = row ? cellsOf(row) : [];
  if (!row || cells.length < 2 || !(dom.closest(row, "thead") || cells.every((cell) => dom.matches(cell, "th, [role=columnheader]")))) return undefined;
  return cells.flatMap((cell) => Array(cell instanceof HTMLTableCellElement ? Math.min(cell.colSpan, 50) : 1).fill(cellText(cell)));
});

/** Names a list in a way that holds from one load to the next. */
const listOf = perCall((/** @type {Element} */ parent) => {
  const path = [];
  for (let box = /** @type {Element | null} */ (parent); box && path.length < 3; box = parentOf(box)) path.push(box === parent ? kindOf(box) : dom.localName(box));
  return path.join(" ");
});

/** @param {Element} row */
export function describeRow(row) {
  const cells = cellsOf(row);
  const table = cells.length ? dom.closest(row, "table, [role=table], [role=grid], [role=treegrid]") : null;
  const heads = table ? headsOf(table) : undefined;
  const ids = [...dom.querySelectorAll(row, "input[type=checkbox][value], input[type=hidden][name$=id i]")].slice(0, 3).map((input) => dom.getAttribute(input, "value"));
  return {
    cells: cells.length ? cells.map(cellText) : blocksOf(row, () => false, true).slice(0, 40).map((block) => clip(block, 500)),
    heads,
    links: [...dom.querySelectorAll(row, "a")].filter((link) => /^https?:/.test(link.href) && !/^#?$/.test(link.getAttribute("href") ?? "")).slice(0, 12).map(describeLink),
    ids: [dom.getAttribute(row, "data-id"), ...ids].filter(Boolean).join(" "),
    list: heads ? heads.join("|") : listOf(parentOf(row) ?? row),
  };
}

/** @param {HTMLAnchorElement} link */
function describeLink(link) {
  const text = nameOf(link);
  return { text, url: link.href, icon: /\p{L}/u.test(text) ? "" : iconOf(link), guarded: link.matches("[onclick*=confirm i], [data-confirm], [data-method], [data-turbo-method], [data-post], [download]") };
}

/** The record that a control is in: the nearest row that says more than the control itself does. @param {Element} control */
export function rowAround(control) {
  const own = nameOf(control);
  const row = nearest(parentOf(control), (box) => {
    if (dom.matches(box, "body, dialog, [role=dialog], [role=alertdialog], [role=menu]")) return true;
    if (!isRow(box) || (!dom.matches(box, "tr, [role=row]") && dom.querySelector(box, "textarea, select"))) return false;
    const { cells, links } = describeRow(box);
    return cells.some((cell) => cell && cell !== own && (links.length < 2 || !links.some((link) => link.text === cell) || dom.matches(box, "tr, [role=row]")));
  });
  return row && isRow(row) ? describeRow(row) : undefined;
}

const textFieldsIn = perCall((/** @type {Element} */ row) => dom.querySelectorAll(row, "textarea, input:is(:not([type]), [type=text], [type=number])").length);

/** The row and the column's heading of a control, in a table that has a record to edit in each row. @param {Element} control */
export function gridCell(control) {
  const cell = dom.closest(control, "td");
  const row = cell && dom.closest(cell, "tr");
  const table = row && dom.closest(row, "table");
  const heads = table && textFieldsIn(row) > 1 ? headsOf(table) : undefined;
  return cell && row && heads?.length === row.cells.length ? { row: `${heads.join("|")} ${row.rowIndex}`, head: heads[cell.cellIndex] } : undefined;
}
