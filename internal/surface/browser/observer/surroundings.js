// What stands around a control, by which Interlock guesses whether using it writes.

import * as dom from "./dom.js";
import { SIGNS } from "./patterns.js";
import { nameOf } from "./roles.js";
import { blocksOf, describeRow, isRow, rowAround } from "./rows.js";
import { keptByPage } from "./storage.js";
import { clip, tidy } from "./strings.js";
import { enclosing, nearest, parentOf, selectAll, styleOf } from "./tree.js";
import { isField } from "./values.js";

const DIALOGS = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true], [popover]";
const DIALOG_CLASS = new RegExp(SIGNS.dialogClass, "i");
/** More text than this is a page, and not a question. */
const PROMPT_LIMIT = 400;

/** @param {Element} element */
export function surroundingsOf(element) {
  const story = { ...keptByPage(), row: rowAround(element), heading: headingOf(element) };
  if (!isField(element)) return { icon: iconOf(element), ...promptOf(element), selected: selectedRows(), ...story };
  const button = [...((element.form && dom.querySelectorAll(element.form, "button, input[type=submit], input[type=image]")) ?? [])].find((candidate) => dom.matches(candidate, ":default"));
  return { button: button ? nameOf(button) : "", ...story };
}

/** What the markup calls a control's picture. @param {Element} element */
export function iconOf(element) {
  const parts = [element, ...dom.querySelectorAll(element, "*")].slice(0, 12);
  const names = parts.flatMap((part) => [
    ...["class", "id", "title", "alt", "name", "icon", "data-icon", "data-testid", "data-action", "data-tooltip", "data-original-title"].map((name) => dom.getAttribute(part, name)),
    ...[dom.getAttribute(part, "src"), dom.localName(part) === "use" ? (dom.getAttribute(part, "href") ?? dom.getAttribute(part, "xlink:href")) : "", styleOf(part).backgroundImage].map(fileName),
  ]);
  return clip(tidy(names.filter(Boolean).join(" ")), 500);
}

/** @param {string | null} address */
function fileName(address) {
  return !address || address === "none" || address.includes("data:") ? "" : address.split("?")[0].split("/").at(-1);
}

/** The words of the dialog that a control is in, or else the nearest that ask something. @param {Element} element */
function promptOf(element) {
  let prompt = "";
  let inDialog = false;
  let asker = element;
  for (let box = parentOf(element); box instanceof HTMLElement; box = parentOf(box)) {
    if (dom.querySelectorAll(box, "*").length > PROMPT_LIMIT) break;
    const text = tidy(dom.innerText(box));
    if (text.length > PROMPT_LIMIT) break;
    if (!/[?？؟]/.test(prompt)) [prompt, asker] = [text, box];
    inDialog = dom.matches(box, DIALOGS) || (box !== dom.body() && DIALOG_CLASS.test(dom.getAttribute(box, "class") ?? ""));
    if (dom.matches(box, DIALOGS) || (inDialog && /[?？؟]/.test(prompt))) break;
  }
  return { prompt, inDialog, question: inDialog || /[?？؟]/.test(prompt) ? blocksOf(asker, (part) => dom.matches(part, "a, input"), false).join(" ") : "" };
}

/** The title of the dialog or the page that a control is on. A lesser heading may be of anything, such as a sidebar. @param {Element} element */
function headingOf(element) {
  const dialog = enclosing(element, DIALOGS);
  const scope = dialog ?? enclosing(element, "main, [role=main]") ?? dom.documentElement();
  const isOwn = (/** @type {Element} */ heading) => dom.checkVisibility(heading) && !dom.closest(heading, "nav, aside, [role=banner], body > header, #header");
  const shown = [...dom.querySelectorAll(scope, "h1, h2, h3, h4, [role=heading]")].slice(0, 30).filter(isOwn);
  const title = tidy(dom.title());
  const titleNamesOne = shown.some((heading) => nameOf(heading).length > 3 && title.includes(nameOf(heading)));
  const heading = shown.find((candidate) => dialog || (!titleNamesOne && dom.matches(candidate, "h1, main h2, [role=main] h2")));
  return clip(heading ? nameOf(heading) : title, 150);
}

/** The rows that the page marks as chosen. */
function selectedRows() {
  const marked = selectAll(":is(tr, [role=row], [role=listitem])[aria-selected=true], :is(td, th, [role=gridcell]):first-child input[type=checkbox]:checked").slice(0, 200);
  return [...new Set(marked.map((element) => nearest(element, isRow)))].flatMap((row) => (row && dom.checkVisibility(row) && !dom.querySelector(row, "label") ? [describeRow(row)] : []));
}
