// What a page keeps to itself, which may be its sign-in.

import * as dom from "./dom.js";

/** @param {Storage} area */
function itemsOf(area) {
  /** @type {[string, string][]} */
  const items = [];
  for (let i = 0; i < Math.min(area.length, 200); i++) {
    const name = area.key(i) ?? "";
    items.push([name, area.getItem(name) ?? ""]);
  }
  return Object.fromEntries(items.filter(([, value]) => value.length < 20_000));
}

let reported = "";

/** The page's meta tags that may hold a token, and its storage if that has changed since it was last reported. */
export function keptByPage() {
  const stored = [...dom.querySelectorAll(document, "meta[name*=token i], meta[name*=csrf i]")].map((meta) => ({ name: dom.getAttribute(meta, "name"), value: dom.getAttribute(meta, "content") }));
  try {
    const storage = { origin: location.origin, local: itemsOf(localStorage), session: itemsOf(sessionStorage) };
    const text = JSON.stringify(storage);
    if (text === reported) return { stored };
    reported = text;
    return { stored, storage };
  } catch {
    return { stored }; // a sandboxed frame has no storage
  }
}

/** Only for the browser that rereads, which no agent sees. */
export function clearStorage() {
  localStorage.clear();
  sessionStorage.clear();
}
