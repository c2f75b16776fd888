// Describes a form that asks for a password or an account's name. Interlock judges whether it is a sign-in.

import * as dom from "./dom.js";
import { refOf } from "./refs.js";
import { nameOf, roleOf } from "./roles.js";
import { tidy } from "./strings.js";
import { enclosing, nearest, selectAll, styleOf } from "./tree.js";
import { isCredential } from "./values.js";

const BUTTONS = "button, input[type=submit], input[type=image], input[type=button], [role=button]";
const MARGINS = "header, nav, aside, footer, [role=banner], [role=navigation], [role=complementary], [role=contentinfo]";
const MOST_CONTROLS = 200;

/** @param {string} selector */
function visible(selector) {
  return selectAll(selector).filter((element) => dom.checkVisibility(element, { visibilityProperty: true }) && dom.getBoundingClientRect(element).width > 1);
}

/** @param {Element} element @param {Element | null} container */
function isIn(element, container) {
  return nearest(element, (above) => above === container) !== null;
}

/** @param {Element | null} element */
function textLength(element) {
  return element instanceof HTMLElement ? tidy(dom.innerText(element)).length : 0;
}

/** @param {Element} form */
function coversPage(form) {
  const fills = (/** @type {DOMRect} */ box) => box.width >= innerWidth * 0.9 && box.height >= innerHeight * 0.9;
  return nearest(form, (above) => dom.matches(above, ":modal, [aria-modal=true]") || (styleOf(above).position === "fixed" && fills(dom.getBoundingClientRect(above)))) !== null;
}

/** Fields side by side at the top of a page are a header's, whatever its markup. @param {Element[]} fields */
function formsTopBar(fields) {
  const boxes = fields.map(dom.getBoundingClientRect);
  return boxes.length > 1 && boxes.every((box) => Math.abs(box.top - boxes[0].top) < 5 && box.top + scrollY < 50);
}

/** The form, or else the frames that fill enough of the page to hold its sign-in. */
export function accountForm() {
  const inputs = visible("input, textarea").filter((field) => roleOf(field) === "textbox");
  const first = inputs.find(isCredential) ?? inputs.find((field) => dom.matches(field, "[autocomplete~=username]"));
  if (!first) return { frames: visible("iframe, frame").filter((frame) => dom.clientHeight(frame) > innerHeight / 3).map(refOf) };
  const buttons = visible(BUTTONS);
  const form = enclosing(first, "form") ?? nearest(first, (above) => buttons.some((button) => isIn(button, above) && tidy(dom.textContent(button)))) ?? dom.body();
  const fields = inputs.filter((field) => isIn(field, form));
  const passwords = fields.filter(isCredential);
  const own = buttons.filter((button) => isIn(button, form));
  const submitting = own.filter((button) => dom.matches(button, "[type=submit], [type=image], form button:not([type])"));
  const others = selectAll(`a[href], ${BUTTONS}`).filter((control) => !isIn(control, form));
  return {
    form: {
      passwords: passwords.map((field) => dom.getAttribute(field, "name") || nameOf(field)),
      fields: fields.length - passwords.length,
      buttons: (submitting.length ? submitting : own).map(nameOf),
      paths: [location.pathname + location.hash.replace(/^#!?\/?/, "").split("?")[0], URL.parse(dom.getAttribute(form, "action") ?? "", location.href)?.pathname ?? ""],
      titles: [dom.title(), ...visible("h1").slice(0, 1).map((heading) => tidy(dom.textContent(heading)))],
      modal: coversPage(form),
      aside: enclosing(form, MARGINS) !== null || formsTopBar(fields),
      otherText: textLength(dom.body()) - textLength(form),
      otherControls: others.slice(0, MOST_CONTROLS).filter((control) => dom.checkVisibility(control)).map(nameOf),
    },
  };
}
