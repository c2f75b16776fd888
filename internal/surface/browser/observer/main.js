// The observer reads a page for Interlock. It runs in an isolated world, where the page can neither see nor
// change it. This module is the entry point: after a change to any, run `go generate` to rebuild ../observer.bundle.js.

import { accountForm } from "./account.js";
import { beginCall } from "./cache.js";
import { chosenNames, findOptions, listPoint, readChoice } from "./choice.js";
import { controlsAround } from "./controls.js";
import { takeDownload, watchDownloads } from "./downloads.js";
import { saveLocal, takePDFs } from "./embedded.js";
import { readText } from "./extract.js";
import { afterPress, beginTyping, cancelPress, endPress, endSubmit, endTyping, guardInput, guardPress, guardSubmit, keyPause, keyboardIsSafe, readAfterLeaving, selectsAll, showsBeside, takesDrop } from "./input.js";
import { cursorAt, openMenu } from "./overlay.js";
import { adopt, hostsToProbe } from "./probe.js";
import { changed, changesWithin, isStatic, nextFrame, quiet, watchPage } from "./quiet.js";
import { readRecords } from "./records.js";
import { elementOf, refCounter } from "./refs.js";
import { Refusal } from "./refusal.js";
import { pointAt, screenAreas, selection } from "./screen.js";
import { clearStorage } from "./storage.js";
import { beginTable, findNext, findTable, placeOf, readTable } from "./table.js";
import { aim, aimThrough, inspect, inspectRun, linkTo, pointer, readBack } from "./target.js";
import { learnSecrets, mark, maskKnownSecrets } from "./values.js";
import { locate, look, namesOf } from "./view.js";

/** @type {Record<string, (...args: any[]) => unknown>} */
const methods = {
  look, locate, namesOf, inspect, inspectRun, readBack, readChoice, chosenNames, findOptions, listPoint, keyboardIsSafe, linkTo, aim, aimThrough,
  screenAreas, pointAt, selection, changed, nextFrame,
  quiet: async (onlyTyped) => ({ stillAt: await quiet(onlyTyped), download: takeDownload() }),
  guardPress, afterPress, cancelPress, endPress, beginTyping, keyPause, endTyping, readAfterLeaving, showsBeside, guardSubmit, endSubmit,
  arrived: () => pointer.arrived,
  selectsAll, takesDrop, hideSecrets: maskKnownSecrets,
  mark, takePDFs, saveLocal,
  beginTable, readTable, placeOf, findTable, findNext,
  readText, readRecords, controlsAround, changesWithin, isStatic, clearStorage, accountForm, openMenu, cursorAt,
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

  element: elementOf,
  guardInput,
  hostsToProbe,
  adopt,
};

watchPage();
watchDownloads();
// Under a symbol, since an element's id names a global in every world.
Reflect.set(globalThis, Symbol.for("observer"), observer);
