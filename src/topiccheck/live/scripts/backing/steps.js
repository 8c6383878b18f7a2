// The live page takes each step itself. offline/steps.js says what a step is.

import { download } from "../../../report/page/scripts/files.js";
import { answerWith } from "../../../report/page/scripts/report/status.js";
import { saveLabels, saveLabelsSoon } from "../report/labels.js";
import { anyUnsent, saveChange, savedState } from "../report/saving.js";
import { afterChanges, inTurn, shownState } from "../report/shown.js";
import { server } from "../server.js";

async function goTo(address) {
  await afterChanges();
  location.assign(address);
}

const ownSteps = {
  sheet: ({ file }, say) => saveChange("sheet", { name: file.name }, () => file, say, "#validation"),
  columns: ({ file }, say) => saveChange("columns", { name: file.name }, () => file, say),
  async code({ topics, count }, say) {
    say(server.working("Drawing passages"));
    const { answer } = await inTurn(() =>
      server.job("draw", topics.length ? { version: savedState.version } : {}, { topics, count }),
    );
    say();
    await goTo(server.address("coder", { sheet: answer }));
  },
  async fit(step, say) {
    say(server.working("Checking that it can be fitted"));
    const folder = await inTurn(() => server.ask("fit/again", {}, step));
    say();
    await goTo(server.page(folder));
  },
  async zip({ option }, say) {
    say(server.working("Packing"));
    const content = await inTurn(() => server.ask(`zip/${option}`, {}, {}));
    say();
    download(`${option}.zip`, URL.createObjectURL(content));
  },
  async report(_, say) {
    say(server.working("Writing the report"));
    await inTurn(() => server.job("report", {}, {}));
    say();
    download("report.html", server.address("file/report.html"));
  },
};

export function takeStep(step, output) {
  if (step.action === "name" || step.action === "theme") return step.typing ? saveLabelsSoon() : saveLabels();
  if (anyUnsent()) saveLabels(); // first, while the topics still have these numbers
  const body = () => ({ ...step, numbering: shownState.numbering });
  const hash = step.action === "effects" ? "#differences" : undefined;
  return answerWith((say) => ownSteps[step.action]?.(step, say) ?? saveChange("step", {}, body, say, hash), output);
}
