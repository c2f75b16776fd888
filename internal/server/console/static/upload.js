// A file that is dropped anywhere on the page, or chosen, is read at once.

const input = /** @type {HTMLInputElement | null} */ (document.querySelector(".upload input[type=file]"));

/** @param {boolean} over */
function showDrag(over) {
  document.body.classList.toggle("dragging", over);
}

if (input) {
  input.addEventListener("change", () => {
    if (!input.files?.length) return;
    input.form?.querySelector("[name=data]")?.remove(); // the earlier file need not be sent again
    input.form?.submit();
  });
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    showDrag(true);
  });
  document.addEventListener("dragleave", () => showDrag(false));
  document.addEventListener("drop", (event) => {
    showDrag(false);
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    input.files = event.dataTransfer.files;
    input.dispatchEvent(new Event("change"));
  });
}
