// Turns the rendered tree into entries, in reading order. An entry's text is
// made only if it is shown, so that skipping thousands of them is cheap.

import { editorBoxOf, fieldDrawnIn } from "./code.js";
import * as dom from "./dom.js";
import { iconIn } from "./hints.js";
import { isWrapper, replacesText } from "./lean.js";
import { isWorkedUnseen, useOf } from "./offers.js";
import { probed } from "./probe.js";
import { watchRoot } from "./quiet.js";
import { CONTROL_ROLES, givenName, isChecked, isClosedMenu, isEditingHost, nameOf, roleOf } from "./roles.js";
import { groupState, stateOf } from "./state.js";
import { clip, quoted, setOf, tidy, withoutGlyphs } from "./strings.js";
import { childrenOf, parentOf, shadowOf, styleOf } from "./tree.js";
import { MASK, heldValue, isField, isMasked, markedSelectors, maskKnownSecrets, shownValue } from "./values.js";
import { escapes, isConcealed, isIllegible, isRendered, isUnseen, onlyClips } from "./visibility.js";
/** @import { Point } from "./target.js" */

/**
 * @typedef {object} Entry
 * @property {() => string} head The line, up to its ref.
 * @property {() => string} [state] What follows the ref.
 * @property {Element} [element] Set if the entry has a ref.
 * @property {string} [role]
 * @property {Entry} [parent] What it is indented under.
 * @property {Entry} [header] For a table, its header row.
 * @property {{element: Element, parts: Element[], texts: string[]}} [record] A row or an item that `isRecord` asked for, with its cells in full.
 *
 * @typedef {object} Context
 * @property {Entry} [parent]
 * @property {Point} scrolled
 * @property {boolean} concealed
 * @property {Element} [clipper] Set if it is concealed only by this box, which has no room for what is in it.
 * @property {boolean} named The text here is already some control's name.
 */

const GROUP_ROLES = setOf("dialog alertdialog navigation table grid treegrid menu listbox tablist tree alert status group radiogroup");
const CELL_ROLES = setOf("cell gridcell columnheader rowheader");
const TABLE_ROLES = setOf("table grid treegrid");
export const LISTS = "ul:not([role]), ol:not([role]), [role=list]";
const LINE_LIMIT = 1500;

/** Short lists and menus are everywhere, and would only lengthen a view. @param {Element} element */
function isListOfRecords(element) {
  return dom.matches(element, LISTS) && dom.children(element).length >= 5 && !dom.closest(element, "nav, header, footer, li, [role=navigation], [role=menu]");
}

/** @param {string} text */
export function pieces(text) {
  if (text.length <= LINE_LIMIT) return [text];
  return text.match(new RegExp(`[^]{1,${LINE_LIMIT}}(?:\\s|$)|[^]{1,${LINE_LIMIT}}`, "gu")) ?? [];
}

export class Walk {
  /** Elements met for the first time. @type {Element[]} */
  unprobed = [];
  stopped = false;
  skippedAbove = false;
  #text = "";
  /** Inside a row: the entries to show under it. @type {Entry[] | null} */
  #underRow = null;

  /**
   * @param {(entry: Entry) => boolean} take Returns false to stop.
   * @param {{fromViewport?: boolean, mayHold?: (record: Element) => boolean, except?: Element[], isRecord?: (element: Element) => boolean, lean?: boolean}} options
   * With `lean`, what only wraps or repeats another control is left out.
   */
  constructor(take, options) {
    this.take = take;
    this.options = options;
  }

  /** @param {Element} root */
  run(root) {
    const scrolled = { x: scrollX, y: scrollY };
    for (let above = parentOf(root); above; above = parentOf(above)) Object.assign(scrolled, scrolledBy(above, scrolled));
    const context = { scrolled, concealed: false, named: false };
    this.#element(root, context);
    this.#flush(context);
    return this;
  }

  /** @param {Entry} entry */
  #emit(entry) {
    if (this.#underRow) this.#underRow.push(entry);
    else if (!this.stopped) this.stopped = !this.take(entry);
  }

