// Tells when the page has stopped changing.

import * as dom from "./dom.js";
import { watchForMessages } from "./messages.js";
import { noteChanges } from "./signs.js";
import { knownRoots } from "./tree.js";
import { passwordFields } from "./values.js";

export let mutationCount = 0;
let contentChanges = 0;
/** @type {Set<() => void>} */
const mutationWaiters = new Set();

const mutationWatcher = new MutationObserver((records) => {
  for (const { attributeName, oldValue, target } of records) {
    if (attributeName === "type" && oldValue?.toLowerCase() === "password" && target instanceof Element) passwordFields.add(target);
  }
  noteChanges(records);
  watchForMessages(records);
  mutationCount++;
  if (records.some((record) => record.type !== "attributes")) contentChanges++;
  for (const wake of mutationWaiters) wake();
});

/** @type {WeakSet<Node>} */
const watchedRoots = new WeakSet();

/** @param {Document | ShadowRoot} root */
export function watchRoot(root) {
  knownRoots.add(root);
  if (watchedRoots.has(root)) return;
  watchedRoots.add(root);
  mutationWatcher.observe(root, { subtree: true, childList: true, characterData: true, attributes: true, attributeOldValue: true });
}

export function watchPage() {
  watchRoot(document);
  addEventListener("scroll", () => mutationCount++, { capture: true, passive: true });
}

/** All worlds draw their handles from one series, so a gap between two of ours is something that the page has scheduled. */
export const handles = { timer: 0, frame: 0, gaps: 0 };

/** @param {"timer" | "frame"} series @param {number} handle */
function noteHandle(series, handle) {
  if (handle !== handles[series] + 1) handles.gaps++;
  return (handles[series] = handle);
}

/** Whether the page has set a timer since the observer last did. */
export function hasSetTimer() {
  const gaps = handles.gaps;
  clearTimeout(noteHandle("timer", setTimeout(() => {})));
  return handles.gaps !== gaps;
}

/** @param {number} ms @returns {Promise<void>} */
export function after(ms) {
  return new Promise((resolve) => noteHandle("timer", setTimeout(resolve, ms)));
}

/** Sets a timer, and leaves any gap before it for `hasSetTimer` to find. @param {() => void} callback @param {number} ms */
export function inBackground(callback, ms) {
  const handle = setTimeout(callback, ms);
  if (handle === handles.timer + 1) handles.timer = handle;
}

/** Resolves, with the time that it began, after the next frame's callbacks and the tasks they queued. A frame that is not drawn has none. */
export async function nextFrame() {
  await Promise.race([new Promise((resolve) => noteHandle("frame", requestAnimationFrame(resolve))), after(100)]);
  const began = Date.now();
  await after(0);
  return began;
}

/** Calls back in each frame and after each change, until it is stopped or `ms` are over. @param {() => void} callback @param {number} ms */
export function onEveryChange(callback, ms) {
  const until = performance.now() + ms;
  let handle = 0;
  const stop = () => {
    mutationWaiters.delete(callback);
    cancelAnimationFrame(handle);
  };
  const again = () => {
    handle = noteHandle("frame", requestAnimationFrame(() => {
      callback();
      if (performance.now() < until) again();
      else stop();
    }));
  };
  mutationWaiters.add(callback);
  again();
  return stop;
}

/** Transitions and animations that will soon be over. An endless one is never waited for. */
function briefAnimations() {
  return dom.getAnimations().filter((animation) => {
    const left = Number(animation.effect?.getComputedTiming().endTime) - Number(animation.currentTime);
    const moves = !(animation instanceof CSSTransition) || !/color|shadow|outline|border|background|fill|stroke/.test(animation.transitionProperty);
    return animation.playState === "running" && moves && left <= 600;
  });
}

/** How much the page had changed and scheduled when it was last found at rest. */
let activityAtRest = -1;

/** Whether the page has changed nothing and scheduled nothing since then, so that a frame would bring no news. */
async function isStillAtRest() {
  await after(0);
  cancelAnimationFrame(noteHandle("frame", requestAnimationFrame(() => {})));
  return !hasSetTimer() && mutationCount + handles.gaps === activityAtRest && !briefAnimations().length;
}

/**
 * Resolves with the time of a frame in which nothing changed, or with 0 after a few in which things did.
 * @param {boolean} onlyTyped The input since the last rest scrolled nothing and moved no pointer, which a page hears of only in a frame.
 */
export async function quiet(onlyTyped) {
  if (onlyTyped && (await isStillAtRest())) return Date.now();
  for (let round = 0; round < 4; round++) {
    const before = mutationCount;
    const began = await nextFrame();
    const running = round < 2 ? briefAnimations() : [];
    if (running.length) {
      await Promise.race([Promise.allSettled(running.map((animation) => animation.finished)), after(650)]);
    } else if (mutationCount === before) {
      activityAtRest = mutationCount + handles.gaps;
      return began;
    }
  }
  return 0;
}

/** Resolves at the next change, or after `ms`. @param {number} ms @returns {Promise<void>} */
export function changed(ms) {
  return new Promise((resolve) => {
    const wake = () => {
      mutationWaiters.delete(wake);
      resolve();
    };
    mutationWaiters.add(wake);
    after(ms).then(wake);
  });
}

/**
 * Whether the page's text or structure changes in the next `ms`, and how much it then has of both. Styles that only animate do not count.
 * @param {number} ms
 */
export async function changesWithin(ms) {
  const [before, began] = [contentChanges, performance.now()];
  await after(ms);
  const changed = contentChanges !== before;
  const working = performance.now() - began > 1.25 * ms; // a late timer means that its scripts are at work
  const root = dom.documentElement();
  return { changed, working, size: changed ? dom.querySelectorAll(root, "*").length + (dom.textContent(root) ?? "").length : 0 };
}

/** Whether nothing can change the page by itself: it has no script and no frame, and has never set a timer. */
export function isStatic() {
  hasSetTimer();
  return handles.gaps === 0 && !dom.querySelector(dom.documentElement(), "script, iframe, frame, object, embed, [onload], meta[http-equiv=refresh i]");
}
