// The form of a study's settings. Only the fields that were changed are sent, so another tab's changes stay.

import { on } from "../../../report/page/scripts/elements.js";
import { takeStep } from "../backing/steps.js";

function applySettings(form) {
  const [values, changed] = [new FormData(form), [...form.querySelectorAll("[data-changed]")]];
  const settings = Object.fromEntries(changed.map(({ name }) => [name, values.getAll(name)]));
  return takeStep({ action: "settings", settings }, form.querySelector("output"));
}

on("input", "form[data-view=settings] [name]", (field) => (field.dataset.changed = ""));
on("click", "#apply-settings", ({ form }) => applySettings(form));
on("keydown", "form[data-view=settings] input", ({ form }, { key }) => key === "Enter" && applySettings(form));
on("change", "#setting-meta", async (input) => {
  await takeStep({ action: "columns", file: input.files[0] }, input.closest("p").querySelector("output"));
  input.value = "";
});
