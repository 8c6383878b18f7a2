// The choices about the files, and what a fit with them would be like.

import { copyButton } from "../../../report/page/scripts/clipboard.js";
import { all, button, byId, make } from "../../../report/page/scripts/elements.js";
import { server } from "../server.js";
import { attempt, duration, showFault, showNotes } from "./messages.js";

const counted = (number) => number.toLocaleString("en");
const field = (name) => byId("choices").querySelector(`[name=${name}]`);

function choices() {
  const values = { by: all("[name=by]:checked").map(({ value }) => value) };
  for (const { name, type, value, checked } of all("#choices [name]:not([name=by])"))
    values[name] = type === "checkbox" ? checked : value.trim();
  return values;
}

const stopWords = () =>
  field("more_stopwords")
    .value.split(/[\s,;]+/)
    .filter(Boolean);

function wordButton([word, count]) {
  const pressed = button([make("span", { dir: "auto" }, word), " ", make("small", {}, counted(count))], () => {
    const others = stopWords().filter((other) => other !== word);
    pressed.ariaPressed = others.length === stopWords().length;
    field("more_stopwords").value = [...others, ...(pressed.ariaPressed === "true" ? [word] : [])].join(", ");
    lookAheadSoon(2500);
  });
  pressed.ariaPressed = stopWords().includes(word);
  return pressed;
}

function blockLine({ kind, texts, text }) {
  const where = `${kind === "quoted" ? "Quoted lines in" : "In"} ${counted(texts)} texts: `;
  return make("li", {}, make("b", {}, where), make("span", { dir: "auto" }, text));
}

let [looking, lookAgain, lookTimer] = [false, false, 0];

function lookAheadSoon(delay) {
  clearTimeout(lookTimer);
  lookTimer = setTimeout(lookAhead, delay);
}

// Each look reads all of the input, so only the newest choices wait for their turn.
async function lookAhead() {
  lookAgain = looking;
  if (looking) return;
  looking = true;
  const asked = choices();
  byId("outlook").ariaBusy = true;
  byId("reading").replaceChildren(...server.working("Reading the texts"));
  const { answer, notes, error } = await server.job("outlook", {}, asked).catch((error) => ({ error }));
  looking = false;
  if (lookAgain || JSON.stringify(asked) !== JSON.stringify(choices())) return lookAhead();
  byId("outlook").ariaBusy = false;
  byId("reading").replaceChildren();
  byId("outlook").hidden = byId("run").disabled = Boolean(error);
  showFault(error);
  if (error) return;
  showSuggested(answer);
  byId("size").textContent =
    `${counted(answer.documents)} passages with ${counted(answer.tokens)} words to count, ${counted(answer.vocabulary)} of them different.`;
  byId("words").replaceChildren(...answer.words.map(wordButton));
  byId("left-out").hidden = !answer.blocks.length;
  byId("blocks").replaceChildren(...answer.blocks.map(blockLine));
  byId("time").textContent =
    `The model is fitted ${answer.runs} times with ${answer.topics} topics. Expect ${answer.seconds.map(duration).join(" to ")} on this machine.`;
  byId("command").textContent = answer.command;
  field("topics").placeholder = answer.topics;
  showNotes(byId("notes"), notes);
}

// Until all the rows are read, "auto" stands for the columns that they will suggest.
function showSuggested({ columns, speakers }) {
  field("time").value = columns.time;
  for (const box of all("[name=by]")) box.checked = columns.by.includes(box.value);
  for (const auto of all(".auto")) auto.remove();
  if (!field("unit").value) field("unit").options[0].text = `noticed: ${speakers.join(", ") || "each text by itself"}`;
  markColumns(speakers);
}

function markColumns(speakers = []) {
  const { text, time, by } = choices();
  all("#rows th").forEach((heading) => {
    const name = heading.firstChild.textContent;
    const roles = { "the texts": [text], "the dates": [time], groups: by, "speakers or sources": speakers };
    heading.lastChild.textContent = Object.keys(roles).find((role) => roles[role].includes(name)) ?? "";
  });
  for (const box of all("[name=by]")) {
    box.closest("label")?.toggleAttribute("hidden", box.value === text);
    box.checked &&= box.value !== text;
  }
}

export async function offerChoices(plan) {
  [byId("choosing").hidden, byId("fitting").hidden] = [false, true];
  const { name, columns, rows, suggested } = (await server.job("first-rows", {}, {})).answer;
  byId("source").textContent = name;
  byId("rows").tHead.replaceChildren(
    make(
      "tr",
      {},
      columns.map((column) => make("th", { scope: "col" }, column, make("small"))),
    ),
  );
  byId("rows").tBodies[0].replaceChildren(
    ...rows.map((row) =>
      make(
        "tr",
        {},
        row.map((cell) => make("td", { dir: "auto", className: cell.length > 40 ? "long" : "" }, cell)),
      ),
    ),
  );
  for (const select of all("[data-columns]"))
    select.append(...columns.map((value) => make("option", { value }, value)));
  byId("groups").replaceChildren(
    ...columns.map((value) =>
      make(
        "label",
        {},
        make("input", { type: "checkbox", name: "by", value, checked: plan.choices?.by.includes(value) }),
        ` ${value}`,
      ),
    ),
  );
  const chosen = plan.choices ?? { ...suggested, time: "auto", by: ["auto"] };
  if (chosen.time === "auto")
    field("time").append(make("option", { value: "auto", className: "auto" }, "being noticed…"));
  if (chosen.by.includes("auto"))
    byId("groups").append(
      make("input", { type: "checkbox", name: "by", value: "auto", checked: true, hidden: true, className: "auto" }),
    );
  byId("groups").onchange = () => byId("groups").querySelector(".auto")?.remove();
  for (const [option, value] of Object.entries(chosen)) {
    if (option !== "by") field(option)[typeof value === "boolean" ? "checked" : "value"] = value;
  }
  byId("chosen").hidden = false;
  byId("choices").onchange = () => {
    markColumns();
    lookAheadSoon(300);
  };
  byId("put-back").onclick = () => {
    field("cleanup").closest("details").open = true;
    field("cleanup").click();
  };
  byId("command").after(
    " ",
    copyButton("Copy", () => byId("command")),
  );
  byId("run").onclick = attempt(async () => {
    await server.ask("fit/audit", {}, choices());
    location.reload();
  });
  markColumns();
  await lookAhead();
}
