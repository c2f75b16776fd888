// Sends a person's inputs in order, one request at a time. Each is recorded, so those that wait are joined where they can be.

import { browserKey } from "../browser.js";

/**
 * @typedef {object} Input As in api.Action.
 * @property {string} kind
 * @property {number} [x]
 * @property {number} [y]
 * @property {number} [dx]
 * @property {number} [dy]
 * @property {string} [button]
 * @property {number} [count]
 * @property {string[]} [modifiers]
 * @property {string} [text]
 * @property {string} [key]
 * @property {string} [url]
 * @property {string[]} [values]
 * @property {boolean} [accept]
 */

/** In characters, so that any text fits the server's limit in bytes. */
const MOST_TEXT = 500;
const MOST_INPUTS = 50;
/** The least time between two requests that only move the mouse or turn the wheel. */
const GLIDE_GAP = 50;

/** @param {Input} input */
function glides({ kind }) {
  return kind === "mouse_move" || kind === "wheel";
}

export class Inputs {
  /** Resolves once nothing waits. @type {Promise<void> | null} */
  sending = null;
  /** @type {Input[]} */
  #queue = [];
  #wake = () => {};

  /** @param {string} address @param {(problem: string) => void} report Is given "" once a press has worked. */
  constructor(address, report) {
    this.address = address;
    this.report = report;
  }

  /** @param {Input} input */
  add(input) {
    const last = this.#queue.at(-1);
    if (last?.kind === "wheel" && input.kind === "wheel") Object.assign(input, { dx: (last.dx ?? 0) + (input.dx ?? 0), dy: (last.dy ?? 0) + (input.dy ?? 0) });
    if (last?.kind === input.kind && glides(input)) this.#queue.pop();
    this.#queue.push(input);
    if (!glides(input)) this.#wake();
    this.sending ??= this.#sendAll();
  }

  /** @param {string} text */
  type(text) {
    const waiting = this.#queue.at(-1)?.kind === "type" ? this.#queue.pop()?.text : "";
    const characters = [...(waiting + text)];
    while (characters.length) this.add({ kind: "type", text: characters.splice(0, MOST_TEXT).join("") });
  }

  async #sendAll() {
    for (let batch; (batch = this.#queue.splice(0, MOST_INPUTS)).length; ) {
      const began = performance.now();
      const problem = await this.#send(batch);
      if (problem) {
        // After a lost Tab, a password would go into the wrong field. A button must still come up.
        const lost = this.#queue.splice(0);
        this.#queue = lost.filter(({ kind }) => kind === "mouse_up").slice(-1);
        this.report(problem + (lost.some(({ kind }) => kind === "type" || kind === "press") ? " What you typed after it was not sent." : ""));
      } else if (batch.some((input) => !glides(input) && input.kind !== "type" && input.kind !== "mouse_up")) {
        this.report("");
      }
      if (batch.every(glides) && this.#queue.every(glides)) {
        await new Promise((resolve) => setTimeout((this.#wake = () => resolve(null)), GLIDE_GAP - (performance.now() - began)));
      }
    }
    this.sending = null;
  }

  /** Returns what went wrong, if anything. @param {Input[]} batch */
  async #send(batch) {
    try {
      const reply = await fetch(this.address, { method: "POST", body: new URLSearchParams({ inputs: JSON.stringify(batch), browser_key: browserKey }) });
      if (reply.ok) return "";
      const { message, hint } = await reply.json().catch(() => ({ message: "That input was refused", hint: "Reload this page, and sign in if it asks." }));
      return `${message.replace(/\.$/, "")}. ${hint ?? ""}`;
    } catch {
      return "Interlock cannot be reached, so that input may not have arrived.";
    }
  }
}
