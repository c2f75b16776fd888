// <live-screen> shows a session's screen as it changes. With data-inputs, it also passes on a person's mouse and keys.

import { watchFrames } from "./screen/frames.js";
import { Inputs } from "./screen/inputs.js";
import { forwardKeyboard } from "./screen/keyboard.js";
import { Overlay } from "./screen/overlay.js";
import { forwardMouse, followTouch } from "./screen/pointer.js";
import { Zoom } from "./screen/zoom.js";
/** @import { Frame, Problem } from "./screen/frames.js" */

class LiveScreen extends HTMLElement {
  #life = new AbortController();
  #shownAt = "";
  /** @type {Overlay | undefined} */
  #overlay;

  /** @template {HTMLElement} [T=HTMLElement] @param {string} selector */
  #part(selector) {
    return /** @type {T} */ (this.querySelector(selector));
  }

  connectedCallback() {
    const { signal } = (this.#life = new AbortController());
    const canvas = /** @type {HTMLCanvasElement} */ (this.#part("canvas"));
    const zoom = new Zoom(this.#part(".pane"), canvas);
    for (const button of this.querySelectorAll("button")) {
      if (button.dataset.zoom) button.addEventListener("click", () => zoom.by(Number(button.dataset.zoom)), { signal });
    }
    followTouch(canvas, zoom, this.dataset.inputs ? this.#control(canvas, signal) : undefined, signal);
    watchFrames(this.dataset.frames ?? "", (frame, picture) => this.#show(canvas, frame, picture), (problem) => this.#stop(canvas, problem), signal);
  }

  disconnectedCallback() {
    this.#life.abort();
  }

  /** @param {HTMLCanvasElement} canvas @param {AbortSignal} signal */
  #control(canvas, signal) {
    const box = /** @type {HTMLTextAreaElement} */ (this.#part("[data-keyboard]"));
    const inputs = new Inputs(this.dataset.inputs ?? "", (problem) => say(this.#part("[data-problem]"), problem));
    const focus = () => box.focus({ preventScroll: true });
    this.#overlay = new Overlay(this, canvas, inputs, focus, signal);
    forwardKeyboard(box, inputs, () => this.#part("input[name=text]").focus(), signal);
    forwardMouse(canvas, inputs, focus, signal);
    this.#part("[data-show-keyboard]").addEventListener("click", focus, { signal });
    document.addEventListener("submit", (event) => submit(event, inputs), { capture: true, signal });
    // Whenever this page is fetched again, the server can then tell someone who has lost the controls.
    history.replaceState(null, "", `${location.pathname.replace(/(\/sessions\/\w+)\/.*/, "$1")}?had_controls`);
    if (matchMedia("(any-pointer: fine)").matches) focus();
    return inputs;
  }

  /** @param {HTMLCanvasElement} canvas @param {Frame} frame @param {ImageBitmap | undefined} picture */
  #show(canvas, frame, picture) {
    if (this.#overlay && !frame.in_control) return loseControls();
    if (picture) {
      if (canvas.width !== picture.width || canvas.height !== picture.height) Object.assign(canvas, { width: picture.width, height: picture.height });
      canvas.getContext("2d")?.drawImage(picture, 0, 0);
      this.querySelector(".pane img")?.remove();
      this.hidden = canvas.hidden = false;
    }
    this.#shownAt = new Date().toLocaleTimeString();
    this.classList.remove("stale");
    document.documentElement.classList.remove("unreachable");
    say(this.#part("[data-caption]"), frame.loading ? "The next page is loading." : frame.waiting ? "The page waits for an answer, or for its held write." : "The session's screen, live.");
    this.#overlay?.show(frame);
    if (this.#overlay) say(this.#part("[data-note]"), frame.note ?? "");
  }

  /** @param {HTMLCanvasElement} canvas @param {Problem} problem */
  #stop(canvas, problem) {
    if (problem.code === "forbidden" && this.#overlay) return loseControls();
    if (problem.code === "unauthenticated") canvas.getContext("2d")?.clearRect(0, 0, canvas.width, canvas.height);
    this.classList.toggle("stale", problem.code !== "conflict");
    document.documentElement.classList.toggle("unreachable", /^(unavailable|session_ended|unauthenticated)$/.test(problem.code));
    const last = this.#shownAt ? `The session's screen at ${this.#shownAt}.` : "The last picture that was stored.";
    say(this.#part("[data-caption]"), `${last} There is no newer picture: ${problem.message.replace(/\.$/, "")}.`);
  }
}

/** @param {HTMLElement} element @param {string} text */
function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
  element.hidden = !text;
}

let leaving = false;

/** The page then says who has them, or that the agent does. */
function loseControls() {
  if (!leaving) location.reload();
  leaving = true;
}

/** @param {SubmitEvent} event @param {Inputs} inputs */
function submit(event, inputs) {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.matches("[data-dialog]")) return;
  if (!form.matches("[data-input]")) {
    if (!inputs.sending) return void (leaving = form.matches("[data-leaves]"));
    event.preventDefault(); // handing back waits for the last key
    void inputs.sending.then(() => form.requestSubmit(event.submitter));
    return;
  }
  event.preventDefault();
  const { text, key, address } = Object.fromEntries([...new FormData(form, event.submitter)].map(([name, value]) => [name, String(value)]));
  if (text !== undefined) {
    form.reset();
    return inputs.type(text);
  }
  /** @type {HTMLElement | null} */ (form.querySelector("input:focus"))?.blur();
  inputs.add(key ? { kind: "press", key } : address ? { kind: "navigate", url: address.trim() } : { kind: "back" });
}

customElements.define("live-screen", LiveScreen);
