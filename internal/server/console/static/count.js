// Keeps the number that waits in every tab's title, hidden or not, and notifies those who have asked.
// One tab holds the stream for all, since a browser has only six connections to a host.

import { toast } from "./toast.js";

const tabs = new BroadcastChannel("count");
const canNotify = "Notification" in window && isSecureContext;

function wantsNotifications() {
  return canNotify && Notification.permission === "granted" && localStorage.notify === "yes";
}

/** @param {number} count */
function showCount(count) {
  document.title = (count ? `(${count}) ` : "") + document.title.replace(/^\(\d+\) /, "");
  const badge = document.querySelector("[data-waiting]");
  if (badge) badge.textContent = count ? String(count) : "";
}

/** It holds no values, since it may show on a locked screen. @param {number} count */
function notify(count) {
  const body = count === 1 ? "1 thing is waiting for you." : `${count} things are waiting for you.`;
  new Notification("Interlock", { body, tag: "waiting" }).onclick = () => window.open("/console/", "interlock-inbox");
}

/** Resolves when the server turns the stream down, as it does once the person is signed out. */
function follow() {
  let last = Infinity;
  const stream = new EventSource("/console/live/count");
  stream.addEventListener("count", ({ data }) => {
    const count = Number(data);
    const grew = count > last;
    last = count;
    showCount(count);
    tabs.postMessage(count);
    if (grew && wantsNotifications() && !document.hasFocus()) notify(count);
  });
  return new Promise((resolve) => (stream.onerror = () => stream.readyState === EventSource.CLOSED && resolve(undefined)));
}

async function keepFollowing() {
  for (;;) {
    await (navigator.locks?.request("count", follow) ?? follow());
    await new Promise((resolve) => setTimeout(resolve, 30_000));
  }
}

/** @param {HTMLButtonElement} button */
function offerNotifications(button) {
  const label = () => (button.textContent = wantsNotifications() ? "Turn off notifications" : "Notify me in this browser");
  label();
  button.hidden = false;
  button.onclick = async () => {
    const wanted = !wantsNotifications();
    const isBlocked = wanted && (await Notification.requestPermission()) !== "granted";
    localStorage.notify = wanted ? "yes" : "no";
    toast("notify", isBlocked ? "This browser blocks notifications from Interlock. Allow them in its settings for this site." : "", { label: "OK", run: () => toast("notify") });
    label();
  };
}

if ("signedIn" in document.body.dataset) {
  tabs.onmessage = ({ data }) => showCount(data);
  void keepFollowing();
  const button = document.querySelector("[data-notify]");
  // A phone's browser notifies only through a service worker.
  if (button instanceof HTMLButtonElement && canNotify && !matchMedia("(pointer: coarse)").matches) offerNotifications(button);
}
