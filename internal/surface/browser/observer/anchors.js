// Anchors. An anchor finds an element again on a later load of its page, where its name alone would not.

import * as dom from "./dom.js";
import { nameOf } from "./roles.js";
import { describeRow, isRow, rowAround } from "./rows.js";
import { clip, tidy, withoutGlyphs } from "./strings.js";
import { nearest, parentOf } from "./tree.js";

/**
 * @typedef {object} Anchor
 * @property {string} [field]
 * @property {string} [id]
 * @property {string} [value]
 * @property {string} [link]
 * @property {string} [place]
 * @property {string[]} [row]
 * @property {string} [row_ids]
 * @property {string} [row_link]
 * @property {number} [row_name]
 * @property {string} [under]
 * @property {boolean} [twins]
 */

/** @param {Element} element @param {string} name */
const attribute = (element, name) => clip(dom.getAttribute(element, name) ?? "", 200);

/** @param {Element} element */
const valueOf = (element) => (dom.matches(element, "button, input:is([type=submit], [type=radio], [type=checkbox])") ? attribute(element, "value") : "");

/** @param {Element} element */
const linkOf = (element) => (element instanceof HTMLAnchorElement && /^https?:/.test(element.href) && !/^#?$/.test(attribute(element, "href")) ? clip(element.href, 2000) : "");

/** The way down to an element from the nearest ancestor whose id is not a counter's. @param {Element} element */
function placeOf(element) {
  const steps = [];
  for (let box = /** @type {Element | null} */ (element); box && steps.length < 12; box = parentOf(box)) {
    if (box !== element && /^\D+$/.test(attribute(box, "id"))) return ["#" + attribute(box, "id"), ...steps].join(" ");
    let before = 0;
    for (let other = dom.previousElementSibling(box); other && before < 100; other = dom.previousElementSibling(other)) before += Number(dom.localName(other) === dom.localName(box));
    steps.unshift(dom.localName(box) + before);
  }
  return steps.join(" ");
}

const HEADINGS = "h1, h2, h3, h4, h5, h6, [role=heading], legend, caption";

/** The headings and legends that an element is under, the nearest first. @param {Element} element */
function headingsOver(element) {
  const found = [];
  for (let box = /** @type {Element | null} */ (element); box && found.length < 6; box = parentOf(box)) {
    let other = dom.previousElementSibling(box);
    for (let passed = 0; other && passed < 50 && !dom.matches(other, HEADINGS); passed++) other = dom.previousElementSibling(other);
    if (other && dom.matches(other, HEADINGS)) found.push(clip(tidy(dom.textContent(other) ?? ""), 100));
  }
  return found;
}

/** Whether another element may have the same name. Markup is compared, since working out every name is slow. @param {Element} element */
function hasTwins(element) {
  const looks = (/** @type {Element} */ one) => tidy(dom.textContent(one) ?? "") || dom.getAttribute(one, "aria-label") || dom.getAttribute(one, "title") || valueOf(one) || dom.getAttribute(one, "name");
  const own = looks(element);
  const peers = dom.querySelectorAll(dom.documentElement(), dom.matches(element, "button, input") ? "button, input" : CSS.escape(dom.localName(element)));
  return peers.length > 2000 || [...peers].some((other) => other !== element && looks(other) === own);
}

/** One more than the place of the first cell that has words and differs from the next row's. @param {Element} element @param {string[]} cells */
function namingCell(element, cells) {
  const own = dom.closest(element, "tr, [role=row], li, [role=listitem]");
  const next = own && [dom.nextElementSibling(own), dom.previousElementSibling(own)].find((other) => other && isRow(other));
  const others = next ? describeRow(next).cells : [];
  return cells.findIndex((cell, i) => /\p{L}/u.test(cell) && cell !== others[i] && cell !== nameOf(element)) + 1;
}

/** @param {Element} element @param {ReturnType<typeof rowAround>} row @returns {Anchor} */
export function describeAnchor(element, row) {
  const twins = hasTwins(element);
  return { ...anchorOf(element, row), twins, row_name: row && namingCell(element, row.cells.slice(0, 12)), under: twins || !nameOf(element) ? headingsOver(element)[0] : "" };
}

/**
 * Narrows the elements of a role to those that a step of an operation or a login names.
 * @param {Element[]} elements @param {string} name @param {{field?: string, row?: string, cell?: number, under?: string, place?: string}} [where]
 */
export function named(elements, name, where) {
  let found = elements.filter((element) => (where && !name) || nameOf(element) === tidy(withoutGlyphs(name)));
  if (where?.field) found = found.filter((element) => attribute(element, "name") === where.field);
  if (where?.row) found = found.filter((element) => rowAround(element)?.cells.some((cell, i) => cell === tidy(where.row ?? "") && (!where.cell || where.cell === i + 1)));
  if (where?.under) found = found.filter((element) => headingsOver(element).includes(tidy(where.under ?? "")));
  const rowOf = (/** @type {Element} */ element) => nearest(element, isRow);
  if (found.length < 2 || (where?.row && found.some((element) => rowOf(element) !== rowOf(found[0])))) return found;
  const placed = found.filter((element) => placeOf(element) === where?.place);
  const leadAlike = found.every((element) => linkOf(element) && !attribute(element, "href").startsWith("#") && linkOf(element) === linkOf(found[0]) && attribute(element, "data-method") === attribute(found[0], "data-method"));
  if (placed.length) return placed;
  return leadAlike || (where && areOneButton(found)) ? found.slice(0, 1) : found;
}

/** @param {Element} element @param {ReturnType<typeof rowAround>} row @returns {Anchor} */
function anchorOf(element, row) {
  return {
    field: attribute(element, "name"), id: attribute(element, "id"), value: valueOf(element), link: linkOf(element), place: placeOf(element),
    row: row?.cells.slice(0, 12).map((cell) => clip(cell, 100)), row_ids: row?.ids, row_link: row?.links[0]?.url,
  };
}

/** A test for an address, in which a masked token stands for any. @param {string | undefined} masked */
function addressLike(masked) {
  const parts = (masked ?? "").split(/••••[0-9a-f]{4}/).map((part) => part.replace(/[^\w]/g, "\\$&"));
  const pattern = new RegExp(`^${parts.join("[^&;#]*")}$`);
  return (/** @type {string | undefined} */ address) => Boolean(masked && address) && pattern.test(address ?? "");
}

/** How like the anchor's row an element's is. Under a half, it is another record. @param {Element} element @param {Anchor} anchor */
function rowLikeness(element, anchor) {
  const now = anchorOf(element, rowAround(element));
  const cells = anchor.row ?? [];
  const same = cells.filter((cell, i) => cell && cell === now.row?.[i]).length / Math.max(1, cells.filter(Boolean).length);
  const named = Number(Boolean(anchor.row_ids) && anchor.row_ids === now.row_ids) + Number(addressLike(anchor.row_link)(now.row_link));
  // A neighbour may share most of its cells, but not its id or its link.
  return named === 0 && (anchor.row_ids || anchor.row_link) && same < 1 ? 0 : same + named;
}

/**
 * Narrows the elements of a role to the one that an anchor means. It leaves several if nothing tells them apart.
 * @param {Element[]} elements @param {string} name @param {Anchor} anchor
 */
export function narrow(elements, name, anchor) {
  const isLink = addressLike(anchor.link);
  /** @type {((element: Element) => boolean)[]} */
  const [byLink, byField, byName, byID] = [
    (element) => isLink(linkOf(element)),
    (element) => Boolean(anchor.field) && attribute(element, "name") === anchor.field && valueOf(element) === (anchor.value ?? ""),
    (element) => nameOf(element) === tidy(withoutGlyphs(name)),
    (element) => Boolean(anchor.id) && attribute(element, "id") === anchor.id && !/\d/.test(anchor.id ?? ""),
  ];
  let found = elements.filter((element) => byLink(element) || byField(element) || byName(element) || byID(element));
  const prefer = (/** @type {(element: Element) => boolean} */ test) => {
    if (found.some(test)) found = found.filter(test);
  };
  prefer(byLink);
  if (anchor.row && !(found.length === 1 && (byLink(found[0]) || byField(found[0]) && !dom.matches(found[0], "button, [type=submit]")))) {
    const likeness = new Map(found.map((element) => [element, rowLikeness(element, anchor)]));
    const best = Math.max(0.5, ...likeness.values());
    found = found.filter((element) => likeness.get(element) === best);
  }
  for (const test of [byField, byName, byID]) prefer(test);
  prefer((element) => placeOf(element) === anchor.place);
  return found.every(byLink) || areOneButton(found) ? found.slice(0, 1) : found;
}

/** Whether buttons all submit one form alike, as those above and below a long form do. @param {Element[]} elements */
function areOneButton(elements) {
  const sends = (/** @type {Element} */ element) => ["name", "value", "formaction", "onclick"].map((name) => attribute(element, name)).join("\n");
  const form = dom.closest(elements[0], "form");
  return form !== null && elements.every((element) => dom.matches(element, "[type=submit]") && dom.closest(element, "form") === form && sends(element) === sends(elements[0]));
}
