// What a view says of a control after its ref.

import { perCall } from "./cache.js";
import * as dom from "./dom.js";
import { hintOf } from "./hints.js";
import { useOf } from "./offers.js";
import { isChecked, isDisabled, isReadOnly, nameOf } from "./roles.js";
import { clip, quoted, tidy } from "./strings.js";
import { focusedElement, styleOf } from "./tree.js";
import { isField, isMasked, shownValue } from "./values.js";

/** @param {Element} element */
export function groupState(element) {
  const share = (/** @type {string} */ name, /** @type {number} */ at, /** @type {number} */ range) => range > 8 && `${name}=${Math.round((100 * Math.abs(at)) / range)}%`;
  const rows = Number(dom.getAttribute(element, "aria-rowcount"));
  return [
    share("scrolled", dom.scrollTop(element), dom.scrollHeight(element) - dom.clientHeight(element)),
    /auto|scroll/.test(styleOf(element).overflowX) && share("scrolled_sideways", dom.scrollLeft(element), dom.scrollWidth(element) - dom.clientWidth(element)),
    rows > dom.querySelectorAll(element, "[role=row], tr").length && `rows=${rows} (only some are drawn: scroll, or extract)`,
  ].filter(Boolean).join(" ");
}

/** @param {Element} element */
export function hintState(element) {
  const hint = /[\p{L}\p{N}]/u.test(nameOf(element)) ? "" : hintOf(element);
  return hint && `hint=${quoted(hint)}`;
}

/** @param {Element} element @param {string} role */
export function stateOf(element, role) {
  // Most controls on a long page are plain, and none of this applies to them.
  if (dom.matches(element, PLAIN_CONTROL) && element !== focusedElement() && !isDisabled(element) && !dom.getAttributeNames(element).some((name) => name.startsWith("aria-"))) {
    return `${hintState(element)} ${linkState(element)}`.trim();
  }
  const value = shownValue(element);
  const aria = (/** @type {string} */ name) => dom.getAttribute(element, `aria-${name}`);
  const kind = element instanceof HTMLInputElement && /^(date.*|time|month|week|color|file|password)$/.test(element.type) ? element.type : "";
  const states = [
    role !== "iframe" && role !== "row" && hintState(element),
    value && `value=${quoted(clip(value, 500))}${value.length > 500 ? " (observe this ref for all of it)" : ""}`,
    kind && `type=${kind}`,
    aria("checked") === "mixed" || dom.matches(element, "input[type=checkbox]:indeterminate") ? "mixed" : isChecked(element) && "checked",
    aria("pressed") === "true" && "pressed",
    aria("selected") === "true" && "selected",
    aria("current") && aria("current") !== "false" && "current",
    dom.matches(element, "details[open] > summary, [aria-expanded=true]") ? "expanded" : dom.matches(element, "summary, [aria-expanded=false]") && "collapsed",
    isDisabled(element) && "disabled",
    isReadOnly(element) && "readonly",
    dom.matches(element, ":required, [aria-required=true]") && "required",
    dom.matches(element, ":user-invalid, [aria-invalid=true]") && `invalid${isField(element) && element.validationMessage ? `=${quoted(clip(element.validationMessage, 100))}` : ""}`,
    element === focusedElement() && role !== "iframe" && "focused",
    role === "generic" && (useOf(element, styleOf(element)) || "clickable"),
    /^(generic|cell|gridcell|row)$/.test(role) && aria("selected") !== "true" && looks(element),
    role === "canvas" && "(a screenshot shows it; act on it by x and y)",
    /^(a|de)scending$/.test(aria("sort") ?? "") && `sorted=${aria("sort")}`,
    role === "slider" && aria("valuemax") && !(element instanceof HTMLInputElement) && `min=${Number(aria("valuemin"))} max=${Number(aria("valuemax"))}`,
    element instanceof HTMLInputElement && element.type === "range" && `min=${Number(element.min)} max=${Number(element.max || 100)}`,
    element instanceof HTMLSelectElement && optionList(element),
    linkState(element),
  ];
  return states.filter(Boolean).join(" ");
}

/** An element with no role declares no state, but its class may tell. @param {Element} element */
function looks(element) {
  const words = /(?<![a-z]|not-|un-|non-)(selected|active|checked|disabled|(other|prev|next|outside)-?month)(?![a-z])/gi;
  const found = new Set((dom.getAttribute(element, "class") ?? "").match(words));
  return found.size ? `looks=${quoted([...found].join(" ").toLowerCase())}` : "";
}

const PLAIN_CONTROL = ":is(a[href], button):not([role])";

const ownOrigin = perCall(() => location.origin + "/");

/** @param {Element} element */
function linkState(element) {
  const tells = element instanceof HTMLAnchorElement && (!element.href.startsWith(ownOrigin(document)) || !nameOf(element));
  return tells ? `url=${quoted(clip(element.href, 100))}` : "";
}

/** @param {HTMLSelectElement} select */
function optionList(select) {
  const labels = optionLabels(select);
  const more = labels.length > 20 ? ` (observe this ref for all ${labels.length})` : "";
  return `options=${JSON.stringify(labels.slice(0, 20).map((label) => clip(label, 60)))}${more}`;
}

/** @param {HTMLSelectElement} select */
export function optionLabels(select) {
  return isMasked(select) ? [] : [...select.options].filter((option) => !option.hidden).map((option) => tidy(option.label));
}
