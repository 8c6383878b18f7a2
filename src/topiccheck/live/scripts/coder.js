// The live page of a coder, whose codes count as soon as they are given.

import "../../report/page/scripts/coder.js";
import { addListed } from "../../report/page/scripts/coder/codebook.js";
import { sameName } from "../../report/page/scripts/coder/subjects.js";
import { say } from "../../report/page/scripts/coder/task.js";
import { hasName } from "../../report/page/scripts/coder/views.js";
import { saveWork, work } from "../../report/page/scripts/coder/work.js";
import { on } from "../../report/page/scripts/elements.js";
import { tidy } from "../../report/page/scripts/words.js";
import { knownCoders } from "./backing/keeper.js";
import { server } from "./server.js";

async function backToReport() {
  const showProgress = (job) => say(server.working("Testing the topics against your codes", job));
  const hasAnswers = work.codes.size > 0 || work.words.size > 0;
  addListed();
  if (hasAnswers && !hasName("Then press “Use my codes” again.")) return;
  try {
    await saveWork();
    if (hasAnswers) {
      showProgress();
      const { answer } = await server.job("use", {}, {}, showProgress);
      server.leave({ said: answer });
    }
    location.assign(`${server.page()}${work.codes.size ? "#validation" : ""}`);
  } catch (error) {
    say(error.message);
  }
}

on("click", "[data-use]", backToReport);
on("input", "#coder", (input) => {
  const known = knownCoders.find((name) => sameName(name, tidy(input.value)));
  say(known ? `The result has codes by “${known}” already. Use this name only if they are your own.` : "");
});
