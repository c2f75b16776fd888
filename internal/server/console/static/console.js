// Conveniences only: every page works without this.

for (const time of document.querySelectorAll("time")) {
  time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "exact" in time.dataset ? "medium" : "short" });
}

document.addEventListener("input", ({ target }) => {
  if (target instanceof HTMLSelectElement) target.closest(".field")?.classList.toggle("changed", !target.selectedOptions[0].defaultSelected);
  if (!(target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement)) return;
  const field = target.closest(".field");
  if (target instanceof HTMLInputElement && target.type === "checkbox") field?.classList.toggle("removed", target.checked);
  else field?.classList.toggle("changed", target.value !== target.defaultValue);
});

/** @type {EventSource | undefined} */
let stream;
let deciding = false;

// A hidden tab lets go of its stream, since a browser has only six connections to a host.
function listen() {
  stream?.close();
  const address = document.body.dataset.live;
  if (!address || document.hidden || deciding) return;
  stream = new EventSource(address);
  stream.onmessage = () => {
    stream?.close();
    if (!document.dispatchEvent(new Event("outdated", { cancelable: true }))) return; // the page brings itself up to date
    location.replace(location.pathname.replace(/(\/(effects|sessions)\/\w+)\/.*/, "$1") + location.search);
  };
}

document.addEventListener("visibilitychange", listen);
document.addEventListener("refreshed", listen);
document.addEventListener("submit", (event) => {
  if (event.defaultPrevented) return;
  if (deciding) event.preventDefault();
  deciding = true;
  listen();
});
addEventListener("pageshow", () => {
  deciding = false;
  listen();
});
