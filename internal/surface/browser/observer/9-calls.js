// What Interlock calls.

/** @type {Record<string, (...args: any[]) => unknown>} */
const methods = {
  look, locate, namesOf, inspect, inspectRun, readBack, readChoice, keyboardIsSafe, linkTo, aim, aimThrough, warmUp,
  screenAreas, pointAt, selection, quiet, changed, nextFrame,
  guardPress, afterPress, cancelPress, endPress, beginTyping, keyPause, endTyping, readAfterLeaving, showsBeside, guardSubmit, endSubmit,
  arrived: () => pointer.arrived,
  mark,
  readText,
};

/** @param {unknown} result */
function reply(result) {
  return JSON.stringify({ result, nextRef: refCounter.next });
}

const observer = {
  /**
   * Answers in JSON, which crosses the protocol much faster than objects do.
   * @param {string} method @param {number} nextRef @param {unknown[]} args
   */
  call(method, nextRef, ...args) {
    beginCall();
    refCounter.next = Math.max(refCounter.next, nextRef);
    learnSecrets();
    try {
      const result = methods[method](...args);
      return result instanceof Promise ? result.then(reply) : reply(result);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return JSON.stringify({ refusal: { code: error.code, message: error.message }, nextRef: refCounter.next });
    }
  },

  /** @param {string} ref @param {number} option */
  element(ref, option) {
    const element = shownRefs.get(ref)?.element.deref();
    return option >= 0 && element instanceof HTMLSelectElement ? element.options[option] : element;
  },

  guardInput,
  hostsToProbe,
  adopt,
};
