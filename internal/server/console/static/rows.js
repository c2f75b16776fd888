// A table of rows: its totals follow the ticks at once, and the focus stays on the button that sorted it or turned its page.

import { outdated } from "./live.js";

const form = /** @type {HTMLFormElement | null} */ (document.querySelector("form.rows"));

form?.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement) || target.name !== "leave") return;
  // The filter is the one in force, and not what has been typed since: the boxes must stay those of this page.
  const query = new URLSearchParams(location.search);
  const entered = new FormData(form);
  for (const name of ["leave", "out", "all"]) query.delete(name);
  for (const name of ["leave", "out"]) for (const value of entered.getAll(name)) query.append(name, String(value));
  query.set("page", form.dataset.page ?? "1");
  history.replaceState(null, "", `?${query}`);
  outdated();
});

form?.addEventListener("submit", ({ submitter }) => {
  form.setAttribute("method", submitter?.getAttribute("formmethod") ?? "get"); // only a post is given the browser's key
  if (submitter?.id && submitter.id !== "filter") sessionStorage.pressed = submitter.id;
});

if (form && sessionStorage.pressed) {
  const pressed = document.getElementById(sessionStorage.pressed);
  (pressed?.matches(":disabled") ? form.querySelector("nav button:enabled") : pressed)?.closest("button")?.focus();
  delete sessionStorage.pressed;
}
