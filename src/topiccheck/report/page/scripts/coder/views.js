// Shows the view that the coder is in.

import { all, button, byId, make, on } from "../elements.js";
import { folded, patternOf, spansIn, tidy, wordsOf } from "../words.js";
import { answers, current, lists, move, pickWord, tick } from "./answers.js";
import { showCodebook } from "./codebook.js";
import { cellOf, sheetName } from "./sheet.js";
import { withKey } from "./subjects.js";
import { say, task } from "./task.js";
import { saveWork, work } from "./work.js";

// Every change that a key or a button makes goes through this.
export function act(action) {
  say("");
  action();
  saveWork();
  show();
}

// A ticked button is drawn anew, so one that had the keyboard's focus gets it back.
function fill(id, buttons) {
  const focused = [...byId(id).children].indexOf(document.activeElement);
  byId(id).replaceChildren(...buttons);
  buttons[focused]?.focus();
}

function choice(key, label, pressed, action, ...more) {
  const element = button([make("kbd", {}, key || "+"), " ", make("span", { dir: "auto" }, label), ...more], () =>
    act(action),
  );
  element.setAttribute("aria-pressed", pressed);
  return element;
}

// Only coded passages are listed, so that nobody picks which to code.
function showCoded() {
  const sought = byId("sought").value;
  const pattern = patternOf([sought], true);
  const rows = task.passages.flatMap(({ id, text }, place) => {
    if (!work.codes.has(id)) return [];
    const [cell, [hit]] = [cellOf(work.codes.get(id)), spansIn(text, pattern)];
    if (wordsOf(sought).length && !hit && folded(cell).search(pattern) < 0) return [];
    const open = () =>
      act(() => {
        work.view = "passages";
        move(place - work.at.passages);
      });
    const shown = hit?.[0] > 60 ? tidy(text.slice(hit[0] - 60)).replace(/^\S{0,20} |^/, "… ") : tidy(text);
    const cells = [
      button(`${place + 1}`, open),
      cell,
      shown.length > 220 ? shown.slice(0, 220).replace(/ \S{0,20}$|$/, " …") : shown,
    ];
    return make(
      "tr",
      {},
      cells.map((content) => make("td", { dir: "auto" }, content)),
    );
  });
  byId("listed").textContent = `${rows.length} of your ${work.codes.size} coded passages`;
  byId("coded").replaceChildren(...rows);
}

const views = {
  review: showCoded,
  setup() {
    byId("coder").value = work.coder;
    showCodebook();
  },
  passages() {
    const passage = current();
    const ticked = work.codes.get(passage.id);
    byId("place").textContent = `Passage ${work.at.passages + 1} of ${task.passages.length}`;
    byId("ticked").textContent = cellOf(ticked);
    // Lines that were only wrapped run on, and paragraphs stay apart.
    byId("text").textContent = passage.text
      .split(/\n\s*\n/)
      .map(tidy)
      .join("\n\n");
    for (const side of ["before", "after"]) {
      byId(side).textContent = passage[side];
      byId(side).parentElement.hidden = !passage[side];
    }
    byId("context").hidden = !passage.before && !passage.after;
    byId("none").setAttribute("aria-pressed", ticked?.length === 0);
    const subjectButton = ({ key, name, definition }) =>
      choice(
        key,
        withKey({ name, key }),
        Boolean(ticked?.includes(name)),
        () => tick(name),
        make("small", { dir: "auto" }, definition),
      );
    fill("subjects", work.subjects.map(subjectButton));
    byId("names").replaceChildren(...work.subjects.map(({ name }) => make("option", { value: name })));
  },
  words() {
    const { id, words } = current();
    byId("set").textContent = `Set ${work.at.words + 1} of ${task.wordSets.length}`;
    fill(
      "choices",
      words.map((word, place) => choice(`${place + 1}`, word, work.words.get(id) === word, () => pickWord(word))),
    );
  },
  done() {
    byId("finished").textContent =
      work.codes.size < task.passages.length ? "The word test is done" : "Every passage is coded";
    for (const name of all("[data-sheet]")) name.textContent = sheetName();
  },
};

// Every view says whose work this is, so that nobody codes under another's name unawares.
export function showCoder() {
  byId("whose").textContent = work.coder && `Coding as ${work.coder}`;
}

export function show() {
  for (const main of all("main")) main.hidden = main.id !== work.view;
  for (const tab of all("nav [data-view]")) tab.setAttribute("aria-current", tab.dataset.view === work.view);
  const counted = work.view === "words" ? "words" : "passages";
  Object.assign(byId("bar"), { max: lists[counted].length, value: answers(counted).size });
  byId("count").textContent =
    `${answers(counted).size} of ${lists[counted].length} ${counted === "words" ? "answered" : "coded"}`;
  byId("pending").textContent = work.pending ? "Your latest work is not in a sheet yet." : "";
  showCoder();
  views[work.view]();
}

// Returns whether the coder has given a name. If not, it asks for one.
export function hasName(why) {
  if (work.coder) return true;
  work.view = "setup";
  show();
  byId("coder").focus();
  say(`Give your name first, so that your codes can be told from another coder’s. ${why}`);
  return false;
}

on("input", "#sought", showCoded);