  /** @param {Context} context */
  #flush(context) {
    if (this.#underRow) return void (this.#text += " ");
    const text = maskKnownSecrets(this.#text).replace(/ +/g, " ").trim();
    this.#text = "";
    if (!/[^\s\u200b|·•,]/.test(text)) return;
    for (const piece of pieces(text)) this.#emit({ head: () => `text ${quoted(piece.trim())}`, parent: context.parent });
  }

  /** @param {Element} element @param {Context} context */
  #element(element, context) {
    if (this.options.except?.includes(element)) return;
    const role = roleOf(element);
    const tag = dom.localName(element);
    const isHeader = tag === "thead" || (role === "row" && !dom.previousElementSibling(element));
    if (this.options.mayHold && !isHeader && (role === "row" || tag === "li") && !this.options.mayHold(element)) return;
    const box = dom.getBoundingClientRect(element);
    if (this.options.fromViewport && box.bottom < 0 && box.height > 0 && !this.#underRow && !(isHeader && dom.querySelector(element, "th"))) {
      // The page's own boxes may be shorter than what overflows them.
      if (dom.scrollHeight(element) <= box.height + 1) return void (this.skippedAbove = true);
    }
    const style = styleOf(element);
    if (!isRendered(element, style) || dom.hasAttribute(element, "inert")) return;
    if (!probed.has(element)) this.unprobed.push(element);
    const shadow = shadowOf(element);
    if (shadow) watchRoot(shadow);

    const isBlock = tag === "br" || !/^(inline|contents)/.test(style.display);
    let inner = context.clipper && escapes(element, style, context.clipper) ? { ...context, concealed: false, clipper: undefined } : context;
    if ((!inner.concealed || inner.clipper) && isConcealed(element, style, box, context.scrolled)) {
      inner = { ...inner, concealed: true, clipper: onlyClips(style, box) ? element : undefined };
    }
    if (box.height > 40 && style.overflow !== "visible") inner = { ...inner, scrolled: scrolledBy(element, context.scrolled) };
    if (isBlock) this.#flush(context);
    if (inner.concealed || style.visibility !== "visible") this.#concealed(element, role, style, inner);
    else this.#visible(element, role, style, inner);
    if (isBlock) this.#flush(context);
  }

