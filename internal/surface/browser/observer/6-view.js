// Chooses which entries a view shows, within its budget.

/**
 * @typedef {object} Look
 * @property {number} budget In bytes.
 * @property {string} find
 * @property {string} ref
 * @property {"" | "top" | "viewport"} from Empty lets the observer choose.
 * @property {number} skip Entries that earlier views showed.
 *
 * @typedef {{text: string, ref?: string, frame?: boolean}} Line
 */

/** What a frame is promised when its line is shown. */
const FRAME_RESERVE = 1500;
const encoder = new TextEncoder();

/** Elements of the last look that are yet to be probed. @type {Element[]} */
let awaitingProbe = [];

class Sheet {
  /** @type {Line[]} */
  lines = [];
  used = 0;
  /** @type {Set<Entry>} */
  #shown = new Set();

  /** @param {number} budget */
  constructor(budget) {
    this.budget = budget;
  }

  /** Adds an entry under whatever it needs to make sense, if all that fits. @param {Entry} entry */
  add(entry) {
    /** @type {Entry[]} */
    const needed = [];
    for (let above = /** @type {Entry | undefined} */ (entry); above && !this.#shown.has(above); above = above.parent) {
      if (above.header && !needed.includes(above.header)) needed.unshift(above.header);
      needed.unshift(above);
    }
    const lines = needed.map(lineOf);
    const size = lines.reduce((sum, line) => sum + byteLength(line.text) + 1 + (line.frame ? FRAME_RESERVE : 0), 0);
    if (this.used + size > this.budget && this.lines.length) return false;
    this.used += size;
    this.lines.push(...lines);
    for (const added of needed) this.#shown.add(added);
    return true;
  }
}

/** @param {string} text */
function byteLength(text) {
  return /^[ -~]*$/.test(text) ? text.length : encoder.encode(text).length;
}

/** @param {Entry} entry @returns {Line} */
function lineOf(entry) {
  let indent = "";
  for (let above = entry.parent; above && indent.length < 16; above = above.parent) indent += "  ";
  if (!entry.element) return { text: indent + entry.head() };
  const ref = refOf(entry.element);
  return { text: `${indent}${entry.head()} [ref=${ref}] ${entry.state?.() ?? ""}`.trimEnd(), ref, frame: entry.role === "iframe" };
}

/** @param {Look} query */
function look(query) {
  awaitingProbe = [];
  let from = query.from || "top";
  let result = fillSheet(query, from);
  if (result.more && !query.from && !query.find && !query.ref) {
    // Too long to show whole: show what a person would be looking at.
    from = "viewport";
    if (result.scrolled || overlays().length) result = fillSheet(query, from);
  }
  return { ...result, from, title: clip(maskKnownSecrets(tidy(document.title)), 200), signs: pageSigns(), probe: awaitingProbe.length > 0 };
}

/** @param {Look} query @param {string} from */
function fillSheet(query, from) {
  const sheet = new Sheet(query.budget);
  const needle = squeezed(/^[a-z]+ "(.*)"$/.exec(query.find)?.[1] ?? query.find);
  let count = 0;
  let more = false;
  let scrolled = scrollY > 0;
  /** @type {WeakSet<Entry>} */
  const found = new WeakSet();
  const take = (/** @type {Entry} */ entry) => {
    if (needle && entry.role !== "iframe") {
      const inFoundRow = entry.parent?.role === "row" && found.has(entry.parent);
      const borrowedName = entry.element && entry.parent && !nameOf(entry.element) ? entry.parent.head() : "";
      if (!inFoundRow && !squeezed(borrowedName + entry.head() + (entry.element ? shownValue(entry.element) : "")).includes(needle)) return true;
      found.add(entry);
    }
    scrolled ||= Boolean(entry.parent?.element?.scrollTop);
    more = count >= query.skip && !sheet.add(entry);
    count += more ? 0 : 1;
    return !more;
  };

  const root = query.ref ? resolveRef(query.ref) : document.documentElement;
  const onTop = from === "viewport" ? overlays() : [];
  const options = { fromViewport: from === "viewport", mayHold: needle ? (/** @type {Element} */ record) => mayHold(record, needle) : undefined };
  let skippedAbove = false;
  for (const start of root ? [...onTop, root] : []) {
    if (more) break;
    const walk = new Walk(take, { ...options, except: start === root ? onTop : [] }).run(start);
    skippedAbove ||= walk.skippedAbove;
    for (const element of walk.unprobed) awaitingProbe.push(element);
  }
  if (query.ref && !more) detailsOf(root).every(take);
  return { lines: sheet.lines, used: sheet.used, count, more, skippedAbove, scrolled };
}

