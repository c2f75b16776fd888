// The page as plain text and records, for Interlock's own checks.

import * as dom from "./dom.js";
import { refOf } from "./refs.js";
import { Refusal } from "./refusal.js";
import { quoted } from "./strings.js";
import { knownRoots, selectAll, styleOf } from "./tree.js";
import { MASK, heldValue, isCredential, isField, isMasked, markedSelectors, maskKnownSecrets } from "./values.js";
import { isConcealed } from "./visibility.js";

/** What an element shows, with its masks applied. @param {Element} element */
function shownText(element) {
  if (isMasked(element)) return MASK;
  let text = isField(element) ? heldValue(element) : element instanceof HTMLElement ? dom.innerText(element) : (dom.textContent(element) ?? "");
  for (const marked of markedSelectors.flatMap(selectAll)) {
    if (marked instanceof HTMLElement && dom.innerText(marked).trim()) text = text.replaceAll(dom.innerText(marked).trim(), MASK);
  }
  return maskKnownSecrets(text).trim();
}

/** Pages put a password box out of sight, for a browser's autofill to land in. @param {Element} field */
function isDecoy(field) {
  return isConcealed(field, styleOf(field), dom.getBoundingClientRect(field), { x: scrollX, y: scrollY });
}

/** @param {Element} row @param {Record<string, string> | null} fields */
function extractRow(row, fields) {
  /** @type {Record<string, string | null>} */
  const record = { text: shownText(row) };
  const headers = dom.closest(row, "table")?.rows[0];
  if (row instanceof HTMLTableRowElement && headers) {
    [...row.cells].forEach((cell, i) => headers.cells[i] && (record[shownText(headers.cells[i])] = shownText(cell)));
  }
  for (const [name, selector] of Object.entries(fields ?? {})) {
    const element = dom.querySelector(row, selector);
    record[name] = element && shownText(element);
  }
  return record;
}

/** @param {{rows: string, fields: Record<string, string> | null}} wanted */
export function readText({ rows, fields }) {
  const invalid = [rows, ...Object.values(fields ?? {})].find((selector) => selector && !CSS.supports(`selector(:is(${selector}))`));
  if (invalid) throw new Refusal("invalid_input", `the policy's ${quoted(invalid)} is not a CSS selector`);
  const isShown = (/** @type {Element} */ element) => dom.checkVisibility(element);
  const isHeader = (/** @type {Element} */ row) => row instanceof HTMLTableRowElement && !row.querySelector("td");
  const tops = [...knownRoots].flatMap((root) => (root === document ? (dom.body() ? [dom.body()] : []) : [...dom.children(root)]));
  return {
    text: tops.filter(isShown).map(shownText).join("\n"),
    asksCredential: selectAll("input").some((field) => isCredential(field) && isShown(field) && !isDecoy(field)),
    records: rows ? selectAll(rows).filter((row) => isShown(row) && !isHeader(row)).map((row) => extractRow(row, fields)) : [],
    frames: selectAll("iframe, frame").filter(isShown).map((frame) => refOf(frame)),
  };
}
