// The live page takes each step itself. offline/steps.js says what a step is.

import { make } from "../../../report/page/scripts/elements.js";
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
  fit: async (step) => goTo(server.page(await inTurn(() => server.ask("fit/again", {}, step)))),
  async replication(_, say) {
    say(server.working("Writing"));
    say(
      "It is in ",
      make("code", { className: "command" }, (await inTurn(() => server.job("replication", {}, {}))).answer),
    );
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
