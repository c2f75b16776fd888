// Keeps a session's screen up to date, and sends a person's input without leaving the page.

export {};

const FRAME_GAP = 400;
const screen = /** @type {HTMLImageElement | HTMLInputElement | null} */ (document.querySelector("[data-frames]"));
const address = screen?.src ?? "";
let frame = new Image();

async function showFrame() {
  const next = new Image();
  next.src = `${address}?${Date.now()}`;
  await next.decode();
  frame = next;
  if (screen) screen.src = next.src;
}

async function keepShowing() {
  if (!document.hidden) await showFrame().catch(() => {}); // the last frame stays
  setTimeout(keepShowing, FRAME_GAP);
}

/** @param {HTMLFormElement} form @param {FormData} data */
async function send(form, data) {
  const body = new URLSearchParams(/** @type {string[][]} */ ([...data]));
  const reply = await fetch(form.action, { method: "POST", body, redirect: "manual" });
  document.querySelector("[role=alert]")?.remove();
  const problem = new DOMParser().parseFromString(await reply.text(), "text/html").querySelector("[role=alert]");
  if (problem) document.querySelector("main")?.prepend(problem);
}

let sending = Promise.resolve();
for (const form of document.querySelectorAll("form[data-input]")) {
  if (!(form instanceof HTMLFormElement)) continue;
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const data = new FormData(form, event.submitter);
    // A click comes in this page's pixels, and the screen is drawn smaller.
    const scale = screen && frame.naturalWidth ? frame.naturalWidth / screen.clientWidth : 1;
    for (const axis of data.has("at.x") ? ["at.x", "at.y"] : []) data.set(axis, String(Math.round(Number(data.get(axis)) * scale)));
    form.reset();
    sending = sending.then(() => send(form, data)).catch(() => location.reload());
  });
}

if (screen) void keepShowing();
