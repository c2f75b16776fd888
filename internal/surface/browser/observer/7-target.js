// Checks on the element that an action is about to hit, and on what it did.

/** @typedef {{x: number, y: number}} Point */

/** @param {Element} element */
function mention(element) {
  const control = nearest(element, (candidate) => roleOf(candidate)) ?? element;
  const words = nameOf(control) || (control instanceof HTMLElement && !holdsMasked(control) ? maskKnownSecrets(tidy(control.innerText)) : "");
  const id = element.getAttribute("id");
  return `${roleOf(control) || control.localName} ${quoted(clip(words, 80))}${id ? ` (#${clip(id, 40)})` : ""}`;
}

/**
 * Describes the element of a ref or, with none, the one that has the focus.
 * @param {string} ref @param {boolean} withControls
 */
function inspect(ref, withControls) {
  const element = ref ? resolveRef(ref) : focusedElement();
  if (!element || (!ref && element === document.body && !isEditingHost(element))) return { controls: describeControls(null), surroundings: { stored: newlyStored() } };
  const known = latestRefs.get(element);
  if (!ref && known) resolveRef(known);
  const style = styleOf(element);
  const input = element instanceof HTMLInputElement ? element : null;
  return {
    ref: ref || refOf(element),
    role: roleOf(element) || "generic",
    name: nameOf(element),
    box: boxOf(element),
    credential: isCredential(element),
    masked: isMasked(element),
    autocomplete: clip(element.getAttribute("autocomplete") ?? "", 200),
    challenge: isInChallenge(element),
    beside_challenge: showsChallenge(),
    kind: input?.type ?? (isEditingHost(element) ? "editor" : element.localName),
    hidden: !isRendered(element, style) || style.visibility !== "visible",
    disabled: isDisabled(element),
    readOnly: isReadOnly(element),
    checked: isChecked(element),
    value: heldValue(element),
    expanded: element.getAttribute("aria-expanded") === "true",
    suggests: element.matches("[list], [type=search], [role=combobox], [role=searchbox], [aria-autocomplete], [aria-haspopup]"),
    focused: element === focusedElement(),
    multiple: element.hasAttribute("multiple"),
    min: input?.min,
    max: input?.max,
    step: input?.step,
    maxLength: element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement ? element.maxLength : -1,
    options: element instanceof HTMLSelectElement ? [...element.options].map(describeOption) : undefined,
    controls: withControls ? describeControls(element) : [],
    surroundings: withControls ? surroundingsOf(element) : undefined,
  };
}

/**
 * Describes an action's element, and those of the actions behind it that are still as they were shown.
 * @param {string} ref @param {boolean} withControls @param {string[] | null} ahead
 */
function inspectRun(ref, withControls, ahead) {
  return { first: inspect(ref, withControls), ahead: ahead?.filter(isFresh).map((next) => inspect(next, false)) };
}

/** Its place in the viewport, which a frame does not know. @param {Element} element */
function boxOf(element) {
  const box = element.getBoundingClientRect();
  return window === top ? [box.x, box.y, box.width, box.height].map(Math.round) : undefined;
}

/** @param {HTMLOptionElement} option */
function describeOption(option) {
  const usable = !option.matches(":disabled") && styleOf(option).display !== "none";
  return { label: tidy(option.label), value: option.value, selected: option.selected, usable };
}

/** What a ref's element holds now, even if input has since changed its record. @param {string} ref */
async function readBack(ref) {
  if (hasSetTimer()) await after(0).then(beginCall); // some pages undo input in a timer
  return readField(shownRefs.get(ref)?.element.deref());
}

/** @param {Element | null | undefined} element */
function readField(element) {
  if (!element?.isConnected) return { gone: true };
  const options = element instanceof HTMLSelectElement ? [...element.options].map(describeOption) : undefined;
  return { value: heldValue(element), shown: shownValue(element), checked: isChecked(element), options, open: element.matches(":open") };
}

/** Whether keys would now go to a credential or a card, or into a frame where that cannot be told. */
function keyboardAtRisk() {
  const element = focusedElement();
  return element !== null && (isCredential(element) || element.matches("[autocomplete*=cc- i]") || roleOf(element) === "iframe");
}

/** The link to an address, if the page has one. @param {string} address */
function linkTo(address) {
  const link = [...document.links].find((candidate) => candidate.href === address);
  return link ? { element: { role: "link", name: nameOf(link) }, surroundings: surroundingsOf(link) } : {};
}

/**
 * Whether input at `hit` reaches `element`.
 * @param {Element | null} hit @param {Element} element
 */
function reaches(hit, element) {
  const root = element.getRootNode();
  if (root instanceof ShadowRoot && hit === root.host) return true; // text slotted into it
  const isOwn = (/** @type {Element} */ candidate) => candidate === element || (candidate instanceof HTMLLabelElement && candidate.control === element);
  const taker = nearest(hit, (candidate) => isOwn(candidate) || candidate.matches(NATIVE_CONTROLS));
  return taker !== null && isOwn(taker);
}

/** Where input may reach an element, likeliest first. @param {Element} element @returns {Generator<Element>} */
function* surfacesOf(element) {
  yield element;
  yield* labelsOf(element);
  yield* element.children;
}

/** @param {Element} element @returns {Generator<Point>} */
function* pointsIn(element) {
  for (const box of [...element.getClientRects()].slice(0, 4)) {
    const left = Math.max(box.left, 0), top = Math.max(box.top, 0);
    const width = Math.min(box.right, innerWidth) - left, height = Math.min(box.bottom, innerHeight) - top;
    if (width < 1 || height < 1) continue;
    for (const [x, y] of [[0.5, 0.5], [0.1, 0.5], [0.9, 0.5], [0.5, 0.15], [0.5, 0.85]]) yield { x: left + width * x, y: top + height * y };
  }
}

/** Where the pointer is being sent, and whether it has got there. */
const pointer = { aimedAt: { x: 0, y: 0 }, arrived: false };

/**
 * Finds a point at which input reaches the element, or says what is in the way.
 * @param {string} ref
 * @param {number} option The index of an option in a list box, or -1.
 */
function aim(ref, option) {
  const own = option < 0 ? resolveRef(ref) : shownRefs.get(ref)?.element.deref();
  const element = option >= 0 && own instanceof HTMLSelectElement ? own.options[option] : own;
  if (!element) throw new Refusal("stale_observation", `the element of ${ref} is gone`);
  const holding = { focused: element === focusedElement(), credential: isCredential(element), value: clip(heldValue(element), 100), box: boxOf(element) };
  const found = findPoint(element);
  Object.assign(pointer, { aimedAt: found.point ?? pointer.aimedAt, arrived: false });
  return { ...found, ...holding, frames: window.length > 0 };
}

/** @param {Element} element @returns {{point?: Point, cover?: string}} */
function findPoint(element) {
  let cover = "";
  for (const surface of surfacesOf(element)) {
    for (const point of pointsIn(surface)) {
      const hit = elementAt(point);
      if (hit === element || reaches(hit, element)) return { point };
      cover ||= hit ? mention(hit) : "";
    }
  }
  return { cover };
}

/** Runs a fill's checks for nothing, so that they are compiled by the time that the agent has chosen one. @param {string} ref */
function warmUp(ref) {
  const field = resolveRef(ref);
  inspect(ref, false);
  if (field instanceof HTMLInputElement) describeControl(field, true);
  aim(ref, -1);
}

addEventListener("pointermove", ({ isTrusted, clientX, clientY }) => {
  if (isTrusted) pointer.arrived = Math.hypot(clientX - pointer.aimedAt.x, clientY - pointer.aimedAt.y) < 4;
}, { capture: true, passive: true });

/** Where a frame's content starts, in this viewport. @param {Element} frame */
function frameOrigin(frame) {
  const box = frame.getBoundingClientRect();
  const style = styleOf(frame);
  const scale = frame instanceof HTMLElement && frame.offsetWidth ? box.width / frame.offsetWidth : 1;
  return {
    x: box.left + (frame.clientLeft + parseFloat(style.paddingLeft)) * scale,
    y: box.top + (frame.clientTop + parseFloat(style.paddingTop)) * scale,
    scale,
  };
}

/** Carries a point in a frame out to this viewport. @param {string} ref @param {Point} inner */
function aimThrough(ref, inner) {
  const frame = shownRefs.get(ref)?.element.deref();
  if (!frame?.isConnected) throw new Refusal("stale_observation", "its frame is gone");
  const origin = frameOrigin(frame);
  const point = { x: origin.x + inner.x * origin.scale, y: origin.y + inner.y * origin.scale };
  const hit = elementAt(point);
  return hit === frame ? { point } : { cover: hit ? mention(hit) : "" };
}
