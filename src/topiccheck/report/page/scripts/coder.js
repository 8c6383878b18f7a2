// The coder's page.

import "./coder/keyboard.js";
import { answerEarlier, answerNone, forgetSteps, goToFirstOpen, move, next, redo, undo } from "./coder/answers.js";
import { addListed, removeSubject, saveField } from "./coder/codebook.js";
import { becomeCoder, place, savePlace } from "./coder/place.js";
import { downloadBlankPage, downloadSheet, isInASheet } from "./coder/sheet.js";
import { say } from "./coder/task.js";
import { act, show } from "./coder/views.js";
import { sameName, work } from "./coder/work.js";
import { byId, on } from "./elements.js";
import { keeper } from "./offline/keeper.js";
import { tidy } from "./words.js";

const FIELDS = "#codebook :is(input, select)";
const acts = {
  next,
  undo,
  redo,
  addListed,
  none: answerNone,
  back: () => move(-1),
  yes: () => answerEarlier(true),
  no: () => answerEarlier(false),
  stopAsking: () => (place.asking = ""),
  copyPage() {
    addListed();
    downloadBlankPage().catch((error) => say(error.message));
  },
  download() {
    addListed();
    downloadSheet();
  },
};

async function startAs(name) {
  const hasPlace = becomeCoder(name);
  forgetSteps();
  await keeper.fetch();
  if (name || !hasPlace) for (const view of ["passages", "words"]) goToFirstOpen(view);
  if (place.view === "who") place.view = "setup";
  act(() => {});
  dispatchEvent(new Event("coderchange"));
}

on("submit", "#who form", (_, event) => {
  event.preventDefault();
  if (!tidy(byId("coder").value)) return;
  const name = tidy(byId("coder").value);
  byId("coder").value = "";
  byId("coder").blur();
  startAs(name);
});
on("input", "#coder", (input) => {
  const known = work.coders.find((name) => sameName(name, tidy(input.value)));
  say(known ? `The study has codes by “${known}”. Use this name only if they are your own.` : "");
});
on("change", FIELDS, (field) => act(() => saveField(field)));
on("click", "#codebook button", (clicked) => act(() => removeSubject(clicked)));
// After a click with the mouse, Enter means "next" again.
on("click", "button", (clicked, event) => event.detail && clicked.blur());
on("click", "[data-act]", ({ dataset }) => act(acts[dataset.act]));
on("click", "[data-view]", (tab) => {
  tab.blur();
  act(() => {
    addListed();
    Object.assign(place, { view: tab.dataset.view, asking: "" });
    scrollTo(0, 0);
  });
});
// What was typed in the table counts without Enter.
addEventListener("pagehide", () => {
  if (document.activeElement?.matches(FIELDS)) saveField(document.activeElement);
  savePlace();
});
addEventListener("beforeunload", (event) => !work.stored && !isInASheet() && event.preventDefault());
keeper.watch(show);
await startAs();
