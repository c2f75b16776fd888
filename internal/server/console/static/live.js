// Keeps the page up to date, and says so when it cannot.

import { disown } from "./patch.js";
import { movesRows, update } from "./steady.js";
import { toast } from "./toast.js";

/** The least time between two updates, and between two tries to reach the server, in milliseconds. */
const GAP = 1000;
/** The server speaks at least every 16 seconds. */
const SILENCE = 40_000;

/** @type {EventSource | undefined} */
let stream;
let timer = 0;
let failures = 0;
let refreshedAt = 0;
let deciding = false;

/** @param {boolean} reached */
function noteReach(reached) {
  failures = reached ? 0 : failures + 1;
  document.documentElement.classList.toggle("offline", failures > 1);
  toast("offline", failures > 1 ? "Interlock cannot be reached, so this page may be out of date. Trying again." : "");
}

/** @param {() => void} next @param {number} delay */
function stopAndThen(next, delay) {
  stream?.close();
  clearTimeout(timer);
  timer = setTimeout(next, delay);
}

function tryAgain() {
  noteReach(false);
  stopAndThen(listen, Math.min(failures, 5) * GAP);
}

/** @param {string} title */
function withoutCount(title) {
  return title.replace(/^\(\d+\) /, "");
}

/** @param {Document} next */
async function show(next) {
  toast("changes");
  // What came of the person's last press is told until the page is about something else.
  if (withoutCount(next.title) !== withoutCount(document.title)) document.querySelector("[data-outcome]")?.remove();
  document.title = next.title;
  await update(next);
}

async function refresh() {
  refreshedAt = Date.now();
  const address = location.pathname + location.search;
  const reply = await fetch(address);
  const next = new DOMParser().parseFromString(await reply.text(), "text/html");
  if (deciding || address !== location.pathname + location.search) return; // whoever changed it fetches again
  if (reply.status >= 500) return tryAgain();
  if (!reply.ok) return location.reload();
  // No one can tell where a finger will land, so there rows move only when the person asks. Someone at the controls must see their write at once.
  if (matchMedia("(pointer: coarse)").matches && movesRows(next) && !document.querySelector("[data-keyboard]")) {
    toast("changes", "This list has changed.", { label: "Show the changes", run: () => void show(next) });
  } else {
    await show(next);
  }
  document.body.dataset.live = next.body.dataset.live;
  listen();
}

/** Fetches the page again, from the address that it has now. */
export function outdated() {
  refresh().catch(tryAgain);
}

// A hidden tab lets go of its stream, since a browser has only six connections to a host.
function listen() {
  stream?.close();
  clearTimeout(timer);
  const address = document.body.dataset.live;
  if (!address || document.hidden || deciding) return;
  const own = (stream = new EventSource(address));
  timer = setTimeout(tryAgain, SILENCE);
  own.addEventListener("alive", () => {
    noteReach(true);
    clearTimeout(timer);
    timer = setTimeout(tryAgain, SILENCE);
  });
  own.addEventListener("changed", () => stopAndThen(outdated, Math.max(0, refreshedAt + GAP - Date.now())));
  // It is closed if the server answered with something else, such as the sign-in page.
  own.onerror = () => (own.readyState === EventSource.CLOSED ? stopAndThen(outdated, GAP) : tryAgain());
}

const outcome = document.querySelector("[data-outcome]");
if (outcome) disown(outcome);
if (document.body.dataset.live) {
  // The answer to a post has the address that was posted to. A reload must neither post again nor repeat the outcome.
  const query = new URLSearchParams(location.search);
  query.delete("approved");
  history.replaceState(null, "", location.pathname.replace(/(\/(effects|sessions|runs)\/\w+)\/.*/, "$1") + (query.size ? `?${query}` : "") + location.hash);
}

document.addEventListener("visibilitychange", listen);
document.addEventListener("submit", (event) => {
  if (event.defaultPrevented || /** @type {HTMLFormElement} */ (event.target).getAttribute("method") !== "post") return;
  if (deciding) event.preventDefault();
  deciding = true;
  event.submitter?.setAttribute("aria-busy", "true");
  listen();
});
addEventListener("pageshow", () => {
  deciding = false;
  document.querySelector("[aria-busy]")?.removeAttribute("aria-busy");
  listen();
});
