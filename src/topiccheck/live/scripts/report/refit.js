// The view from which a further fit is started.

import { all, byId, on } from "../../../report/page/scripts/elements.js";
import { answerWith } from "../../../report/page/scripts/report/status.js";
import { followAdvice } from "../advice.js";
import { takeStep } from "../backing/steps.js";
import { linkResults, server } from "../server.js";

// Runs what a button does, but not a second time meanwhile.
async function once(pressed, action) {
  if (pressed.ariaDisabled) return;
  pressed.ariaDisabled = true;
  await action(pressed.nextElementSibling);
  pressed.ariaDisabled = null;
}

function fitAgain(form) {
  const held = (field) => (field.type === "checkbox" ? field.checked : field.value.trim());
  const changes = Object.fromEntries(all("[data-changed]", form).map((field) => [field.name, held(field)]));
  return once(byId("fit-again"), (output) => takeStep({ action: "fit", changes }, output));
}

// The start page follows the same advice.
const startAnew = async () => location.assign(server.page(await server.ask("fit/anew", {}, {})) + location.hash);

on("input", "form[data-view=refit] [name]", (field) => (field.dataset.changed = ""));
on("click", "#fit-again", ({ form }) => fitAgain(form));
on("keydown", "form[data-view=refit] input", ({ form }, { key }) => key === "Enter" && fitAgain(form));
on("click", "#start-anew", (pressed) => once(pressed, (output) => answerWith(startAnew, output)));

export function arrive() {
  linkResults();
  if (followAdvice() || !location.hash.includes("at=")) return;
  byId("anew")?.classList.add("advised");
  byId("anew")?.focus();
}

addEventListener("viewshown", arrive);
