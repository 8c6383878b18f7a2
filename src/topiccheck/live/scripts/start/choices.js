// The choices about the files, and what a fit with them would be like.

import { copyButton } from "../../../report/page/scripts/clipboard.js";
import { all, button, byId, make } from "../../../report/page/scripts/elements.js";
import { browserStore } from "../../../report/page/scripts/storage.js";
import { followAdvice } from "../advice.js";
import { server } from "../server.js";
import { attempt, duration, showFault, showNotes } from "./messages.js";

const counted = (number) => number.toLocaleString("en");
const field = (name) => byId("choices").querySelector(`[name=${name}]`);

function choices() {
  const values = {
    by: all("[name=by]:checked").map(({ value }) => value),
    without_speakers: all("#voices input:not(:checked)").map(({ value }) => value),
  };
  for (const { name, type, value, checked } of all("#choices [name]:not([name=by])"))
    values[name] = type === "checkbox" ? checked : value.trim();
  return values;
}

let draft; // where the browser keeps the choices until the fit starts

function keepChoices() {
  try {
    draft.save(choices());
  } catch {} // a browser that stores nothing
}

// Lists the speakers. An unticked speaker stays in the list, though the server no longer reports that one.
function showVoices(voices, checked = true) {
  const listed = all("#voices input").map(({ value }) => value);
  for (const [value, count] of voices.filter(([name]) => !listed.includes(name))) {
    const box = make("input", { type: "checkbox", value, checked });
    byId("voices").append(make("label", {}, box, ` ${value} `, make("small", {}, count ? counted(count) : "")));
  }
  byId("setting-speakers").hidden = !byId("voices").children.length;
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
    keepChoices();
    lookAheadSoon(2500);
  });
  pressed.ariaPressed = stopWords().includes(word);
  return pressed;
}

function blockLine({ kind, texts, text }) {
  const where = `${kind === "quoted" ? "Quoted lines in" : "In"} ${counted(texts)} texts: `;
  return make("li", {}, make("b", {}, where), make("span", { dir: "auto" }, text));
}

let [looking, lookTimer, looked] = [null, 0, ""]; // `looked` has the choices that were last found to work

function lookAheadSoon(delay) {
  clearTimeout(lookTimer);
  byId("run").disabled = false;
  lookTimer = setTimeout(lookAhead, delay);
}

// Asks the server what a fit would be like. That reads all the input, so only one such request runs at a time.
function lookAhead() {
  clearTimeout(lookTimer);
  looking ??= look().finally(() => (looking = null));
  return looking;
}

async function look() {
  const asked = choices();
  byId("outlook").ariaBusy = true;
  byId("reading").replaceChildren(...server.working("Reading the texts"));
  const { answer, notes, error } = await server.job("outlook", {}, asked).catch((error) => ({ error }));
  if (JSON.stringify(asked) !== JSON.stringify(choices())) return look();
  byId("outlook").ariaBusy = false;
  byId("reading").replaceChildren();
  byId("outlook").hidden = byId("run").disabled = Boolean(error);
  showFault(error);
  if (error) return;
  showSuggested(answer);
  showVoices(answer.voices);
  looked = JSON.stringify(choices());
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
function showSuggested({ columns, speakers, units }) {
  field("time").value = columns.time;
  for (const box of all("[name=by]")) box.checked = columns.by.includes(box.value);
  for (const auto of all(".auto")) auto.remove();
  if (!field("unit").value) field("unit").options[0].text = `noticed: ${units.join(", ") || "each text by itself"}`;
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

// A fit that would be refused is refused here, beside its button.
async function run() {
  if (byId("run").ariaDisabled) return;
  byId("run").ariaDisabled = true;
  try {
    if (looked !== JSON.stringify(choices())) await lookAhead();
    if (looked !== JSON.stringify(choices())) return;
    await server.ask("fit/audit", {}, choices());
    location.reload();
    await new Promise(() => {});
  } finally {
    byId("run").ariaDisabled = null;
  }
}

export async function offerChoices(plan, fit) {
  draft = browserStore(`choices ${fit.name} ${fit.started}`);
  const earlier = plan.choices ?? draft.load() ?? plan.draft;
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
        make("input", { type: "checkbox", name: "by", value, checked: earlier?.by?.includes(value) }),
        ` ${value}`,
      ),
    ),
  );
  const chosen = earlier ?? { ...suggested, time: "auto", by: ["auto"] };
  if (chosen.time === "auto")
    field("time").append(make("option", { value: "auto", className: "auto" }, "being noticed…"));
  if (chosen.by?.includes("auto"))
    byId("groups").append(
      make("input", { type: "checkbox", name: "by", value: "auto", checked: true, hidden: true, className: "auto" }),
    );
  byId("groups").onchange = () => byId("groups").querySelector(".auto")?.remove();
  for (const [option, value] of Object.entries(chosen)) {
    if (option !== "by" && field(option)) field(option)[typeof value === "boolean" ? "checked" : "value"] = value;
  }
  showVoices(
    (chosen.without_speakers ?? []).map((name) => [name, 0]),
    false,
  );
  byId("chosen").hidden = false;
  byId("choices").oninput = () => {
    byId("run").disabled = false;
    keepChoices();
  };
  byId("choices").onchange = () => {
    markColumns();
    keepChoices();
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
  byId("run").onclick = attempt(run);
  markColumns();
  const followed = followAdvice();
  await lookAhead();
  if (!followed) followAdvice(); // the speakers are known only now
  history.replaceState(null, "", location.search);
}
