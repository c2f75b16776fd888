// PDFs that a page embeds. The browser has no viewer for them, so it never asks for them by itself.

import * as dom from "./dom.js";
import { selectAll } from "./tree.js";
import { isMasked } from "./values.js";

/** The address that each element had when it was last reported. @type {WeakMap<Element, string>} */
const reported = new WeakMap();

/** @param {HTMLEmbedElement | HTMLObjectElement} element */
const addressOf = (element) => (element instanceof HTMLEmbedElement ? element.src : element.data);

/** The embedded PDFs that are shown, and have not been taken. */
export function newPDFs() {
  return selectAll("embed, object").flatMap((element) => {
    if (!(element instanceof HTMLEmbedElement || element instanceof HTMLObjectElement)) return [];
    const address = addressOf(element);
    const isPDF = element.type ? /pdf/i.test(element.type) : /^data:application\/pdf|^[^?#]*\.pdf([?#]|$)/i.test(address);
    if (!isPDF || !address || reported.get(element) === address || !dom.checkVisibility(element) || isMasked(element)) return [];
    return [element];
  });
}

/** Returns their addresses, once. */
export function takePDFs() {
  const elements = newPDFs();
  for (const element of elements) reported.set(element, addressOf(element));
  return [...new Set(elements.map(addressOf))];
}

/** Has the browser download what only the page can read. The link never joins the page. @param {string} address */
export function saveLocal(address) {
  const link = dom.createElement("a");
  if (link instanceof HTMLAnchorElement && /^(blob|data):/.test(address)) Object.assign(link, { href: address.replace(/#.*/, ""), download: "embedded.pdf" }).click();
}
