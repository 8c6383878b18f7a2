// The files that a coder's work becomes.

import { downloadTable, downloadText } from "../files.js";
import { keeper } from "../offline/keeper.js";
import { task } from "./task.js";
import { work } from "./work.js";

const LONGEST_CELL = 32000; // as in workflows/asking/sample.py

export const cellOf = (subjects) => (subjects ? subjects.join("; ") || "none" : "");

// The rows that judgements/sheets.py reads: the passages, then the subjects and the answers of the word test.
export function sheetRows() {
  return [
    ...task.passages.map(({ id, text }) => [
      id,
      text.slice(0, LONGEST_CELL),
      cellOf(work.codes.get(id)),
      work.coder,
      "",
    ]),
    ...work.subjects.map(({ name, definition }) => ["", definition, name, work.coder, "subject"]),
    ...[...work.words].map(([id, word]) => ["", id, word, work.coder, "words"]),
  ];
}

export const sheetName = () => `${task.name}-${work.coder.replace(/[^\p{L}\p{N}]+/gu, "-") || "coded"}.csv`;

export function downloadSheet() {
  downloadTable(sheetName(), ["id", "text", "subjects", "coder", "kind"], sheetRows());
  work.pending = 0;
}

// The copy has a key of its own, so that it starts empty in this browser too.
export async function downloadBlankPage() {
  const copy = await keeper.blankPage();
  const theirs = { ...task, subjects: work.subjects, key: `${task.key} ${Date.now()}` };
  copy.querySelector("#task").textContent = JSON.stringify(theirs).replaceAll("<", "\\u003c");
  downloadText(`${task.name}-for-another-coder.html`, `<!doctype html>\n${copy.outerHTML}`, "text/html");
}
