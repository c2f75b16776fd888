// The ticks of the inbox. A box's id stands for all that its row showed, so a tick never passes to a write that has changed.

import { toast } from "./toast.js";

/** @param {ParentNode} within */
export function boxesIn(within) {
  return [.../** @type {NodeListOf<HTMLInputElement>} */ (within.querySelectorAll(".selection [name=with][id]"))];
}

let ticked = new Set(boxesIn(document).filter((box) => box.checked).map((box) => box.id));

function showSelection() {
  const selected = boxesIn(document).filter((box) => box.checked);
  ticked = new Set(selected.map((box) => box.id));
  for (const all of /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll("[data-select-all]"))) {
    const boxes = boxesIn(all.closest(".group") ?? all);
    all.hidden = false;
    all.checked = boxes.length > 0 && boxes.every((box) => box.checked);
    all.indeterminate = !all.checked && boxes.some((box) => box.checked);
  }
  const button = document.querySelector("[data-approve]");
  const status = document.querySelector("[data-selected]");
  if (!(button instanceof HTMLButtonElement) || !status) return;
  const odd = selected.filter((box) => "odd" in box.dataset).length;
  button.disabled = selected.length === 0;
  button.textContent = selected.length ? `Approve ${selected.length} ${selected.length === 1 ? "write" : "writes"}` : "Approve";
  status.textContent = `${selected.length} of ${boxesIn(document).length} selected${odd ? `, ${odd} with an odd value` : ""}`;
}

/** @type {HTMLInputElement | undefined} */
let lastClicked;

document.addEventListener("click", ({ target, shiftKey }) => {
  if (!(target instanceof HTMLInputElement) || !target.closest(".selection .group")) return;
  const boxes = boxesIn(target.closest(".group") ?? target);
  const ends = [boxes.indexOf(lastClicked ?? target), boxes.indexOf(target)].sort((a, b) => a - b);
  const covered = "selectAll" in target.dataset ? boxes : shiftKey && ends[0] >= 0 ? boxes.slice(ends[0], ends[1] + 1) : [];
  for (const box of covered) box.checked = target.checked;
  lastClicked = target;
  toast("unticked");
  showSelection();
});

document.addEventListener("patched", () => {
  const before = ticked.size;
  for (const box of boxesIn(document)) box.checked = ticked.has(box.id); // its row may have moved to another table
  showSelection();
  const lost = before - ticked.size;
  if (lost) toast("unticked", `${lost} of the writes that you selected changed or left this page, and ${lost === 1 ? "is" : "are"} no longer selected.`, { label: "OK", run: () => toast("unticked") });
});
showSelection();
