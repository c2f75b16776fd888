// Conveniences only: every page works without these.

import "./live.js"; // first, so that it sees the page as the server sent it
import "./count.js";
import "./drafts.js";
import "./keys.js";
import "./rows.js";
import "./upload.js";

const toMinutes = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "short" });
const toSeconds = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "medium" });

function showLocalTimes() {
  for (const time of document.querySelectorAll("time")) {
    const local = ("exact" in time.dataset ? toSeconds : toMinutes).format(new Date(time.dateTime));
    if (time.firstChild && time.textContent !== local) time.firstChild.nodeValue = local;
  }
}

showLocalTimes();
document.addEventListener("patched", showLocalTimes);

// A search's address has only the filters that are in use. Its dates are days in this browser's time zone.
document.addEventListener("formdata", ({ target, formData }) => {
  if (!(/** @type {Element} */ (target).matches(".filters"))) return;
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
  const day = formData.get("from") ?? formData.get("to");
  if (day) formData.set("zone", String(-new Date(`${day}T12:00`).getTimezoneOffset()));
});

// A mark is in its screenshot's pixels, and a target may set the window's size.
function fitMarks() {
  for (const picture of document.images) {
    const { naturalWidth, naturalHeight } = picture;
    if (naturalWidth && picture.matches(".marked img")) picture.nextElementSibling?.setAttribute("viewBox", `0 0 ${naturalWidth} ${naturalHeight}`);
  }
}

fitMarks();
document.addEventListener("load", fitMarks, true);
document.addEventListener("patched", fitMarks);