  /**
   * Pages draw their own checkboxes and file buttons over invisible real ones.
   * @param {Element} element @param {string} role @param {CSSStyleDeclaration} style @param {Context} context
   */
  #concealed(element, role, style, context) {
    if (isWorkedUnseen(element) && style.visibility === "visible") {
      this.#control(element, role, context);
    } else {
      this.#children(element, style, context);
    }
  }

  /** @param {Element} element @param {string} role @param {CSSStyleDeclaration} style @param {Context} context */
  #visible(element, role, style, context) {
    const isGroup = GROUP_ROLES.has(role) && !(element instanceof HTMLSelectElement) && !isClosedMenu(element);
    const editor = !CELL_ROLES.has(role) && dom.firstElementChild(element) && style.position !== "static" && style.overflowY !== "visible" && fieldDrawnIn(element);
    if (this.options.isRecord) {
      this.#extracted(element, role, style, context);
    } else if (editor) {
      this.#control(editor, "textbox", context);
    } else if ((CONTROL_ROLES.has(role) && !isGroup) || role === "iframe" || role === "canvas") {
      this.#control(element, role, context);
    } else if (role === "row" && !this.#underRow && !dom.querySelector(element, "table, iframe, h1, h2")) {
      this.#row(element, style, context);
    } else if (!isGroup && useOf(element, style) && !(this.options.lean && isWrapper(element, context.parent?.element))) {
      this.#control(element, role || "generic", context);
    } else if (role === "heading" && !this.#underRow) {
      this.#heading(element, style, context);
    } else if (role === "image" || role === "progressbar" || role === "meter") {
      const head = () => [role, quoted(nameOf(element)), heldValue(element)].join(" ").trim();
      if (!context.named && (nameOf(element) || heldValue(element))) this.#leaf(element, { head }, context);
    } else if (!this.#underRow && (isGroup || scrolls(element, style) || scrollsSideways(element, style))) {
      this.#group(element, isGroup ? role : "region", style, context);
    } else if (!this.#underRow && !context.named && isListOfRecords(element)) {
      this.#group(element, "list", style, context);
    } else {
      const namesControl = element instanceof HTMLLabelElement && !this.#underRow && element.control && showsItsLabel(element.control);
      this.#children(element, style, namesControl ? { ...context, named: true } : context);
    }
  }

  /** @param {Element} element @param {CSSStyleDeclaration} style @param {Context} context */
  #children(element, style, context) {
    let readable = context.concealed || context.named ? false : undefined;
    for (const child of childrenOf(element)) {
      if (this.stopped) return;
      if (child instanceof Element) {
        this.#element(child, context);
      } else if (child instanceof Text && !child.data.trim()) {
        this.#text += style.whiteSpace.startsWith("pre") ? child.data : " ";
      } else if (child instanceof Text && (readable ??= !isIllegible(element, style))) {
        if (markedSelectors.length && isMasked(element)) this.#text += MASK;
        else this.#text += withoutGlyphs(style.whiteSpace.startsWith("pre") ? child.data : child.data.replace(/\s+/g, " "));
      }
    }
  }

  /** @param {Element} element @param {Entry} entry @param {Context} context */
  #leaf(element, entry, context) {
    this.#flush(context);
    if (this.#underRow && !context.named && !isReadInRow(element)) this.#text += isField(element) ? clip(shownValue(element), 40) : nameOf(element);
    this.#emit(Object.assign(entry, { parent: context.parent }));
  }

  /** @param {Element} element @param {string} role @param {Context} context */
  #control(element, role, context) {
    const head = () => `${role} ${quoted(nameOf(element))}`;
    /** @type {Entry} */
    const entry = { head, state: () => stateOf(element, role), element, role };
    this.#leaf(element, entry, context);
    if (isField(element) || isEditingHost(element) || role === "iframe" || role === "canvas" || editorBoxOf(element)) return;
    const isRead = this.#underRow !== null && isReadInRow(element);
    if (dom.firstElementChild(element) === null && !isRead && !shadowOf(element) && !dom.hasAttribute(element, "aria-label") && role !== "generic") return;
    // A name that was cut short, or that replaces the content, leaves the content still to be shown.
    const named = !(isRead || nameOf(element).endsWith("…") || replacesText(element));
    const inner = { ...context, parent: entry, named: named || context.named };
    this.#children(element, styleOf(element), inner);
    this.#flush(inner);
  }

  /** @param {Element} element @param {CSSStyleDeclaration} style @param {Context} context */
  #heading(element, style, context) {
    this.#flush(context);
    const { texts, entries } = this.#gather([element], (part) => this.#children(part, style, context));
    const level = Number(dom.getAttribute(element, "aria-level") ?? dom.localName(element)[1]) || 2;
    if (texts[0]) this.#emit({ head: () => `heading ${quoted(clip(texts[0], LINE_LIMIT))} [level=${level}]`, parent: context.parent });
    for (const entry of entries) this.#emit(entry);
  }

  /** @param {Element} element @param {CSSStyleDeclaration} style @param {Context} context */
  #row(element, style, context) {
    this.#flush(context);
    /** @type {Entry} */
    const row = { head: () => "", parent: context.parent, role: "row" };
    if (useOf(element, style)) Object.assign(row, { element, state: () => stateOf(element, "row") });
    const cells = cellsOf(element);
    const inRow = { ...context, parent: row, named: false };
    const { texts, entries } = this.#gather(cells, (cell) => this.#element(cell, inRow));
    const isHeader = cells.length > 0 && cells.every((cell, i) => roleOf(cell) === "columnheader" || (!texts[i] && CELL_ROLES.has(roleOf(cell))));
    if (!entries.length && !texts.some(Boolean)) return;
    const shown = (/** @type {string} */ text, /** @type {number} */ i) => (text || !iconIn(cells[i]) ? quoted(clip(text, 300)) : `icon=${quoted(iconIn(cells[i]))}`);
    row.head = () => clip(`${isHeader ? "header" : "row"} ${texts.map(shown).join(" | ")}`, 2 * LINE_LIMIT);
    if (isHeader && context.parent) context.parent.header ??= row;
    this.#emit(row);
    for (const text of texts.filter((long) => long.length > 300)) {
      for (const piece of pieces(text)) this.#emit({ head: () => `text ${quoted(piece)}`, parent: row });
    }
    for (const entry of entries) this.#emit(entry);
  }

  /** For a file, a cell is its text in full, and a control's name only if it has no text. @param {Element} element @param {string} role @param {CSSStyleDeclaration} style @param {Context} context */
  #extracted(element, role, style, context) {
    if (!this.#underRow && this.options.isRecord?.(element)) {
      this.#flush(context);
      const parts = role === "row" ? cellsOf(element) : [element];
      const { texts } = this.#gather(parts, (part) => (part === element ? this.#children(part, style, context) : this.#element(part, context)));
      this.#emit({ head: () => "", record: { element, parts, texts } });
    } else if (this.#underRow && isChecked(element) !== undefined) {
      this.#text += isChecked(element) ? ` ${isMasked(element) ? MASK : "checked"} ` : "";
    } else if (this.#underRow && isField(element)) {
      this.#text += ` ${shownValue(element)} `;
    } else if (this.#underRow && (role === "image" || CONTROL_ROLES.has(role)) && !dom.textContent(element)?.trim()) {
      this.#text += ` ${nameOf(element)} `;
    } else {
      this.#children(element, style, context);
    }
  }

  /**
   * Reads each part as one text, and sets its controls aside.
   * @param {Element[]} parts @param {(part: Element) => void} read
   */
  #gather(parts, read) {
    const entries = (this.#underRow = /** @type {Entry[]} */ ([]));
    const texts = parts.map((part) => {
      read(part);
      const text = tidy(maskKnownSecrets(this.#text));
      this.#text = "";
      return text;
    });
    this.#underRow = null;
    return { texts, entries };
  }

  /** A group's line is shown only above something in it. @param {Element} element @param {string} role @param {CSSStyleDeclaration} style @param {Context} context */
  #group(element, role, style, context) {
    this.#flush(context);
    const name = () => (role === "region" || role === "list" ? givenName(element) : nameOf(element));
    /** @type {Entry} */
    const group = { head: () => (name() ? `${role} ${quoted(name())}` : role), parent: context.parent };
    const hasRef = role === "listbox" || role === "list" || role === "region" || TABLE_ROLES.has(role) || scrolls(element, style);
    if (hasRef) Object.assign(group, { element, role, state: () => groupState(element) });
    const inner = { ...context, parent: group };
    this.#children(element, style, inner);
    this.#flush(inner);
  }
}

