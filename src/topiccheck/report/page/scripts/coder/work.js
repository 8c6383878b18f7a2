// The codebook and one coder's work: what the keeper last gave, and the edits that it does not have yet.
//
// An edit has an id, the coder's name and a kind. judgements/page_work.py reads them.
//   code: { passage, mark, answers, names }   answers[subject] is true, false or null for not asked. Null is uncoded.
//   word: { shown, picked }
//   add, name, definition, broader, merge, remove: { subject, value }
//   coder: { name }                           corrects the coder's name

import { browserStore } from "../storage.js";
import { task } from "./task.js";

export const sameName = (one, other) => one.toLowerCase() === other.toLowerCase();
export const newId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);

// codes[passage][subject] is true or false, and is missing if it was not asked. words[set] is the word picked.
export const work = { coder: "", coders: [], subjects: [], codes: new Map(), words: new Map(), stored: true };
const store = browserStore(`edits ${task.key}`);
let given = { subjects: task.subjects };
let edits = []; // those of this tab, in case the browser stores nothing
const listeners = [];

// A subject that was added in a page has a made-up id, until the study gives it its own.
export const subjectWith = (id) => work.subjects.find((subject) => subject.id === id || subject.also?.includes(id));

// Those of every tab and every coder in this browser, the oldest first.
export const waitingEdits = () => [
  ...new Map([...(store.load() ?? []), ...edits].map((one) => [one.id, one])).values(),
];

function keep(all) {
  try {
    store.save(all);
    work.stored = true;
  } catch {
    work.stored = false;
  }
}

function applyToCodebook({ kind, subject: id, value }) {
  const subject = subjectWith(id);
  if (kind === "add" && !subject) work.subjects.push({ id, name: value, definition: "", broader: "" });
  else if (subject && kind === "remove") work.subjects = work.subjects.filter((other) => other !== subject);
  else if (subject && kind in subject) subject[kind] = value;
  work.subjects.sort((one, other) => one.name.localeCompare(other.name));
}

function apply(edit) {
  if (edit.subject) return applyToCodebook(edit);
  if (!sameName(edit.coder, work.coder)) return;
  if (edit.kind === "word" && edit.picked) work.words.set(edit.shown, edit.picked);
  else if (edit.kind === "word") work.words.delete(edit.shown);
  else if (edit.kind === "code" && !edit.answers) work.codes.delete(edit.passage);
  else if (edit.kind === "code") {
    const answers = { ...work.codes.get(edit.passage) };
    for (const [id, answer] of Object.entries(edit.answers)) answers[subjectWith(id)?.id ?? id] = answer;
    work.codes.set(edit.passage, Object.fromEntries(Object.entries(answers).filter(([, answer]) => answer !== null)));
  }
}

export function record(change) {
  const edit = { id: newId(), coder: work.coder, ...change };
  edits.push(edit);
  keep(waitingEdits());
  apply(edit);
  for (const listener of listeners) listener();
}

export const onEdit = (listener) => listeners.push(listener);
export const onOtherTab = store.watch;

// Works it all out again, as after a change of coder. `now` is what the keeper has, which includes the edits `taken`.
export function refresh(now = given, taken = []) {
  const ids = new Set(taken.map(({ id }) => id));
  if (ids.size) keep(waitingEdits().filter(({ id }) => !ids.has(id)));
  edits = edits.filter(({ id }) => !ids.has(id));
  given = now;
  const own = given.coder === work.coder ? given : {};
  work.subjects = structuredClone(given.subjects).sort((one, other) => one.name.localeCompare(other.name));
  Object.assign(work, { codes: new Map(own.codes), words: new Map(own.words), coders: given.coders ?? [] });
  for (const edit of waitingEdits()) apply(edit);
}
