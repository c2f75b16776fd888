// A field named "matches" hides its form's `matches`. These files are sent with
// such members renamed (see source.go), and this one defines the new names.

/**
 * Makes `prefix + name` mean `name` on every object, and on a form whatever its fields are called.
 * A document needs no such care: Chromium keeps its named elements out of isolated worlds.
 * @param {string} prefix @param {string} names
 */
function aliasMembers(prefix, names) {
  for (const name of names.split(" ")) {
    Object.defineProperty(Object.prototype, prefix + name, { get() { return this[name]; } });
    for (const { prototype } of [Node, Element, HTMLElement]) {
      const member = Object.getOwnPropertyDescriptor(prototype, name);
      if (member) Object.defineProperty(prototype, prefix + name, member);
    }
  }
}
