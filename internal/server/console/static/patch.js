// Brings a page up to date from a newer copy of it. It applies only what the server changed between the two copies,
// so whatever the person or a script has done since stays: focus, text, ticks, open details and added nodes.

/** What the server last sent for each node. A node that a script added has no entry. @type {WeakMap<Node, Node>} */
const sent = new WeakMap();

/** @param {Node} node @param {Node} copy */
function remember(node, copy) {
  sent.set(node, copy);
  for (let a = node.firstChild, b = copy.firstChild; a && b; a = a.nextSibling, b = b.nextSibling) remember(a, b);
}

/** Has later patches leave a node alone. @param {Node} node */
export function disown(node) {
  sent.delete(node);
}

/** Nodes with one key stand for the same thing. @param {Node} node */
function keyOf(node) {
  if (!(node instanceof Element)) return node.nodeName;
  const name = ["data-key", "id", "data-inputs", "action", "name", "class"].map((attribute) => node.getAttribute(attribute)).find((value) => value);
  return `${node.nodeName} ${name}`;
}

/** @param {Element} element @param {Element} old @param {Element} next */
function patchAttributes(element, old, next) {
  const isEntered = element.matches("input:not([type=hidden]), option");
  for (const name of new Set([...old.getAttributeNames(), ...next.getAttributeNames()])) {
    const value = next.getAttribute(name);
    if (value === old.getAttribute(name) || (isEntered && ["value", "checked", "selected"].includes(name))) continue;
    if (value === null) element.removeAttribute(name);
    else element.setAttribute(name, value);
  }
}

/** @param {Node} parent @param {Node} next @param {(node: ChildNode) => void} remove */
function patchChildren(parent, next, remove) {
  const ours = [...parent.childNodes].filter((child) => sent.has(child));
  const byKey = Map.groupBy(ours, (child) => keyOf(sent.get(child) ?? child));
  const pairs = [...next.childNodes].map((copy) => ({ copy, node: byKey.get(keyOf(copy))?.shift() }));
  for (const left of byKey.values()) left.forEach(remove);
  let cursor = parent.firstChild;
  for (const { copy, node } of pairs) {
    if (node?.nodeType === Node.TEXT_NODE && node !== cursor) {
      parent.insertBefore(node, cursor); // moving text costs nothing, where moving an element loses its focus
    } else if (node) {
      while (cursor && cursor !== node && !(cursor instanceof Element && sent.has(cursor))) cursor = cursor.nextSibling;
      if (node === cursor) cursor = cursor.nextSibling;
      else parent.insertBefore(node, cursor);
    }
    if (node) patch(node, copy, remove);
    else remember(parent.insertBefore(document.importNode(copy, true), cursor), copy);
  }
}

/** Makes a node like its newer copy. Remove is called for each node that is no longer there.
 * @param {Node} node @param {Node} next @param {(node: ChildNode) => void} remove */
export function patch(node, next, remove) {
  const old = sent.get(node);
  if (!old || old.isEqualNode(next)) return;
  if (node instanceof Element && node.matches("[data-keep], textarea, live-screen")) return;
  sent.set(node, next);
  if (node instanceof Element && old instanceof Element && next instanceof Element) {
    patchAttributes(node, old, next);
    patchChildren(node, next, remove);
  } else {
    node.nodeValue = next.nodeValue;
  }
}

// An inert document, so that the copy loads no pictures.
remember(document.body, document.implementation.createHTMLDocument().importNode(document.body, true));
