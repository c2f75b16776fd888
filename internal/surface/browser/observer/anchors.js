// Anchors. An anchor finds an element again on a later load of its page, where its name alone would not.

import * as dom from "./dom.js";
import { nameOf } from "./roles.js";
import { rowAround } from "./rows.js";
import { clip, tidy } from "./strings.js";
import { parentOf } from "./tree.js";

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

/** @param {Element} element @param {ReturnType<typeof rowAround>} row @returns {Anchor} */
export function anchorOf(element, row) {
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
    (element) => nameOf(element) === tidy(name),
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
