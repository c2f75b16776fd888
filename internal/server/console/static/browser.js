// A browser sends its cookies to every port of a host, so a page that the agent serves on this machine could take the
// sign-in's. Storage is kept for each port. A sign-in is tied to this key, and decides nothing without it.

/** @type {string} */
export const browserKey = (localStorage.browserKey ??= crypto.getRandomValues(new Uint32Array(6)).join("-"));

document.addEventListener("formdata", ({ target, formData }) => {
  if (/** @type {HTMLFormElement} */ (target).getAttribute("method") === "post") formData.set("browser_key", browserKey);
}, { capture: true });
