// Signs that a page wants a person, or is talking to the agent. A document is
// read whole once, and after that only where it changes.

/** @typedef {{kind: string, text: string}} Sign */

const MAX_CHANGED_PARTS = 200;
const TELLING_ATTRIBUTES = setOf("alt title aria-label src name placeholder");

/** @type {WeakSet<Node>} */
let rootsRead = new WeakSet();
/** @type {Set<Element | ShadowRoot>} */
const changedParts = new Set();
/** Parts that held suspect text, or whose text is yet to be read. @type {Set<Element | ShadowRoot>} */
const suspectParts = new Set();

/** @param {Element | ShadowRoot} part @param {string} selector */
function selfAndBelow(part, selector) {
  const below = [...part.querySelectorAll(selector)];
  return part instanceof Element && part.matches(selector) ? [part, ...below] : below;
}

/** @param {MutationRecord[]} records */
function noteChanges(records) {
  for (const { type, target, addedNodes, attributeName } of records) {
    if (attributeName && !TELLING_ATTRIBUTES.has(attributeName) && !(target instanceof Element && target.matches(CAPTCHA_WIDGETS))) continue;
    for (const node of type === "childList" ? addedNodes : [target]) {
      const part = node instanceof Element ? node : node.parentNode;
      if (changedParts.size > MAX_CHANGED_PARTS) return;
      if (part instanceof Element || part instanceof ShadowRoot) changedParts.add(part);
    }
  }
}

function readChanges() {
  if (changedParts.size + suspectParts.size > MAX_CHANGED_PARTS + knownRoots.size || changedParts.size > MAX_CHANGED_PARTS) {
    rootsRead = new WeakSet();
    changedParts.clear();
    suspectParts.clear();
  }
  for (const root of knownRoots) {
    const part = root instanceof Document ? root.documentElement : root;
    if (!part || rootsRead.has(root)) continue;
    rootsRead.add(root);
    changedParts.add(part);
  }
  for (const part of changedParts) {
    findChallenges(part);
    suspectParts.add(part);
  }
  changedParts.clear();
}

/** @returns {Sign[]} */
function pageSigns() {
  const signs = showsChallenge() ? [{ kind: "captcha", text: "" }] : [];
  for (const part of suspectParts) {
    const found = part.isConnected ? suspectTextsIn(part) : [];
    if (!found.length) suspectParts.delete(part);
    signs.push(...found.filter((sign) => !signs.some(({ kind }) => kind === sign.kind)));
  }
  return signs;
}
