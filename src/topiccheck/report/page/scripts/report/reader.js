// The passages on a topic's page: of all times or one period, of all groups or one, typical or ordinary.

import { hideTip, marksOf } from "../charts/pointing.js";
import { all, button, make } from "../elements.js";
import { source } from "../offline/source.js";
import { keepInAddress } from "./address.js";
import { quoted } from "./commands.js";
import { percentText, showPassage } from "./passages.js";
import { measures, result } from "./result.js";
import { pickKey } from "./work.js";

const AT_ONCE = 4;
const VARIED_AMONG = 16; // among this many of the most typical passages, those from different dates are shown first

function chooser(name, anything, labels) {
  const options = labels.map((value) => make("option", { value }, value));
  return make("select", { ariaLabel: name }, make("option", { value: "" }, anything), options);
}

// Puts passages from different dates first. Otherwise the first few might all come from one text.
function variedFirst(passages) {
  const seen = new Set();
  const leading = passages.filter(({ date }) => !seen.has(date) && seen.add(date)).slice(0, AT_ONCE);
  return [...new Set([...leading, ...passages])];
}

function aboutChoice({ kind, periods, groups }) {
  const place = [...periods, ...groups.map(([, label]) => label)].join(", ");
  const from = place ? ` from ${place}` : "";
  if (kind === "typical") return `The most typical${from}. They flatter a topic, so read ordinary ones too.`;
  return `Drawn at random${from}, in proportion to how much of the topic each holds, and shown in the order drawn. So they are a fair sample of the text that its share counts.`;
}

function readingCommand({ measure, kind, periods, groups }) {
  const flags = [
    ["--topic", String(pickKey(measure))],
    ...periods.map((period) => ["--period", period]),
    ...groups.map((group) => ["--group", group.join("=")]),
  ];
  return `topiccheck passages DIR${flags.map(([flag, value]) => ` ${flag} ${quoted(value)}`).join("")}${kind === "ordinary" ? " --ordinary" : ""}`;
}

// Gives the function that sets the reader to what an address says.
export async function startReader(view) {
  const reader = view.querySelector(".reader");
  const measure = Number(reader.dataset.subject);
  const noun = measures[measure].link.split("-")[0];
  const meaning = noun === "subject" ? "likely to be about it, as learned" : `in this ${noun}`;
  const show = (passage, phrase = "") =>
    showPassage(passage, measure, phrase, `${percentText(passage.percent)} ${meaning}`);
  const when = result.periods.length ? chooser("Period", "All times", result.periods) : null;
  const whose = result.groupings.map((by) => chooser(by.name, `Any ${by.name}`, by.labels));
  reader.querySelector(".kinds").after(...[when, ...whose].filter(Boolean));
  const [list, word] = [reader.querySelector(".passages"), reader.querySelector(".word")];
  let latest;

  function markChosen() {
    for (const mark of marksOf(view.querySelector(".research"))) {
      const { period, group } = mark.__data__.datum;
      const ofGroup = !group || whose.every(({ value }) => !value) || whose.some(({ value }) => `${value} ` === group);
      mark.classList.toggle("being-read", Boolean(period) && period === when?.value && ofGroup);
    }
  }

  const chosen = () => ({
    measure,
    kind: reader.querySelector(".kinds :checked").value,
    periods: when?.value ? [when.value] : [],
    groups: result.groupings.map(({ name }, at) => [name, whose[at].value]).filter(([, label]) => label),
    phrase: word?.value.trim() ?? "",
  });

  async function update() {
    const choice = chosen();
    latest = choice;
    let { passages, more, note } = await source.passages({ ...choice, count: VARIED_AMONG });
    if (choice !== latest) return;
    if (choice.kind === "typical") passages = variedFirst(passages);
    const append = async (from) => {
      if (more && from >= passages.length) {
        const next = await source.passages({ ...choice, from, count: VARIED_AMONG });
        if (choice !== latest) return;
        [passages, more] = [[...passages, ...next.passages], next.more];
      }
      const quotes = passages.slice(from, from + AT_ONCE).map((passage) => show(passage, choice.phrase));
      const further = button("More passages", () => {
        further.remove();
        append(from + AT_ONCE);
      });
      list.append(
        ...quotes,
        ...(more || from + AT_ONCE < passages.length ? [Object.assign(further, { className: "screen" })] : []),
      );
      if (from) Object.assign(quotes[0], { tabIndex: -1 }).focus({ preventScroll: true });
    };
    markChosen();
    list.replaceChildren();
    await append(0);
    reader.querySelector(".about").textContent = `${aboutChoice(choice)} ${note}`.trim();
    reader.querySelector(".more-command")?.replaceChildren(readingCommand(choice));
    reader.scrollTop = 0;
  }

  function changed() {
    const { kind, periods, groups, phrase } = chosen();
    keepInAddress({
      period: periods,
      group: groups.map((group) => group.join("=")),
      kind: kind === "typical" ? "" : kind,
      phrase,
    });
    return update();
  }

  reader.addEventListener("input", changed);
  view.addEventListener("drawn", markChosen);
  view.querySelector(".research").addEventListener("chosen", async ({ target, detail: { period, group } }) => {
    if (!period) return;
    when.value = period;
    const { kind } = target.closest("figure").dataset;
    for (const [at, { name }] of result.groupings.entries()) {
      whose[at].value = kind === `group_curves/${name}` ? group.slice(0, -1) : "";
    }
    await changed();
    const { top, bottom } = (list.firstElementChild ?? list).getBoundingClientRect();
    if (top < 0 || Math.min(bottom, top + 200) > innerHeight) {
      hideTip();
      reader.querySelector(".about").scrollIntoView();
    }
  });
  for (const side of all("[data-era], [data-periods]", view)) {
    const { era, periods } = side.dataset;
    const { passages, note } = await source.passages({
      measure,
      kind: era ?? "typical",
      periods: JSON.parse(periods ?? "[]"),
      count: 2,
    });
    side.append(...passages.map((passage) => show(passage)), make("p", { className: "soft" }, note));
  }
  for (const place of all("[data-row]", view)) {
    const passages = await source.rows(Number(place.dataset.row), Number(place.dataset.row));
    place.append(...passages.map((passage) => showPassage(passage, measure, "", "")));
  }

  return async (settings) => {
    const select = (element, wanted) =>
      (element.value = [...element.options].find(({ value }) => wanted(value))?.value ?? "");
    reader.querySelector(`.kinds [value=${settings.get("kind") === "ordinary" ? "ordinary" : "typical"}]`).checked =
      true;
    if (when) select(when, (value) => value === settings.get("period"));
    for (const [at, { name }] of result.groupings.entries()) {
      select(whose[at], (value) => settings.getAll("group").includes(`${name}=${value}`));
    }
    if (word) word.value = settings.get("phrase") ?? "";
    if (JSON.stringify(chosen()) !== JSON.stringify(latest)) await update();
  };
}
