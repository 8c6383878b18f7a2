// The reader's own work: names, themes and the topics picked for a figure. The browser keeps it between visits.
// A live page keeps only the picks there, since its server has the rest.

import { byId, make } from "../elements.js";
import { downloadTable } from "../files.js";
import { source } from "../offline/source.js";
import { browserStore } from "../storage.js";
import { tidy } from "../words.js";
import { measures, result, topics } from "./result.js";

// Dividing a topic changes result.key, but no topic's number. So the live page uses the fit's name, and keeps its
// picks.
const store = browserStore(source.live ? result.fit : result.key);
const themeWith = (topic) => measures.slice(result.topics).find(({ members }) => members.includes(topic));
const given = { name: (topic) => measures[topic].name, theme: (topic) => themeWith(topic)?.name ?? "" };

// An edit is a pair: what the result had, and what the reader typed. It is ignored once the result has something else.
const work = { name: {}, theme: {}, picks: [], ...store.load() };
const watchers = [];
let atRisk = false; // whether there are edits that neither the browser nor a downloaded file has

// Calls `show` after each change, with "name", "theme" or "picks".
export const onWork = (show) => watchers.push(show);

function changed(field) {
  try {
    store.save(source.live ? { picks: work.picks } : work);
  } catch {
    if (!source.live) warnOfLoss(field);
  }
  for (const show of watchers) show(field);
}

function warnOfLoss(field) {
  atRisk ||= field !== "picks";
  const text = "This viewer cannot remember names. Download them before you close the page.";
  if (!byId("unsaved")) document.body.prepend(make("p", { id: "unsaved", className: "note warning" }, text));
}

// `field` is "name" or "theme".
export function current(field, topic) {
  const [before, typed] = work[field][topic] ?? [];
  return before === given[field](topic) ? typed : given[field](topic);
}

export function edit(field, members, typed) {
  for (const topic of members) work[field][topic] = [given[field](topic), tidy(typed)];
  changed(field);
}

// For a live page: `names` has pairs of a topic and the name that the result now has for it.
export function adoptNames(names) {
  for (const [topic, name] of names) {
    measures[topic].name = name;
    delete work.name[topic];
  }
  changed("name");
}

// The theme that all these topics are in, if there is one.
export function themeOf(members) {
  const names = new Set(members.map((topic) => current("theme", topic)));
  return names.size === 1 ? [...names][0] : "";
}

export const inTheme = (name) => topics.filter((topic) => current("theme", topic) === name);
export const nameOf = (measure) =>
  measure < result.topics ? current("name", measure) : themeOf(measures[measure].members) || measures[measure].name;

// A theme's number can change when the report is written again, so a pick of one is kept by its name.
export const pickKey = (measure) => (measure < result.topics ? measure : measures[measure].name);
export const picks = () =>
  work.picks.map((key) => measures.findIndex((_, one) => pickKey(one) === key)).filter((one) => one >= 0);

export function setPicks(picked) {
  work.picks = picked.map(pickKey);
  changed("picks");
}

export const pick = (measure, wanted) =>
  setPicks([...picks().filter((other) => other !== measure), ...(wanted ? [measure] : [])]);

// The file lists each topic's words, so that a name cannot be given by mistake to another fit's topic of that number.
const wordsCell = (topic) => measures[topic].top_words.map((word) => word.replaceAll(" ", "_")).join(" ");
export const fileRows = (field) =>
  topics.map((topic) => [topic, current(field, topic), wordsCell(topic)]).filter(([, text]) => text);

export function downloadWork(field) {
  downloadTable(`my-${field}s.csv`, ["topic", field, "words"], fileRows(field));
  atRisk = false;
}

store.watch((kept) => {
  Object.assign(work, kept);
  for (const show of watchers) show("name");
});
addEventListener("beforeunload", (event) => atRisk && event.preventDefault());
