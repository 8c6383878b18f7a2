// Answering one passage, or one set of words, at a time, and moving between them.

import { cellOf } from "./sheet.js";
import { say, task } from "./task.js";
import { work } from "./work.js";

export const lists = { passages: task.passages, words: task.wordSets };
export const answers = (view = work.view) => (view === "words" ? work.words : work.codes);
export const current = () => lists[work.view][work.at[work.view]];
const steps = []; // what undo takes back: [view, place, the answer before]

function answer(value) {
  const { id } = current();
  steps.push([work.view, work.at[work.view], answers().get(id)]);
  if (value === undefined) answers().delete(id);
  else answers().set(id, value);
  work.pending += 1;
}

export function tick(name, wanted) {
  const before = work.codes.get(current().id) ?? [];
  const others = before.filter((other) => other !== name);
  const after = (wanted ?? !before.includes(name)) ? [...others, name] : others;
  answer(after.length ? after : undefined);
}

export function move(step) {
  work.at[work.view] = Math.max(0, work.at[work.view] + step);
  scrollTo(0, 0);
}

// Nothing is skipped, since a sheet with gaps is no random sample.
export function next() {
  const list = lists[work.view];
  const given = answers().get(current().id);
  if (given === undefined)
    return say(work.view === "words" ? "Pick a word first." : "Tick a subject first, or press 0 for none.");
  if (work.view === "passages") say(`Passage ${work.at.passages + 1}: ${cellOf(given)}`);
  const gap = list.findIndex(({ id }) => !answers().has(id));
  if (work.at[work.view] + 1 < list.length) move(1);
  else if (gap >= 0) move(gap - work.at[work.view]);
  else work.view = "done";
}

export function pickWord(word) {
  answer(word);
  next();
}

export function answerNone() {
  answer([]);
  next();
}

export function goToFirstOpen() {
  const open = lists[work.view].findIndex(({ id }) => !answers().has(id));
  move((open < 0 ? lists[work.view].length - 1 : open) - work.at[work.view]);
}

export function undo() {
  if (!steps.length) return say("There is nothing to undo. The arrow keys go back to earlier passages.");
  const [view, place, before] = steps.pop();
  work.view = view;
  work.at[view] = place;
  answer(before);
  steps.pop();
}

// For when the earlier answers speak of subjects that have changed since.
export function forgetSteps() {
  steps.length = 0;
}
