// Shows the view that the coder is in.

import { all, button, byId, make, on } from "../elements.js";
import { keeper } from "../offline/keeper.js";
import { folded, patternOf, spansIn, tidy, wordsOf } from "../words.js";
import { answers, asking, current, lists, move, pickWord, tick, unasked } from "./answers.js";
import { showCodebook } from "./codebook.js";
import { place, savePlace } from "./place.js";
import { cellOf, isInASheet, sheetName } from "./sheet.js";
import { above, giveKeys, inOrder, isTicked, keyOf, withKey } from "./subjects.js";
import { say, task } from "./task.js";
import { work } from "./work.js";

// Every change that a key or a button makes goes through this.
export function act(action) {
  say("");
  action();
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
  const rows = task.passages.flatMap(({ id, text }, at) => {
    if (!work.codes.has(id)) return [];
    const [cell, [hit]] = [cellOf(work.codes.get(id)), spansIn(text, pattern)];
    if (wordsOf(sought).length && !hit && folded(cell).search(pattern) < 0) return [];
    const open = () =>
      act(() => {
        place.view = "passages";
        move(at - place.at.passages);
      });
    const shown = hit?.[0] > 60 ? tidy(text.slice(hit[0] - 60)).replace(/^\S{0,20} |^/, "… ") : tidy(text);
    const cells = [
      button(`${at + 1}`, open),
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

function showQuestion(subject) {
  byId("asked").textContent = `Is this passage about “${subject.name}”?`;
  byId("meaning").textContent = subject.definition;
  byId("to-go").textContent = `${unasked(subject).length} to go.`;
}

function showSubjects(given) {
  const subjectButton = (subject) => {
    const [ticked, broader] = [isTicked(given, subject), above(subject)[0]];
    const remarks = [
      given && !ticked && !(subject.id in given) && "Not asked yet.",
      broader && `Part of ${broader.name}.`,
      subject.definition,
    ];
    const small = make("small", { dir: "auto" }, remarks.filter(Boolean).join(" "));
    return choice(keyOf(subject), withKey(subject), ticked, () => tick(subject), small);
  };
  byId("none").setAttribute("aria-pressed", cellOf(given) === "none");
  fill("subjects", inOrder().map(subjectButton));
  byId("names").replaceChildren(...work.subjects.map(({ name }) => make("option", { value: name })));
}

// A subject that was added later is known only on the passages since, until the coder goes back.
function offerToGoBack(view) {
  const offers = work.subjects.flatMap((subject) => {
    const count = unasked(subject).length;
    const goBack = () => act(() => Object.assign(place, { view: "passages", asking: subject.id }));
    return count ? [button(`${subject.name} (${count})`, goBack), " "] : [];
  });
  const [before, now] = [byId("later").textContent, make("span", {}, offers)];
  if (before !== now.textContent) byId("later").replaceChildren(now);
  byId("go-back").hidden = !offers.length || view === "who" || Boolean(asking());
}

const views = {
  who: () => byId("coder").focus(),
  review: showCoded,
  setup: showCodebook,
  passages() {
    const [passage, subject] = [current(), asking()];
    byId("place").textContent = `Passage ${task.passages.indexOf(passage) + 1} of ${task.passages.length}`;
    byId("ticked").textContent = cellOf(work.codes.get(passage.id));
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
    byId("question").hidden = !subject;
    byId("ticking").hidden = Boolean(subject);
    if (subject) showQuestion(subject);
    else showSubjects(work.codes.get(passage.id));
  },
  words() {
    const { id, words } = current();
    byId("set").textContent = `Set ${place.at.words + 1} of ${task.wordSets.length}`;
    fill(
      "choices",
      words.map((word, at) => choice(`${at + 1}`, word, work.words.get(id) === word, () => pickWord(word))),
    );
  },
  done() {
    const open = task.passages.some(({ id }) => !work.codes.has(id));
    byId("finished").textContent = open ? "That part is done" : "Every passage is coded";
    byId("go-on").hidden = !open;
    for (const name of all("[data-sheet]")) name.textContent = sheetName();
  },
};

export function show() {
  const view = work.coder ? place.view : "who";
  for (const [name, list] of Object.entries(lists))
    place.at[name] = Math.max(0, Math.min(place.at[name], list.length - 1));
  if (!asking()) place.asking = "";
  giveKeys();
  savePlace();
  for (const main of all("main")) main.hidden = main.id !== view;
  for (const part of all(".named")) part.hidden = !work.coder;
  for (const tab of all("nav [data-view]")) tab.setAttribute("aria-current", tab.dataset.view === view);
  const counted = view === "words" ? "words" : "passages";
  const done = lists[counted].filter(({ id }) => answers(counted).has(id)).length;
  Object.assign(byId("bar"), { max: lists[counted].length, value: done });
  byId("count").textContent = `${done} of ${lists[counted].length} ${counted === "words" ? "answered" : "coded"}`;
  byId("pending").textContent = keeper.lasting || isInASheet() ? "" : "Your latest work is not in a sheet yet.";
  byId("unsaved").hidden = work.stored || keeper.lasting;
  // Every view says whose work this is, so that nobody codes under another's name unawares.
  byId("whose").textContent = `Coding as ${work.coder}`;
  offerToGoBack(view);
  views[view]();
}

on("input", "#sought", showCoded);
