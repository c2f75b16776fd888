// Messages that may be gone before the agent looks. Each is logged at once, since it may not outlive its page either.

import { beginCall } from "./cache.js";
import * as dom from "./dom.js";
import { LOG_MARK } from "./patterns.js";
import { inBackground } from "./quiet.js";
import { isBanner } from "./rows.js";
import { suspectTextsIn } from "./suspect.js";
import { nearest, parentOf, styleOf } from "./tree.js";
import { learnSecrets } from "./values.js";
import { escapes, isConcealed, onlyClips } from "./visibility.js";
import { Walk } from "./walk.js";

const PAUSE = 100;
/** How many pauses a message has to fade in. One that only floats over the page must also stay that long. */
const TRIES = 6;
const MOST_WATCHED = 60;
const ANNOUNCES = "[role=alert], [role=status], [aria-live=polite], [aria-live=assertive]";
const NOT_A_MESSAGE = "input, select, textarea, table, [role=dialog], [role=menu], [role=listbox], [role=tooltip], [role=progressbar], nav";

/** What has changed, and how often it has been looked at since. @type {Map<Element, number>} */
const watched = new Map();

/** @param {MutationRecord[]} records */
export function watchForMessages(records) {
  const wasIdle = watched.size === 0;
  for (const { target, addedNodes, attributeName } of records.slice(-MOST_WATCHED)) {
    if (attributeName && !/^(class|style|hidden|open|role|data-state)$/.test(attributeName)) continue;
    for (const node of addedNodes.length && addedNodes.length < 5 ? addedNodes : [target]) {
      const element = node instanceof Element ? node : dom.parentElement(node);
      if (element && !watched.has(element)) watched.set(element, 0);
    }
  }
  for (const oldest of watched.keys()) if (watched.size <= MOST_WATCHED || !watched.delete(oldest)) break;
  if (wasIdle && watched.size) inBackground(readMessages, PAUSE);
}

/** @param {Element} element @returns {{box: Element, announced: boolean} | null} */
function messageAt(element) {
  const isShort = (/** @type {Element} */ box) => /\S/.test(dom.textContent(box) ?? "") && (dom.textContent(box) ?? "").length < 600;
  if (!dom.isConnected(element) || dom.querySelectorAll(element, "*").length > 60) return null;
  const inner = dom.querySelector(element, ANNOUNCES);
  if (inner && isShort(inner)) return { box: inner, announced: true };
  for (let box = /** @type {Element | null} */ (element), level = 0; box && box !== dom.body() && level < 4; box = parentOf(box), level++) {
    const announced = dom.matches(box, ANNOUNCES) || isBanner(box);
    if (!announced && styleOf(box).position !== "fixed") continue;
    const own = isShort(box) ? box : element;
    return isShort(own) && (announced || !(dom.matches(box, NOT_A_MESSAGE) || dom.querySelector(box, NOT_A_MESSAGE))) ? { box: own, announced } : null;
  }
  return null;
}

/** The lines that a view would have for its words. @param {Element} box */
function linesOf(box) {
  /** @type {string[]} */
  const lines = [];
  const hides = (/** @type {Element} */ above) => {
    const [style, room] = [styleOf(above), dom.getBoundingClientRect(above)];
    const floatsOut = () => onlyClips(style, room) && nearest(box, (part) => part === above || escapes(part, styleOf(part), above)) !== above;
    return isConcealed(above, style, room, { x: scrollX, y: scrollY }) && !floatsOut();
  };
  if (nearest(parentOf(box), hides)) return lines;
  new Walk((entry) => lines.push(entry.head()) < 8, { lean: true }).run(box);
  return lines.filter((line) => !/^(button|image|link) |""$/.test(line));
}

function readMessages() {
  beginCall();
  learnSecrets();
  for (const [element, tries] of watched) {
    const message = messageAt(element);
    const lines = message && (message.announced || tries === TRIES) ? linesOf(message.box) : [];
    if (message && lines.length) console.debug(LOG_MARK + "message" + JSON.stringify({ lines, signs: suspectTextsIn(message.box) }));
    if (!message || lines.length || tries === TRIES) watched.delete(element);
    else watched.set(element, tries + 1);
  }
  if (watched.size) inBackground(readMessages, PAUSE);
}
