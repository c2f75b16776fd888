// Messages that float over the page, so that they move nothing.

/** Shows a message in place of any of that name or, with no text, takes it away.
 * @param {string} name @param {string} [text] @param {{label: string, run: () => void}} [action] */
export function toast(name, text, action) {
  const old = document.querySelector(`[data-toast="${name}"]`);
  if (!action && old?.textContent === text) return;
  old?.remove();
  if (!text) return;
  const message = Object.assign(document.createElement("p"), { textContent: text });
  message.dataset.toast = name;
  if (action) message.append(" ", Object.assign(document.createElement("button"), { textContent: action.label, onclick: action.run }));
  document.querySelector(".toasts")?.append(message);
}
