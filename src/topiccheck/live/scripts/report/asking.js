// The menus of a question. Each change goes into the address, and the server draws the view anew with its answer.

import { drawCharts } from "../../../report/page/scripts/charts/draw.js";
import { all, on } from "../../../report/page/scripts/elements.js";
import { keepInAddress } from "../../../report/page/scripts/report/address.js";
import { source } from "../backing/source.js";

let changes = 0;

async function ask(form, changed) {
  const [turn, view, settings] = [++changes, form.closest("main"), new URLSearchParams(new FormData(form))];
  if (changed.name === "column") for (const name of ["group", "reference"]) settings.delete(name);
  keepInAddress(Object.fromEntries([...settings.keys()].map((name) => [name, settings.getAll(name)])));
  Object.assign(view.querySelector("#answer"), { ariaBusy: true, inert: true }); // the last answer must not be kept
  const html = await source.ownView("ask", settings);
  if (turn !== changes) return;
  view.innerHTML = html;
  const same = all("form [name]", view).find((one) => one.name === changed.name && one.value === changed.value);
  (view.querySelector("[name=date][value='']") ?? same)?.focus();
  await drawCharts(view);
}

on("change", "form[data-view=ask]", (form, { target }) => ask(form, target));
on("submit", "form[data-view]", (_, event) => event.preventDefault());
