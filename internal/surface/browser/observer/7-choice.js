// What a select that the page draws itself shows as chosen.

const CHOOSERS = "input:not([type=hidden]), select, textarea, [role=combobox]";

/** The box around a chooser, short of any other: many show their choice beside it. @param {Element} chooser */
function widgetOf(chooser) {
  const isOther = (/** @type {Element} */ other) => !other.contains(chooser) && !chooser.contains(other) && other.checkVisibility();
  let widget = chooser;
  for (let level = 0; level < 4; level++) {
    const parent = parentOf(widget);
    if (!parent || parent.matches(REGIONS) || [...parent.querySelectorAll(CHOOSERS)].some(isOther)) break;
    widget = parent;
  }
  return widget;
}

/** The texts that an element shows outside any list of options. @param {Element} element @returns {string[]} */
function textsOutsideOptions(element) {
  if (roleOf(element) === "option" || isField(element) || !isRendered(element, styleOf(element))) return [];
  const children = [...childrenOf(element)];
  const own = children.map((child) => (child instanceof Text ? child.data : " ")).join("");
  return [tidy(own), ...children.filter((child) => child instanceof Element).flatMap(textsOutsideOptions)].filter(Boolean);
}

/** What a chooser holds, and how one of its options stands. @param {string} ref @param {string} optionRef */
function readChoice(ref, optionRef) {
  const chooser = shownRefs.get(ref)?.element.deref();
  if (!chooser?.isConnected) return { gone: true };
  const option = shownRefs.get(optionRef)?.element.deref();
  return {
    value: isField(chooser) ? heldValue(chooser) : "",
    shown: shownValue(chooser),
    texts: textsOutsideOptions(widgetOf(chooser)),
    open: Boolean(option?.checkVisibility({ visibilityProperty: true })),
    // A list that is drawn afresh has a new element for the same option.
    marked: selectAll("[role=option]:is([aria-selected=true], [aria-checked=true])").some(
      (other) => other === option || (!option?.isConnected && steadyName(other) === shownRefs.get(optionRef)?.name),
    ),
  };
}
