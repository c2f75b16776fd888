// What stands around a control, by which Interlock guesses whether using it writes.

const DIALOGS = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true], [popover]";
const DIALOG_CLASS = new RegExp(SIGNS.dialogClass, "i");
/** More text than this is a page, and not a question. */
const PROMPT_LIMIT = 400;

/** @param {Element} element */
function surroundingsOf(element) {
  const stored = newlyStored();
  if (!isField(element)) return { icon: iconOf(element), ...promptOf(element), stored };
  const button = [...(element.form?.querySelectorAll("button, input[type=submit], input[type=image]") ?? [])].find((candidate) => candidate.matches(":default"));
  return { button: button ? nameOf(button) : "", stored };
}

/** What the markup calls a control's picture. @param {Element} element */
function iconOf(element) {
  const parts = [element, ...element.querySelectorAll("*")].slice(0, 12);
  const names = parts.flatMap((part) => [
    ...["class", "id", "title", "alt", "name", "icon", "data-icon", "data-testid", "data-action", "data-tooltip", "data-original-title"].map((name) => part.getAttribute(name)),
    ...[part.getAttribute("src"), part.localName === "use" ? (part.getAttribute("href") ?? part.getAttribute("xlink:href")) : "", styleOf(part).backgroundImage].map(fileName),
  ]);
  return clip(tidy(names.filter(Boolean).join(" ")), 500);
}

/** @param {string | null} address */
function fileName(address) {
  return !address || address === "none" || address.includes("data:") ? "" : address.split("?")[0].split("/").at(-1);
}

/** The words of the dialog that a control is in, or else the nearest that ask something. @param {Element} element */
function promptOf(element) {
  let prompt = "";
  let inDialog = false;
  for (let box = parentOf(element); box instanceof HTMLElement; box = parentOf(box)) {
    if (box.querySelectorAll("*").length > PROMPT_LIMIT) break;
    const text = tidy(box.innerText);
    if (text.length > PROMPT_LIMIT) break;
    if (!/[?？؟]/.test(prompt)) prompt = text;
    inDialog = box.matches(DIALOGS) || (box !== document.body && DIALOG_CLASS.test(box.getAttribute("class") ?? ""));
    if (box.matches(DIALOGS) || (inDialog && /[?？؟]/.test(prompt))) break;
  }
  return { prompt, inDialog };
}

/** The last value that was reported under each name. @type {Map<string, string>} */
const reportedStored = new Map();

/** What the page keeps in its storage and its meta tags, and has not been reported. */
function newlyStored() {
  const kept = [...document.querySelectorAll("meta[name*=token i], meta[name*=csrf i]")].map((meta) => [meta.getAttribute("name") ?? "", meta.getAttribute("content") ?? ""]);
  try {
    for (const storage of [localStorage, sessionStorage]) {
      for (let i = 0; i < Math.min(storage.length, 200); i++) {
        const name = storage.key(i) ?? "";
        kept.push([name, storage.getItem(name) ?? ""]);
      }
    }
  } catch {
    // A sandboxed frame has no storage.
  }
  const fresh = kept.filter(([name, value]) => value.length < 20_000 && reportedStored.get(name) !== value);
  for (const [name, value] of fresh) reportedStored.set(name, value);
  return fresh.map(([name, value]) => ({ name, value }));
}
