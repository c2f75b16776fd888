// Fills in a form's passkey field with the browser's answer to the server's challenge.

import { browserKey } from "./browser.js";

/** @param {string} use "create" or "get" */
async function askBrowser(use) {
  if (!("PublicKeyCredential" in window && "parseRequestOptionsFromJSON" in PublicKeyCredential)) throw new Error("This browser has no passkeys here. Use a passphrase.");
  const response = await fetch(`/console/passkey/${use}`, { method: "POST", body: new URLSearchParams({ browser_key: browserKey }) });
  const options = await response.json();
  if (!response.ok) throw new Error(options.message);
  if (use === "create") return navigator.credentials.create({ publicKey: PublicKeyCredential.parseCreationOptionsFromJSON(options) });
  return navigator.credentials.get({ publicKey: PublicKeyCredential.parseRequestOptionsFromJSON(options) });
}

const form = /** @type {HTMLFormElement} */ (document.querySelector("form[data-passkey]"));
const problem = /** @type {HTMLElement} */ (form.querySelector("[role=alert]"));

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    form.passkey.value = JSON.stringify(await askBrowser(form.dataset.passkey ?? ""));
    form.submit();
  } catch (error) {
    const cancelled = error instanceof DOMException && error.name === "NotAllowedError";
    problem.textContent = cancelled ? "No passkey was given. Try again, or use a passphrase." : error instanceof Error ? error.message : String(error);
    problem.hidden = false;
  }
});