/** A cell that takes clicks gives its row the text that it shows, and not its name. @param {Element} element */
function isReadInRow(element) {
  return CELL_ROLES.has(roleOf(element));
}

/** Whether a view has a line for the control, and so for its label. @param {Element} control */
function showsItsLabel(control) {
  return dom.checkVisibility(control) && (isWorkedUnseen(control) || !isUnseen(control));
}

/** @param {Element} row */
function cellsOf(row) {
  return [...childrenOf(row)].filter((child) => child instanceof Element).filter((cell) => isRendered(cell, styleOf(cell)));
}

/** @param {Element} element @param {Point} scrolled */
function scrolledBy(element, scrolled) {
  return element === dom.scrollingElement() ? scrolled : { x: scrolled.x + dom.scrollLeft(element), y: scrolled.y + dom.scrollTop(element) };
}

/** @param {Element} element @param {CSSStyleDeclaration} style */
export function scrolls(element, style) {
  return /auto|scroll/.test(style.overflowY) && element !== dom.documentElement() && dom.scrollHeight(element) > dom.clientHeight(element) + 8;
}

/** @param {Element} element @param {CSSStyleDeclaration} style */
function scrollsSideways(element, style) {
  return /auto|scroll/.test(style.overflowX) && element !== dom.documentElement() && dom.scrollWidth(element) > dom.clientWidth(element) + 8;
}
