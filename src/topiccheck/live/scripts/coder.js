// The live page of a coder, whose codes count as soon as they are given.

import "../../report/page/scripts/coder.js";
import { goToFirstOpen } from "../../report/page/scripts/coder/answers.js";
import { addListed } from "../../report/page/scripts/coder/codebook.js";
import { place } from "../../report/page/scripts/coder/place.js";
import { say, task } from "../../report/page/scripts/coder/task.js";
import { act } from "../../report/page/scripts/coder/views.js";
import { onEdit, record, work } from "../../report/page/scripts/coder/work.js";
import { byId, on } from "../../report/page/scripts/elements.js";
import { tidy } from "../../report/page/scripts/words.js";
import { keeper } from "./backing/keeper.js";
import { server } from "./server.js";

const PAUSE = 1500; // milliseconds without an answer, after which the page asks how much is left
let pause;

async function backToReport() {
  const showProgress = (job) => say(server.working("Testing the topics against your codes", job));
  addListed();
  if (!(await keeper.fetch())) return;
  try {
    showProgress();
    const { answer } = await server.job("use", {}, { coder: work.coder }, showProgress);
    if (answer.done) server.leave({ said: answer });
    location.assign(`${server.page()}${work.codes.size ? "#validation" : ""}`);
  } catch (error) {
    say(error.message);
  }
}

async function showWorkLeft() {
  if (!byId("unsent").hidden) return;
  byId("left").textContent = byId("outlook").textContent = await server.ask("left").catch(() => "");
}

on("click", "[data-use]", backToReport);
on("click", "#correct-name", () => {
  if (!tidy(byId("coder").value)) return byId("coder").focus();
  act(() => {
    record({ kind: "coder", name: tidy(byId("coder").value) });
    byId("coder").value = "";
    place.view = "setup";
  });
});
onEdit(() => {
  clearTimeout(pause);
  pause = setTimeout(showWorkLeft, PAUSE);
});

// A link to one draw leads to its first open passage. After that the address is that of the whole queue.
function goToDraw() {
  if (!work.coder || !new URLSearchParams(location.search).has("sheet")) return;
  history.replaceState(null, "", server.address("coder", { sheet: null }));
  act(() => {
    goToFirstOpen("passages", task.start);
    if (work.codes.size) Object.assign(place, { view: "passages", asking: "" });
  });
}

addEventListener("coderchange", goToDraw);
goToDraw();
showWorkLeft();
