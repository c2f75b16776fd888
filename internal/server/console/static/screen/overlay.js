// Draws what a browser would around its page: the address, the pointer, an open drop-down and a dialog.

/** @import { Frame, Menu } from "./frames.js" */
/** @import { Inputs } from "./inputs.js" */

export class Overlay {
  #shownMenu = "";

  /** @param {HTMLElement} root @param {HTMLCanvasElement} canvas @param {Inputs} inputs @param {() => void} focus @param {AbortSignal} signal */
  constructor(root, canvas, inputs, focus, signal) {
    this.canvas = canvas;
    this.focus = focus;
    this.address = /** @type {HTMLInputElement} */ (root.querySelector("[name=address]"));
    this.menu = /** @type {HTMLElement} */ (root.querySelector("[data-menu]"));
    this.dialog = /** @type {HTMLFormElement} */ (root.querySelector("[data-dialog]"));
    this.answer = /** @type {HTMLInputElement} */ (root.querySelector("[name=answer]"));

    // The keyboard stays with the page, whose own menu answers to it.
    this.menu.addEventListener("mousedown", (event) => event.preventDefault(), { signal });
    this.menu.addEventListener("click", ({ target }) => {
      if (!(target instanceof HTMLElement) || target.ariaDisabled !== "false") return;
      inputs.add({ kind: "select", count: Number(target.dataset.index), values: [target.textContent ?? ""] });
      this.menu.hidden = true;
    }, { signal });
    this.dialog.addEventListener("submit", (event) => {
      event.preventDefault();
      inputs.add({ kind: "dialog", accept: event.submitter?.getAttribute("value") !== "cancel", text: this.answer.value });
      this.dialog.reset();
    }, { signal });
  }

  /** @param {Frame} frame */
  show({ address, cursor, menu, dialog, loading }) {
    if (document.activeElement !== this.address) this.address.value = address ?? "";
    this.canvas.style.cursor = loading ? "progress" : cursor && cursor !== "none" ? cursor : "";
    if (this.#shownMenu !== (this.#shownMenu = JSON.stringify(menu ?? null))) this.#showMenu(menu);

    const [opens, hadFocus] = [dialog && this.dialog.hidden, this.dialog.contains(document.activeElement)];
    this.dialog.hidden = !dialog;
    this.canvas.inert = Boolean(dialog); // a click would cancel it
    if (!dialog) return void (hadFocus && this.focus());
    /** @type {HTMLElement} */ (this.dialog.querySelector("[data-question]")).textContent = dialog.text;
    this.answer.hidden = dialog.kind !== "prompt";
    // Not OK, which a key that was meant for the page would press.
    if (opens) /** @type {HTMLElement} */ (this.dialog.querySelector("input:not([hidden]), [value=cancel]")).focus();
  }

  /** @param {Menu | undefined} menu */
  #showMenu(menu) {
    this.menu.hidden = !menu;
    if (!menu) return;
    this.menu.replaceChildren();
    let parent = this.menu;
    for (const [index, { label, group, selected, usable }] of menu.options.entries()) {
      if (group !== menu.options[index - 1]?.group) {
        parent = group ? this.menu.appendChild(Object.assign(document.createElement("div"), { role: "group", ariaLabel: group })) : this.menu;
      }
      const option = Object.assign(document.createElement("div"), { role: "option", textContent: label, ariaSelected: String(Boolean(selected)), ariaDisabled: String(!usable) });
      parent.appendChild(option).dataset.index = String(index);
    }
    const stage = /** @type {HTMLElement} */ (this.menu.parentElement).getBoundingClientRect();
    const picture = this.canvas.getBoundingClientRect();
    const scale = picture.width / this.canvas.width;
    const place = (/** @type {number} */ wanted, /** @type {number} */ room) => `${Math.max(0, Math.min(wanted, room))}px`;
    this.menu.style.left = place(picture.left - stage.left + menu.left * scale, stage.width - this.menu.offsetWidth);
    this.menu.style.top = place(picture.top - stage.top + menu.bottom * scale, innerHeight - stage.top - this.menu.offsetHeight);
    this.menu.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
  }
}
