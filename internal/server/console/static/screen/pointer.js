// Turns a mouse, or fingers, into the session's mouse.

/** @import { Inputs } from "./inputs.js" */
/** @import { Zoom } from "./zoom.js" */
/** @typedef {{x: number, y: number}} Point */

const BUTTONS = ["left", "middle", "right"];
/** How far a finger may slip in a tap, and how long it must rest to hold. */
const SLIP = 8;
const HOLD = 450;
const DOUBLE_TAP = 350;

/** A point of the window, on the session's screen. @param {HTMLCanvasElement} canvas @param {Point} point */
function onScreen(canvas, { x, y }) {
  const box = canvas.getBoundingClientRect();
  const within = (/** @type {number} */ share, /** @type {number} */ size) => Math.max(0, Math.min(size - 1, Math.round(share * size)));
  return { x: within((x - box.left) / box.width, canvas.width), y: within((y - box.top) / box.height, canvas.height) };
}

/** @param {MouseEvent} event */
function modifiersOf({ ctrlKey, metaKey, shiftKey, altKey }) {
  return Object.entries({ Control: ctrlKey || metaKey, Shift: shiftKey, Alt: altKey }).flatMap(([name, held]) => (held ? [name] : []));
}

/** @param {HTMLCanvasElement} canvas @param {Inputs} inputs @param {() => void} focus @param {AbortSignal} signal */
export function forwardMouse(canvas, inputs, focus, signal) {
  /** @type {{button: string, count: number} | null} */
  let pressed = null;
  const add = (/** @type {string} */ kind, /** @type {MouseEvent} */ event, more = {}) => inputs.add({ kind, ...onScreen(canvas, event), modifiers: modifiersOf(event), ...more });
  canvas.addEventListener("mousedown", (event) => {
    event.preventDefault();
    focus();
    if (pressed) add("mouse_up", event, pressed);
    pressed = BUTTONS[event.button] ? { button: BUTTONS[event.button], count: event.detail } : null;
    if (pressed) add("mouse_down", event, pressed);
  }, { signal });
  // A drag goes on outside the picture.
  addEventListener("mousemove", (event) => (pressed || event.target === canvas) && add("mouse_move", event), { signal });
  addEventListener("mouseup", (event) => {
    if (pressed) add("mouse_up", event, pressed);
    pressed = null;
  }, { signal });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault(), { signal });
  canvas.addEventListener("wheel", (event) => {
    if (event.ctrlKey) return; // this browser's own zoom
    event.preventDefault();
    const unit = [1, 40, canvas.height][event.deltaMode];
    add("wheel", event, { dx: event.deltaX * unit, dy: event.deltaY * unit });
  }, { passive: false, signal });
}

/**
 * Two fingers zoom. One pans, and at the picture's edge scrolls the page. A tap clicks; a hold drags or, if it stays, presses the right button.
 * @param {HTMLCanvasElement} canvas @param {Zoom} zoom @param {Inputs | undefined} inputs @param {AbortSignal} signal
 */
export function followTouch(canvas, zoom, inputs, signal) {
  /** @type {Map<number, Point>} */
  const fingers = new Map();
  /** @type {"tap" | "pan" | "drag" | "pinch"} */
  let gesture = "tap";
  let start = { x: 0, y: 0, time: 0 };
  let lastTap = { x: 0, y: 0, time: -Infinity };
  const distance = (/** @type {Point} */ a, /** @type {Point} */ b) => Math.hypot(a.x - b.x, a.y - b.y);
  const add = (/** @type {string} */ kind, /** @type {Point} */ at, more = {}) => inputs?.add({ kind, ...onScreen(canvas, at), ...more });

  canvas.addEventListener("pointerdown", (event) => {
    if (event.pointerType !== "touch") return;
    event.preventDefault(); // or it would come again as a mouse's
    if (gesture === "drag" && fingers.size) add("mouse_up", [...fingers.values()][0]);
    fingers.set(event.pointerId, { x: event.x, y: event.y });
    gesture = fingers.size > 1 ? "pinch" : "tap";
    start = { x: event.x, y: event.y, time: event.timeStamp };
  }, { signal });

  canvas.addEventListener("pointermove", (event) => {
    const was = fingers.get(event.pointerId);
    const now = { x: event.x, y: event.y };
    if (!was || (gesture === "tap" && distance(start, now) < SLIP)) return;
    fingers.set(event.pointerId, now);
    if (gesture === "tap") {
      gesture = inputs && event.timeStamp - start.time > HOLD ? "drag" : "pan";
      if (gesture === "drag") add("mouse_down", start);
    }
    const other = [...fingers].find(([id]) => id !== event.pointerId)?.[1];
    if (other) {
      zoom.by(distance(now, other) / Math.max(1, distance(was, other)), { x: (now.x + other.x) / 2, y: (now.y + other.y) / 2 });
      zoom.pan((was.x - now.x) / 2, (was.y - now.y) / 2);
    } else if (gesture === "drag") {
      add("mouse_move", now);
    } else if (gesture === "pan") {
      const { dx, dy } = zoom.pan(was.x - now.x, was.y - now.y);
      const scale = canvas.width / canvas.clientWidth;
      if (!inputs) scrollBy(0, dy);
      else if (dx || dy) add("wheel", start, { dx: dx * scale, dy: dy * scale });
    }
  }, { signal });

  const lift = (/** @type {PointerEvent} */ event) => {
    const at = fingers.get(event.pointerId);
    fingers.delete(event.pointerId);
    if (at && gesture === "drag") add("mouse_up", at);
    if (!at || gesture !== "tap" || event.type !== "pointerup") return;
    const twice = event.timeStamp - lastTap.time < DOUBLE_TAP && distance(lastTap, at) < 3 * SLIP;
    const press = { button: event.timeStamp - start.time > HOLD ? "right" : "left", count: twice ? 2 : 1 };
    add("mouse_down", at, press);
    add("mouse_up", at, press);
    lastTap = { ...at, time: event.timeStamp };
  };
  canvas.addEventListener("pointerup", lift, { signal });
  canvas.addEventListener("pointercancel", lift, { signal });
}
