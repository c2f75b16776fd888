// Keeps a session's screen up to date, and sends a person's input without leaving the page.

import { browserKey } from "./browser.js";

const FRAME_GAP = 400;
/** In characters, so that any text fits the server's limit in bytes. */
const MOST_TEXT = 500;
const NAMED_KEY = /^(Enter|Tab|Backspace|Delete|Escape|Home|End|Page(Up|Down)|Arrow(Up|Down|Left|Right)|F([1-9]|1[0-2]))$/;

const screen = /** @type {HTMLImageElement | HTMLInputElement | null} */ (document.querySelector("[data-frames]"));
const caption = document.querySelector("[data-caption]");
const keyboard = /** @type {HTMLTextAreaElement | null} */ (document.querySelector("[data-keyboard]"));
let frame = new Image();
let shownAt = "";

async function showFrame() {
  const next = new Image();
  next.src = `${screen?.dataset.frames}&at=${Date.now()}`;
  await next.decode();
  frame = next;
  shownAt = new Date().toLocaleTimeString();
  if (screen) screen.src = next.src;
  screen?.closest("figure")?.removeAttribute("hidden");
}

async function keepShowing() {
  if (!document.hidden) {
    const isLive = await showFrame().then(() => true, () => false); // the last frame stays
    if (caption && shownAt) caption.textContent = isLive ? "The session's screen, live." : `The session's screen at ${shownAt}. There is no newer picture.`;
  }
  setTimeout(keepShowing, FRAME_GAP);
}

/** @param {string} html */
function parse(html) {
  return new DOMParser().parseFromString(html, "text/html");
}

/** @param {Element | null} problem */
function showProblem(problem) {
  document.querySelector("[role=alert]")?.remove();
  if (problem) document.querySelector("main")?.prepend(problem);
}

/** @param {string} text */
function alertOf(text) {
  return Object.assign(document.createElement("p"), { role: "alert", className: "note bad", textContent: text });
}

/** Input that waits its turn, oldest first. @type {Record<string, string>[]} */
const queue = [];
/** Resolves once the queue is empty. @type {Promise<void> | null} */
let sending = null;

/** Returns what went wrong, if anything. @param {Record<string, string>} input */
async function send(input) {
  try {
    const reply = await fetch(keyboard?.dataset.keyboard ?? "", { method: "POST", body: new URLSearchParams({ ...input, browser_key: browserKey }), redirect: "manual" });
    if (reply.type === "opaqueredirect") return null;
    return parse(await reply.text()).querySelector("[role=alert]") ?? alertOf("That input was refused. Reload this page.");
  } catch {
    return alertOf("Interlock cannot be reached, so that input may not have arrived.");
  }
}

async function sendAll() {
  for (let input; (input = queue.shift()); ) {
    const problem = await send(input);
    // After a lost Tab, a password would go into the wrong field.
    if (problem && queue.splice(0).length) problem.append(" What you typed after it was not sent.");
    if (problem || !("text" in input)) showProblem(problem);
  }
  sending = null;
}

/** @param {Record<string, string>} input */
function enqueue(input) {
  queue.push(input);
  sending ??= sendAll();
}

/** @param {string} text */
function enqueueText(text) {
  const waiting = queue.at(-1)?.text === undefined ? "" : queue.pop()?.text;
  const characters = [...(waiting + text)];
  while (characters.length) enqueue({ text: characters.splice(0, MOST_TEXT).join("") });
}

/** The chord for a key that types no text, or "". Pasting is left to this browser, which turns it into text. @param {KeyboardEvent} event */
function chordOf(event) {
  const { key, shiftKey, altKey } = event;
  const control = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  if (event.isComposing || event.keyCode === 229 || !(NAMED_KEY.test(key) || (control && !altKey && /^[azy]$/i.test(key)))) return "";
  return `${control ? "Control+" : ""}${altKey ? "Alt+" : ""}${shiftKey ? "Shift+" : ""}${key}`;
}

/** The box takes what this browser makes of keys, pastes and input methods, and is emptied at once. @param {HTMLTextAreaElement} box */
function forwardKeyboard(box) {
  const flush = () => {
    enqueueText(box.value);
    box.value = "";
  };
  box.addEventListener("input", (event) => /** @type {InputEvent} */ (event).isComposing || flush());
  box.addEventListener("compositionend", flush);
  box.addEventListener("beforeinput", (event) => {
    // A phone's keyboard tells of these in no other way.
    const key = { deleteContentBackward: "Backspace", insertLineBreak: "Enter" }[event.inputType];
    if (!key || event.isComposing) return;
    event.preventDefault();
    enqueue({ key });
  });
  document.addEventListener("keydown", (event) => {
    if (event.target === screen || (event.target === document.body && event.key !== "Tab")) box.focus({ preventScroll: true });
    const key = document.activeElement === box ? chordOf(event) : "";
    if (!key) return;
    event.preventDefault();
    if (key === "Shift+Escape") /** @type {HTMLElement} */ (document.querySelector("input[name=text]")).focus();
    else enqueue({ key });
  });
  screen?.addEventListener("click", () => box.focus({ preventScroll: true }));
}

/** @param {SubmitEvent} event */
function submitInput(event) {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (!form.matches("[data-input]")) {
    if (!sending) return;
    event.preventDefault(); // handing back waits for the last key
    void sending.then(() => form.requestSubmit(event.submitter));
    return;
  }
  event.preventDefault();
  const input = Object.fromEntries([...new FormData(form, event.submitter)].map(([name, value]) => [name, String(value)]));
  // A click comes in this page's pixels, and the screen is drawn smaller.
  const scale = screen && frame.naturalWidth ? frame.naturalWidth / screen.clientWidth : 1;
  for (const axis of "at.x" in input ? ["at.x", "at.y"] : []) input[axis] = String(Math.round(Number(input[axis]) * scale));
  form.reset();
  if ("text" in input) enqueueText(input.text);
  else enqueue(input);
}

/** Brings in what has changed without a reload, which would lose keys. */
async function refresh() {
  const page = parse(await (await fetch(location.pathname)).text());
  const held = page.querySelector("[data-held]");
  if (!held || !page.querySelector("[data-keyboard]")) return location.reload();
  document.querySelector("[data-held]")?.replaceWith(held);
  document.body.dataset.live = page.body.dataset.live;
  document.dispatchEvent(new Event("refreshed"));
}

if (keyboard) {
  forwardKeyboard(keyboard);
  document.addEventListener("submit", submitInput, { capture: true });
  document.addEventListener("outdated", (event) => {
    event.preventDefault();
    refresh().catch(() => location.reload());
  });
}
if (screen) void keepShowing();
