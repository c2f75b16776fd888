// Updates the page without moving the row that the person is pointing at, or losing their focus or a press.

import { disown, patch } from "./patch.js";

/** @type {{x: number, y: number} | null} */
let mouse = null;
/** Resolves once no button or finger is down. */
let released = Promise.resolve();

addEventListener("pointermove", (event) => {
  mouse = event.pointerType === "mouse" ? { x: event.clientX, y: event.clientY } : null;
  if (document.querySelector(".gone") && !pointedAt()?.matches(".gone")) holdingStill(clearGone);
});
document.documentElement.addEventListener("pointerleave", () => {
  mouse = null;
  holdingStill(clearGone);
});
addEventListener("pointerdown", () => {
  released = new Promise((resolve) => {
    // The click comes just after. A menu that opens may swallow the release.
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => setTimeout(resolve, 100), { once: true });
    setTimeout(resolve, 5000);
  });
});

function pointedAt() {
  if (!mouse) return null;
  const { x, y } = mouse;
  // What is gone is inert, so the browser does not find it under the pointer.
  const gone = [...document.querySelectorAll(".gone")].find((element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    return left <= x && x < right && top <= y && y < bottom;
  });
  return gone ?? document.elementFromPoint(x, y)?.closest("[data-row], .about, .bar, .decide, form.line");
}

/** @param {Element} element */
function isInView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

function clearGone() {
  for (const gone of document.querySelectorAll(".gone")) if (!gone.contains(pointedAt() ?? null)) gone.remove();
}

/** Leaves in its place, dimmed and dead, a row that the server no longer has. @param {Element} element */
function keepAsGone(element) {
  disown(element);
  element.classList.add("gone");
  element.querySelector(".bar")?.remove();
  for (const box of element.querySelectorAll("input")) box.checked = false;
  for (const child of element.children) child.setAttribute("inert", "");
  for (const named of element.querySelectorAll("[id]")) named.removeAttribute("id");
}

/** Runs a change, and then puts the row under the pointer, or else one in view, back where it was. @param {() => void} change */
function holdingStill(change) {
  const { style } = /** @type {HTMLElement} */ (document.querySelector("main"));
  const pointed = pointedAt();
  const inView = scrollY > 0 ? [document.activeElement?.closest("[data-row]"), ...document.querySelectorAll("[data-row]")] : [];
  const before = [pointed, ...inView].flatMap((row) => (row && isInView(row) ? [{ row, top: row.getBoundingClientRect().top }] : []));
  change();
  style.marginTop = style.minHeight = "";
  const anchor = before.find(({ row }) => row.isConnected);
  if (!anchor) return;
  const wanted = scrollY + anchor.row.getBoundingClientRect().top - anchor.top;
  // The page may be too short to scroll that far.
  if (pointed && wanted < 0) style.marginTop = `${-wanted}px`;
  if (pointed && wanted > 0) style.minHeight = `${wanted + innerHeight}px`;
  scrollTo(scrollX, wanted);
}

/** Whether an update would put other rows where those in view are now. @param {Document} next */
export function movesRows(next) {
  const rows = [...document.querySelectorAll("[data-row]")];
  const coming = next.querySelectorAll("[data-row]");
  return rows.slice(0, rows.findLastIndex(isInView) + 1).some((row, i) => row.getAttribute("data-key") !== coming[i]?.getAttribute("data-key"));
}

/** @param {Document} next */
export async function update(next) {
  await released;
  const focused = document.activeElement;
  const focusedRow = focused?.closest("[data-row]");
  const place = [...document.querySelectorAll("[data-row]")].findIndex((row) => row === focusedRow);
  const pointed = pointedAt()?.closest("[data-row], .gone") ?? null;
  holdingStill(() => {
    clearGone();
    patch(document.body, next.body, (node) => (node instanceof Element && node.contains(pointed) ? keepAsGone(node) : node.remove()));
    document.dispatchEvent(new Event("patched"));
  });
  if (!focused || (document.activeElement === focused && !focused.closest(".gone"))) return;
  const rows = document.querySelectorAll("[data-row]:not(.gone, .gone *)");
  const same = focused.isConnected && !focused.closest(".gone") ? focused : document.getElementById(focused.id || `open-${focusedRow?.getAttribute("data-key")}`);
  // The row itself, not its link, so that a key meant for the row that left does nothing to this one.
  const successor = place < 0 ? null : rows[Math.min(place, rows.length - 1)];
  if (!same) successor?.setAttribute("tabindex", "-1");
  /** @type {HTMLElement | null | undefined} */ (same ?? successor)?.focus({ preventScroll: true });
}
