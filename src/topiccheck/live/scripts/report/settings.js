// The form of a study's settings. Only the fields that were changed are sent, so another tab's changes stay.

import { on } from "../../../report/page/scripts/elements.js";
import { takeStep } from "../backing/steps.js";

async function applySettings(form) {
  if (form.ariaBusy) return; // a second press would be told that nothing changed
  form.ariaBusy = true;
  const [values, changed] = [new FormData(form), [...form.querySelectorAll("[data-changed]")]];
  const settings = Object.fromEntries(changed.map(({ name }) => [name, values.getAll(name)]));
  await takeStep({ action: "settings", settings }, form.querySelector("output"));
  form.ariaBusy = null;
}

on("input", "form[data-view=settings] [name]", (field) => (field.dataset.changed = ""));
on("click", "#apply-settings", ({ form }) => applySettings(form));
on("keydown", "form[data-view=settings] input", ({ form }, { key }) => key === "Enter" && applySettings(form));
on("change", "#setting-meta", async (input) => {
  await takeStep({ action: "columns", file: input.files[0] }, input.closest("p").querySelector("output"));
  input.value = "";
});
