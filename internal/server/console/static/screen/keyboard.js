// A hidden box takes what this browser makes of keys, pastes and input methods, and is emptied at once.

/** @import { Inputs } from "./inputs.js" */

const NAMED_KEY = /^(Enter|Tab|Backspace|Delete|Escape|Home|End|Page(Up|Down)|Arrow(Up|Down|Left|Right)|F([1-9]|1[0-2]))$/;
/** The box always holds this, since some phones report no Backspace in an empty one. */
const FILLER = "\u200b";

/** The chord for a key that types no text, or "". Pasting is left to this browser, which turns it into text. @param {KeyboardEvent} event */
function chordOf(event) {
  const { key, shiftKey, altKey } = event;
  const control = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  if (event.isComposing || event.keyCode === 229 || !(NAMED_KEY.test(key) || (control && !altKey && /^[abiksuyz]$/i.test(key)))) return "";
  return `${control ? "Control+" : ""}${altKey ? "Alt+" : ""}${shiftKey ? "Shift+" : ""}${key}`;
}

/** @param {HTMLTextAreaElement} box @param {Inputs} inputs @param {() => void} leave @param {AbortSignal} signal */
export function forwardKeyboard(box, inputs, leave, signal) {
  box.value = FILLER;
  const flush = () => {
    inputs.type(box.value.replace(FILLER, ""));
    box.value = FILLER;
    box.classList.remove("composing");
  };
  box.addEventListener("input", (event) => /** @type {InputEvent} */ (event).isComposing || flush(), { signal });
  box.addEventListener("compositionstart", () => box.classList.add("composing"), { signal });
  box.addEventListener("compositionend", flush, { signal });
  box.addEventListener("beforeinput", (event) => {
    // A phone's keyboard tells of these in no other way.
    const key = { deleteContentBackward: "Backspace", insertLineBreak: "Enter" }[event.inputType];
    if (!key || event.isComposing) return;
    event.preventDefault();
    inputs.add({ kind: "press", key });
  }, { signal });
  document.addEventListener("keydown", (event) => {
    if (event.target === document.body && event.key !== "Tab") box.focus({ preventScroll: true });
    if (document.activeElement !== box) return;
    event.stopPropagation(); // it is no key for the console
    const key = chordOf(event);
    if (!key) return;
    event.preventDefault();
    if (key === "Shift+Escape") leave();
    else inputs.add({ kind: "press", key });
  }, { capture: true, signal });
}
