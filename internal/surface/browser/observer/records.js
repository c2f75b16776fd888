// All that a page shows of its records, for checking a write by reading the page again.

import { allControls, describeControl } from "./controls.js";
import * as dom from "./dom.js";
import { watchRoot } from "./quiet.js";
import { refOf } from "./refs.js";
import { blocksOf, describeRow, isBanner, isRow } from "./rows.js";
import { childrenOf, selectAll, shadowOf, styleOf } from "./tree.js";
import { MASK } from "./values.js";
import { isRendered } from "./visibility.js";

const MAX_ROWS = 3000;
const PAGE_LINK = /[?&;/]((page|paged|pg|p)[=/](?!1\b)|(offset|start|pos|skip|cursor|after)[=/](?!0\b))[^&]/i;

function allRows() {
  /** @type {object[]} */
  const rows = [];
  const visit = (/** @type {Element} */ element, /** @type {number} */ depth) => {
    if (!isRendered(element, styleOf(element)) || isBanner(element) || rows.length > MAX_ROWS) return;
    const root = shadowOf(element);
    if (root) watchRoot(root);
    const row = isRow(element) ? describeRow(element) : undefined;
    const counts = row !== undefined && row.cells.some(Boolean) && !(row.heads && row.cells.every((cell) => row.heads?.includes(cell)));
    if (counts) rows.push({ ...row, depth });
    for (const child of childrenOf(element)) if (child instanceof Element) visit(child, depth + Number(counts));
  };
  visit(dom.documentElement(), 0);
  return rows;
}

function isPaged() {
  const isNext = (/** @type {Element} */ link) => link instanceof HTMLAnchorElement && PAGE_LINK.test(link.search + link.pathname) && link.text.trim().length < 30 && !dom.closest(link, "tr");
  return selectAll("a[href]").some(isNext) || selectAll("[rel=next], :is(a, button)[aria-label*=next i]").some((control) => !dom.matches(control, ":disabled, [aria-disabled=true]"));
}

export function readRecords() {
  const rows = allRows();
  const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  const controls = allControls().slice(0, 2000).map((control) => describeControl(control, true));
  return {
    landed: location.origin + location.pathname + location.search,
    status: navigation?.responseStatus,
    controls: controls.map((control) => (control.private ? { ...control, text: MASK, value: MASK, showing: null, initial: "" } : control)),
    rows,
    blocks: blocksOf(dom.documentElement(), isBanner, false),
    paged: rows.length > MAX_ROWS || isPaged(),
    frames: selectAll("iframe, frame").filter((frame) => dom.checkVisibility(frame)).map((frame) => refOf(frame)),
  };
}
