// A coder's work, and the files that it becomes.

const task = JSON.parse(byId("task").textContent);
let blankPage = document.documentElement.cloneNode(true); // a keeper that cannot work offline puts the offline page here

// codes[id] lists a passage's subjects, and is empty for none. words[id] is the word picked from a set.
const work = { coder: "", subjects: task.subjects, codes: new Map(), words: new Map(), view: "setup", at: { passages: 0, words: 0 }, pending: 0 };

function loadWork(kept) {
  if (kept) Object.assign(work, kept, { codes: new Map(kept.codes), words: new Map(kept.words) });
}

// Every change is followed by this.
async function saveWork() {
  try {
    await keeper.save({ ...work, codes: [...work.codes], words: [...work.words] });
    byId("unsaved").hidden = true;
  } catch {
    byId("unsaved").hidden = false;
  }
}

const LONGEST_CELL = 32000; // as in workflows/asking/sample.py

const cellOf = (subjects) => (subjects ? subjects.join("; ") || "none" : "");

// The rows that judgements/sheets.py reads: the passages, then the subjects and the answers of the word test.
function sheetRows() {
  return [
    ...task.passages.map(({ id, text }) => [id, text.slice(0, LONGEST_CELL), cellOf(work.codes.get(id)), work.coder, ""]),
    ...work.subjects.map(({ name, definition }) => ["", definition, name, work.coder, "subject"]),
    ...[...work.words].map(([id, word]) => ["", id, word, work.coder, "words"]),
  ];
}

const sheetName = () => `${task.name}-${work.coder.replace(/[^\p{L}\p{N}]+/gu, "-") || "coded"}.csv`;

function downloadSheet() {
  downloadTable(sheetName(), ["id", "text", "subjects", "coder", "kind"], sheetRows());
  work.pending = 0;
}

// The copy has a key of its own, so that it starts empty in this browser too.
function downloadBlankPage() {
  const copy = blankPage.cloneNode(true);
  const theirs = { ...task, subjects: work.subjects, key: `${task.key} ${Date.now()}` };
  copy.querySelector("#task").textContent = JSON.stringify(theirs).replaceAll("<", "\\u003c");
  const file = new Blob(["<!doctype html>\n", copy.outerHTML], { type: "text/html" });
  download(`${task.name}-for-another-coder.html`, URL.createObjectURL(file));
}

addEventListener("beforeunload", (event) => {
  if (work.pending && !byId("unsaved").hidden) event.preventDefault();
});
