// Tells when the page has stopped changing.

let mutationCount = 0;
/** @type {Set<() => void>} */
const mutationWaiters = new Set();

const mutationWatcher = new MutationObserver((records) => {
  for (const { attributeName, oldValue, target } of records) {
    if (attributeName === "type" && oldValue?.toLowerCase() === "password" && target instanceof Element) passwordFields.add(target);
  }
  noteChanges(records);
  mutationCount++;
  for (const wake of mutationWaiters) wake();
});

/** @type {WeakSet<Node>} */
const watchedRoots = new WeakSet();

/** @param {Document | ShadowRoot} root */
function watchRoot(root) {
  knownRoots.add(root);
  if (watchedRoots.has(root)) return;
  watchedRoots.add(root);
  mutationWatcher.observe(root, { subtree: true, childList: true, characterData: true, attributes: true, attributeOldValue: true });
}

watchRoot(document);
addEventListener("scroll", () => mutationCount++, { capture: true, passive: true });

/** @param {number} ms @returns {Promise<void>} */
function after(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** Resolves, with the time that it began, after the next frame's callbacks and the tasks they queued. A frame that is not drawn has none. */
async function nextFrame() {
  await Promise.race([new Promise((resolve) => requestAnimationFrame(resolve)), after(100)]);
  const began = Date.now();
  await after(0);
  return began;
}

/** Transitions and animations that will soon be over. An endless one is never waited for. */
function briefAnimations() {
  return document.getAnimations().filter((animation) => {
    const left = Number(animation.effect?.getComputedTiming().endTime) - Number(animation.currentTime);
    const moves = !(animation instanceof CSSTransition) || !/color|shadow|outline|border|background|fill|stroke/.test(animation.transitionProperty);
    return animation.playState === "running" && moves && left <= 600;
  });
}

/** Resolves with the time of a frame in which nothing changed, or with 0 after a few in which things did. */
async function quiet() {
  for (let round = 0; round < 4; round++) {
    const before = mutationCount;
    const began = await nextFrame();
    const running = round < 2 ? briefAnimations() : [];
    if (running.length) await Promise.race([Promise.allSettled(running.map((animation) => animation.finished)), after(650)]);
    else if (mutationCount === before) return began;
  }
  return 0;
}

/** Resolves at the next change, or after `ms`. @param {number} ms @returns {Promise<void>} */
function changed(ms) {
  return new Promise((resolve) => {
    const wake = () => {
      mutationWaiters.delete(wake);
      resolve();
    };
    mutationWaiters.add(wake);
    setTimeout(wake, ms);
  });
}
