// The files that a coder's work becomes.

import { downloadTable, downloadText } from "../files.js";
import { keeper } from "../offline/keeper.js";
import { place } from "./place.js";
import { task } from "./task.js";
import { newId, waitingEdits, work } from "./work.js";

const LONGEST_CELL = 32000; // as in workflows/asking/sample.py

const listed = (subjects) => subjects.map(({ name }) => name).join("; ") || "none";
export const cellOf = (answers) => (answers ? listed(work.subjects.filter(({ id }) => answers[id])) : "");
const ownEdits = () => waitingEdits().filter(({ coder }) => coder === work.coder);
export const isInASheet = () => (ownEdits().at(-1)?.id ?? "") === place.downloaded;

// The rows that judgements/sheets.py reads: the passages, then the subjects and the answers of the word test.
function sheetRows() {
  const coded = task.passages.map(({ id }) => work.codes.has(id));
  const gap = coded.indexOf(false) < coded.lastIndexOf(true) ? coded.indexOf(false) : -1;
  const passageRow = ({ id, text }, at) => {
    const answers = work.codes.get(id);
    const asked = listed(work.subjects.filter((subject) => !answers || subject.id in answers));
    return [
      id,
      text.slice(0, LONGEST_CELL),
      at === gap ? "empty means unread" : cellOf(answers),
      asked,
      work.coder,
      "",
    ];
  };
  return [
    ...task.passages.map(passageRow),
    ...work.subjects.map(({ id, name, definition }) => [id, definition, name, "", work.coder, "subject"]),
    ...[...work.words].map(([id, word]) => ["", id, word, "", work.coder, "words"]),
  ];
}

export const sheetName = () => `${task.name}-${work.coder.replace(/[^\p{L}\p{N}]+/gu, "-") || "coded"}.csv`;

export function downloadSheet() {
  downloadTable(sheetName(), ["id", "text", "subjects", "asked", "coder", "kind"], sheetRows());
  place.downloaded = ownEdits().at(-1)?.id ?? "";
}

// The copy has a key of its own, so that it starts empty and asks for a name in this browser too.
export async function downloadBlankPage() {
  const [copy, id] = [await keeper.blankPage(), newId()];
  const theirs = { ...JSON.parse(copy.querySelector("#task").textContent), subjects: work.subjects, key: id, copy: id };
  copy.querySelector("#task").textContent = JSON.stringify(theirs).replaceAll("<", "\\u003c");
  downloadText(`${task.name}-for-another-coder.html`, `<!doctype html>\n${copy.outerHTML}`, "text/html");
}
