// The coder's page.

import "./coder/keyboard.js";
import { answerNone, forgetSteps, move, next, undo } from "./coder/answers.js";
import { addListed } from "./coder/codebook.js";
import { downloadBlankPage, downloadSheet } from "./coder/sheet.js";
import { giveKeys } from "./coder/subjects.js";
import { say } from "./coder/task.js";
import { act, hasName, show, showCoder } from "./coder/views.js";
import { loadWork, saveWork, work } from "./coder/work.js";
import { on } from "./elements.js";
import { keeper } from "./offline/keeper.js";
import { tidy } from "./words.js";

const acts = {
  next,
  undo,
  addListed,
  none: answerNone,
  back: () => move(-1),
  copyPage() {
    addListed();
    downloadBlankPage();
  },
  download() {
    addListed();
    if (hasName("Then download the sheet.")) downloadSheet();
  },
};

function resume(kept, message = "") {
  loadWork(kept);
  forgetSteps();
  giveKeys();
  show();
  say(message);
}

on("input", "#coder", (input) => {
  work.coder = tidy(input.value);
  saveWork();
  showCoder();
});
// After a click with the mouse, Enter means "next" again.
on("click", "button", (clicked, event) => event.detail && clicked.blur());
on("click", "[data-act]", ({ dataset }) => act(acts[dataset.act]));
on("click", "[data-view]", (tab) => {
  tab.blur();
  act(() => {
    addListed();
    work.view = tab.dataset.view;
    scrollTo(0, 0);
  });
});
resume(await keeper.load());
keeper.watch(resume);
