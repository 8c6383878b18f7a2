// Answering one passage, or one set of words, at a time, and moving between them.

import { place } from "./place.js";
import { cellOf } from "./sheet.js";
import { isTicked, within } from "./subjects.js";
import { say, task } from "./task.js";
import { record, subjectWith, work } from "./work.js";

export const lists = { passages: task.passages, words: task.wordSets };
export const answers = (view = place.view) => (view === "words" ? work.words : work.codes);
const steps = { undo: [], redo: [] }; // each has the edit that takes it back, and where the coder was

// The coded passages that were not asked about a subject, in the order drawn.
export function unasked(subject) {
  const lacking = task.passages.filter(({ id }) => work.codes.has(id) && !(subject.id in work.codes.get(id)));
  return lacking.filter(({ id }) => !isTicked(work.codes.get(id), subject));
}

// The subject for which the coder is going back, as long as a passage is left.
export function asking() {
  const subject = place.view === "passages" && subjectWith(place.asking);
  return subject && unasked(subject).length ? subject : null;
}

export const current = () => (asking() ? unasked(asking())[0] : lists[place.view][place.at[place.view]]);

function opposite(edit) {
  if (edit.kind === "word") return { ...edit, picked: work.words.get(edit.shown) ?? null };
  const before = work.codes.get(edit.passage);
  const changed = Object.keys(edit.answers ?? before ?? {}).map((id) => [id, before?.[subjectWith(id)?.id] ?? null]);
  return { ...edit, answers: before ? Object.fromEntries(changed) : null };
}

const here = () => ({ view: place.view, at: { ...place.at }, asking: place.asking });

function answer(edit) {
  steps.undo.push({ edit: opposite(edit), where: here() });
  steps.redo.length = 0;
  record(edit);
}

function code(given) {
  const { id, mark } = current();
  const names = Object.fromEntries(work.subjects.filter(({ id }) => given?.[id]).map(({ id, name }) => [id, name]));
  answer({ kind: "code", passage: id, mark, answers: given, names });
}

const allNo = (subjects) => Object.fromEntries(subjects.map(({ id }) => [id, false]));

// A passage's first tick answers every subject. A later one leaves a subject that was added meanwhile unasked.
export function tick(subject, wanted) {
  const before = work.codes.get(current().id);
  if (wanted ?? !isTicked(before, subject))
    return code({ ...(before ? {} : allNo(work.subjects)), [subject.id]: true });
  const noes = allNo(within(subject).filter((one) => one === subject || before[one.id]));
  code(Object.values({ ...before, ...noes }).some(Boolean) ? noes : null);
}

export function answerEarlier(yes) {
  const subject = asking();
  code({ [subject.id]: yes });
  if (!asking()) place.view = "done"; // where one y or n too many ticks nothing
}

export function move(step) {
  place.at[place.view] = Math.max(0, place.at[place.view] + step);
  scrollTo(0, 0);
}

// Nothing is skipped, since a sheet with gaps is no random sample.
export function next() {
  const list = lists[place.view];
  const given = answers().get(current().id);
  if (given === undefined)
    return say(place.view === "words" ? "Pick a word first." : "Tick a subject first, or press 0 for none.");
  if (place.view === "passages") say(`Passage ${place.at.passages + 1}: ${cellOf(given)}`);
  const gap = list.findIndex(({ id }) => !answers().has(id));
  if (place.at[place.view] + 1 < list.length) move(1);
  else if (gap >= 0) move(gap - place.at[place.view]);
  else place.view = "done";
}

export function pickWord(picked) {
  answer({ kind: "word", shown: current().id, picked });
  next();
}

export function answerNone() {
  code(allNo(work.subjects));
  next();
}

export function goToFirstOpen(view = place.view, from = 0) {
  const open = lists[view].findIndex(({ id }, at) => at >= from && !answers(view).has(id));
  place.at[view] = open < 0 ? lists[view].length - 1 : open;
  scrollTo(0, 0);
}

function retrace(from, to) {
  if (!steps[from].length) return say(`There is nothing to ${from}. The arrow keys go back to earlier passages.`);
  const { edit, where } = steps[from].pop();
  steps[to].push({ edit: opposite(edit), where });
  Object.assign(place, structuredClone(where));
  record(edit);
}

export const undo = () => retrace("undo", "redo");
export const redo = () => retrace("redo", "undo");

export function forgetSteps() {
  steps.undo.length = 0;
  steps.redo.length = 0;
}
