// Knows a CAPTCHA by its widget, its frame or the field for its answer.

import * as dom from "./dom.js";
import { SIGNS } from "./patterns.js";
import { labelsOf } from "./roles.js";
import { readChanges, selfAndBelow } from "./signs.js";
import { tidy } from "./strings.js";
import { nearest } from "./tree.js";

const CAPTCHA_ADDRESS = new RegExp(SIGNS.captchaAddress);
export const CAPTCHA_WIDGETS = SIGNS.captchaWidgets;
const CAPTCHA_LABEL = new RegExp(SIGNS.captchaLabel, "i");
const NOT_A_ROBOT = new RegExp(SIGNS.notARobot, "i");

/** Whether the element is a CAPTCHA's widget, frame or answer. Its settings are none of these. @param {Element} element */
function isChallenge(element) {
  if (element instanceof HTMLIFrameElement) return !element.src.includes("size=invisible") && (CAPTCHA_ADDRESS.test(element.src) || /^(re|h)?captcha\b/i.test(element.title));
  if (!(element instanceof HTMLInputElement)) return dom.matches(element, CAPTCHA_WIDGETS) && !dom.matches(element, "button, [data-size=invisible]");
  const labels = [...labelsOf(element).map((label) => tidy(label.textContent)), element.placeholder, element.ariaLabel ?? ""];
  if (element.type === "checkbox") return labels.some((label) => NOT_A_ROBOT.test(label) && CAPTCHA_LABEL.test(label));
  const names = `${element.name} ${element.id}`;
  const named = /captcha/i.test(names) && !/key|secret|setting|config|url|score|threshold|length|width|height/i.test(names);
  return /^(text|number|tel)$/.test(element.type) && (named || labels.some((label) => CAPTCHA_LABEL.test(label)));
}

/** @type {Set<Element>} */
const foundChallenges = new Set();

/** @param {Element | ShadowRoot} part */
export function findChallenges(part) {
  for (const element of selfAndBelow(part, `input, label, iframe, ${CAPTCHA_WIDGETS}`)) {
    const candidate = element instanceof HTMLLabelElement ? CAPTCHA_LABEL.test(tidy(element.textContent)) && element.control : element;
    if (candidate && isChallenge(candidate)) foundChallenges.add(candidate);
  }
}

function challenges() {
  readChanges();
  for (const element of foundChallenges) if (!dom.isConnected(element) || !isChallenge(element)) foundChallenges.delete(element);
  return [...foundChallenges];
}

export function showsChallenge() {
  return challenges().some((element) => {
    const box = dom.getBoundingClientRect(element);
    const onPage = box.width >= 10 && box.height >= 10 && box.bottom + scrollY > 0 && box.right + scrollX > 0;
    return onPage && dom.checkVisibility(element, { opacityProperty: true, visibilityProperty: true });
  });
}

/** @param {Element} element */
export function isInChallenge(element) {
  const known = challenges();
  return CAPTCHA_ADDRESS.test(location.origin + location.pathname) || (known.length > 0 && nearest(element, (above) => known.includes(above)) !== null);
}