/** Dialogs and bars that float over the page, but come last in it. */
function overlays() {
  const dialogs = selectAll("dialog[open], [role=dialog], [role=alertdialog], [role=alert], [role=listbox], [role=menu]");
  const fixed = [...(document.body?.children ?? [])].slice(-20).filter((child) => styleOf(child).position === "fixed");
  const floating = [...new Set([...dialogs, ...fixed])].filter((one) => one.checkVisibility() && isInViewport(one.getBoundingClientRect()));
  return floating.filter((one) => !floating.some((other) => other !== one && other.contains(one)));
}

/** What a control's own line cuts short. @param {Element} element @returns {Entry[]} */
function detailsOf(element) {
  if (element instanceof HTMLSelectElement) return optionLabels(element).map((label) => ({ head: () => `  option ${quoted(clip(label, 300))}` }));
  const value = shownValue(element);
  return value.length > 500 ? pieces(value).map((piece) => ({ head: () => `  value ${quoted(piece)}` })) : [];
}

/** @param {string} text */
function squeezed(text) {
  return text.replace(/[\s"|\\]+/g, "").toLowerCase();
}

/**
 * A quick test, without styles, of whether a row or item could show the needle.
 * @param {Element} record @param {string} needle
 */
function mayHold(record, needle) {
  if (squeezed(record.textContent).includes(needle)) return true;
  for (const inner of record.querySelectorAll("*")) {
    if (inner.localName.includes("-") || shadowOf(inner) || /^i?frame$/.test(inner.localName)) return true;
    const mayBeNamed = inner.hasAttributes() && inner.matches("input, textarea, [alt], [title], [aria-label], [aria-labelledby]");
    if (mayBeNamed && squeezed(nameOf(inner) + shownValue(inner)).includes(needle)) return true;
  }
  return false;
}

/** @param {Element} element */
function mayHostShadow(element) {
  return SHADOW_HOSTS.has(element.localName) || element.localName.includes("-");
}

/** The elements of the last look that could have a closed shadow root. */
function hostsToProbe() {
  const hosts = awaitingProbe.filter((element) => !shadowOf(element) && mayHostShadow(element));
  // A custom element that is not yet defined may gain its root later.
  for (const element of awaitingProbe) if (element.matches(":defined")) probed.add(element);
  awaitingProbe = [];
  return hosts;
}

/** Takes closed shadow roots, and elements with click listeners. @param {Node[]} nodes */
function adopt(nodes) {
  for (const node of nodes) {
    if (node instanceof ShadowRoot) closedRoots.set(node.host, node);
    else if (node instanceof Element) clickListeners.add(node);
  }
}

/**
 * The refs of the controls with exactly this role and name, and of all frames.
 * @param {{role: string, name: string}} wanted
 */
function locate(wanted) {
  /** @type {{refs: string[], frames: string[], probe: boolean}} */
  const result = { refs: [], frames: [], probe: false };
  const take = (/** @type {Entry} */ { element, role }) => {
    if (element && role === "iframe") result.frames.push(refOf(element));
    else if (element && role === wanted.role && nameOf(element) === tidy(wanted.name)) result.refs.push(refOf(element));
    return true;
  };
  const needle = squeezed(wanted.name);
  const holds = (/** @type {Element} */ record) => mayHold(record, needle);
  awaitingProbe = document.documentElement ? new Walk(take, { mayHold: holds }).run(document.documentElement).unprobed : [];
  // Describing the only match here saves a call.
  return { ...result, probe: awaitingProbe.length > 0, only: result.refs.length === 1 ? inspect(result.refs[0], true) : null };
}

/** The first few names of the controls with this role. @param {string} wanted */
function namesOf(wanted) {
  /** @type {Set<string>} */
  const names = new Set();
  const take = (/** @type {Entry} */ { element, role }) => {
    if (element && role === wanted) names.add(nameOf(element));
    return names.size < 12;
  };
  if (document.documentElement) new Walk(take, {}).run(document.documentElement);
  return [...names];
}
