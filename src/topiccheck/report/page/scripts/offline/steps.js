// report.html cannot change a result, so it answers each step with the command that would take it. The live page has
// live/scripts/backing/steps.js in its place.

import { copyButton } from "../clipboard.js";
import { button, make } from "../elements.js";
import { downloadText } from "../files.js";
import { quoted } from "../report/commands.js";
import { result } from "../report/result.js";
import { answerWith } from "../report/status.js";
import { downloadWork, fileRows } from "../report/work.js";

// A flag such as --divide can only add to its list. So to take one value out, clear the list and give the rest again.
const anew = (flag, kept) => ["none", ...kept].map((value) => `--${flag} ${value}`).join(" ");
const REPORT = "Run this, with the result’s folder for DIR, and then reload this page.";
const KEPT = "This browser remembers it.";

function keptInBrowser(field, advice) {
  if (fileRows(field).length === 0) return [`${KEPT} ${REPORT}`, `topiccheck report DIR --${field}s none`];
  return [
    [
      `${KEPT} ${advice} `,
      button(`Download my-${field}s.csv`, () => downloadWork(field)),
      " and run this, with the result’s folder for DIR.",
    ],
    `topiccheck report DIR --${field}s my-${field}s.csv`,
  ];
}

function newFit({ option, value }) {
  const advice = "Run your first command again with this added. The new folder keeps this fit safe.";
  if (option !== "keywords") return [advice, `--${option} ${quoted(value)} --out NEW-DIR`];
  const file = () =>
    downloadText(
      "my-keywords.txt",
      value
        .split(";")
        .map((line) => `${line.trim()}\n`)
        .join(""),
    );
  return [[button("Download my-keywords.txt", file), ` ${advice}`], "--keywords my-keywords.txt --out NEW-DIR"];
}

// For each action, its advice and its command.
const COMMANDS = {
  name: () => keptInBrowser("name", "To put your names into the tables,"),
  theme: () => keptInBrowser("theme", "To get each theme’s verdict and curve,"),
  divide: ({ topic }) => [REPORT, `topiccheck report DIR --divide ${topic}`],
  undivide: () => [REPORT, `topiccheck report DIR ${anew("divide", result.divided.slice(0, -1))}`],
  "set-aside": ({ topic }) => [REPORT, `topiccheck report DIR --set-aside ${topic}`],
  restore: ({ topic }) => [
    REPORT,
    `topiccheck report DIR ${anew(
      "set-aside",
      result.aside.filter((other) => other !== topic),
    )}`,
  ],
  code: ({ topics, count }) => [
    "Run this, with the result’s folder for DIR. Fill in the sheet or the page beside it, and give the sheet to topiccheck report with --codes.",
    `topiccheck sample DIR --out sheet.csv${count ? ` --count ${count}` : ""}${topics.map((topic) => ` --topic ${topic}`).join("")}`,
  ],
  unit: ({ value }) => [REPORT, `topiccheck report DIR --unit ${quoted(value)}`],
  effects: ({ value }) => [REPORT, `topiccheck report DIR --effects ${quoted(value)}`],
  fit: newFit,
};

// A step has an `action`, and whichever of `topic`, `option` and `value` that action needs.
// The actions "name" and "theme" carry no value, since report/work.js has it. `typing` means that more keys may follow.
// The answer is shown in `output`, or else at the foot of the window.
export function takeStep(step, output) {
  if (step.typing) return;
  return answerWith((say) => {
    const [advice, text] = COMMANDS[step.action](step);
    const command = make("code", { className: "command" }, text);
    say(
      advice,
      " ",
      command,
      " ",
      copyButton("Copy", () => command),
    );
  }, output);
}
