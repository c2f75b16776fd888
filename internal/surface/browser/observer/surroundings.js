// What stands around a control, by which Interlock guesses whether using it writes.

import * as dom from "./dom.js";
import { SIGNS } from "./patterns.js";
import { nameOf } from "./roles.js";
import { clip, tidy } from "./strings.js";
import { parentOf, styleOf } from "./tree.js";
import { isField } from "./values.js";

const DIALOGS = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true], [popover]";
const DIALOG_CLASS = new RegExp(SIGNS.dialogClass, "i");
/** More text than this is a page, and not a question. */
const PROMPT_LIMIT = 400;

/** @param {Element} element */
export function surroundingsOf(element) {
  const stored = newlyStored();
  if (!isField(element)) return { icon: iconOf(element), ...promptOf(element), stored };
  const button = [...((element.form && dom.querySelectorAll(element.form, "button, input[type=submit], input[type=image]")) ?? [])].find((candidate) => dom.matches(candidate, ":default"));
  return { button: button ? nameOf(button) : "", stored };
}

/** What the markup calls a control's picture. @param {Element} element */
function iconOf(element) {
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
  for (let box = parentOf(element); box instanceof HTMLElement; box = parentOf(box)) {
    if (dom.querySelectorAll(box, "*").length > PROMPT_LIMIT) break;
    const text = tidy(dom.innerText(box));
    if (text.length > PROMPT_LIMIT) break;
    if (!/[?？؟]/.test(prompt)) prompt = text;
    inDialog = dom.matches(box, DIALOGS) || (box !== dom.body() && DIALOG_CLASS.test(dom.getAttribute(box, "class") ?? ""));
    if (dom.matches(box, DIALOGS) || (inDialog && /[?？؟]/.test(prompt))) break;
  }
  return { prompt, inDialog };
}

/** The last value that was reported under each name. @type {Map<string, string>} */
const reportedStored = new Map();

/** What the page keeps in its storage and its meta tags, and has not been reported. */
export function newlyStored() {
  const kept = [...dom.querySelectorAll(document, "meta[name*=token i], meta[name*=csrf i]")].map((meta) => [dom.getAttribute(meta, "name") ?? "", dom.getAttribute(meta, "content") ?? ""]);
  try {
    for (const storage of [localStorage, sessionStorage]) {
      for (let i = 0; i < Math.min(storage.length, 200); i++) {
        const name = storage.key(i) ?? "";
        kept.push([name, storage.getItem(name) ?? ""]);
      }
    }
  } catch {
    // A sandboxed frame has no storage.
  }
  const fresh = kept.filter(([name, value]) => value.length < 20_000 && reportedStored.get(name) !== value);
  for (const [name, value] of fresh) reportedStored.set(name, value);
  return fresh.map(([name, value]) => ({ name, value }));
}
