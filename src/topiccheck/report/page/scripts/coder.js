// The coder's page: one passage, or one set of words, at a time.

const lists = { passages: task.passages, words: task.wordSets };
const answers = (view = work.view) => (view === "words" ? work.words : work.codes);
const current = () => lists[work.view][work.at[work.view]];
const steps = []; // what undo takes back: [view, place, the answer before]

function answer(value) {
  const { id } = current();
  steps.push([work.view, work.at[work.view], answers().get(id)]);
  if (value === undefined) answers().delete(id);
  else answers().set(id, value);
  work.pending += 1;
}

function tick(name, wanted) {
  const before = work.codes.get(current().id) ?? [];
  const others = before.filter((other) => other !== name);
  const after = (wanted ?? !before.includes(name)) ? [...others, name] : others;
  answer(after.length ? after : undefined);
}

function move(step) {
  work.at[work.view] = Math.max(0, work.at[work.view] + step);
  scrollTo(0, 0);
}

// Nothing is skipped, since a sheet with gaps is no random sample.
function next() {
  const list = lists[work.view];
  const given = answers().get(current().id);
  if (given === undefined) return say(work.view === "words" ? "Pick a word first." : "Tick a subject first, or press 0 for none.");
  if (work.view === "passages") say(`Passage ${work.at.passages + 1}: ${cellOf(given)}`);
  const gap = list.findIndex(({ id }) => !answers().has(id));
  if (work.at[work.view] + 1 < list.length) move(1);
  else if (gap >= 0) move(gap - work.at[work.view]);
  else work.view = "done";
}

const acts = {
  next,
  addListed,
  back: () => move(-1),
  copyPage: downloadBlankPage,
  firstOpen() {
    const open = lists[work.view].findIndex(({ id }) => !answers().has(id));
    move((open < 0 ? lists[work.view].length - 1 : open) - work.at[work.view]);
  },
  first: () => move(-Infinity),
  none() {
    answer([]);
    next();
  },
  undo() {
    if (!steps.length) return say("There is nothing to undo. The arrow keys go back to earlier passages.");
    const [view, place, before] = steps.pop();
    work.view = view;
    work.at[view] = place;
    answer(before);
    steps.pop();
  },
  download() {
    if (work.coder) return downloadSheet();
    work.view = "setup";
    show();
    byId("coder").focus();
    say("Give your name first, so that your sheet can be told from another coder’s. Then download it.");
  },
};

function act(action) {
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
  const element = button([make("kbd", {}, key || "+"), " ", make("span", { dir: "auto" }, label), ...more], () => act(action));
  element.setAttribute("aria-pressed", pressed);
  return element;
}

function pickWord(word) {
  answer(word);
  next();
}

// Only coded passages are listed, so that nobody picks which to code.
function showCoded() {
  const sought = tidy(byId("sought").value).toLowerCase();
  const rows = task.passages.flatMap(({ id, text }, place) => {
    if (!work.codes.has(id)) return [];
    const [cell, line] = [cellOf(work.codes.get(id)), tidy(text)];
    const at = line.toLowerCase().indexOf(sought);
    if (at < 0 && !cell.toLowerCase().includes(sought)) return [];
    const open = () => act(() => ((work.view = "passages"), move(place - work.at.passages)));
    const shown = at > 60 ? line.slice(at - 60).replace(/^\S{0,20} |^/, "… ") : line;
    const cells = [button(`${place + 1}`, open), cell, shown.length > 220 ? shown.slice(0, 220).replace(/ \S{0,20}$|$/, " …") : shown];
    return make("tr", {}, cells.map((content) => make("td", { dir: "auto" }, content)));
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
    byId("text").textContent = passage.text.split(/\n\s*\n/).map(tidy).join("\n\n");
    for (const side of ["before", "after"]) {
      byId(side).textContent = passage[side];
      byId(side).parentElement.hidden = !passage[side];
    }
    byId("context").hidden = !passage.before && !passage.after;
    byId("none").setAttribute("aria-pressed", ticked?.length === 0);
    const subjectButton = ({ key, name, definition }) =>
      choice(key, withKey({ name, key }), Boolean(ticked?.includes(name)), () => tick(name), make("small", { dir: "auto" }, definition));
    fill("subjects", work.subjects.map(subjectButton));
    byId("names").replaceChildren(...work.subjects.map(({ name }) => make("option", { value: name })));
  },
  words() {
    const { id, words } = current();
    byId("set").textContent = `Set ${work.at.words + 1} of ${task.wordSets.length}`;
    fill("choices", words.map((word, place) => choice(`${place + 1}`, word, work.words.get(id) === word, () => pickWord(word))));
  },
  done() {
    byId("finished").textContent = work.codes.size < task.passages.length ? "The word test is done" : "Every passage is coded";
    for (const name of all("[data-sheet]")) name.textContent = sheetName();
  },
};

function show() {
  for (const main of all("main")) main.hidden = main.id !== work.view;
  for (const tab of all("nav [data-view]")) tab.setAttribute("aria-current", tab.dataset.view === work.view);
  const counted = work.view === "words" ? "words" : "passages";
  Object.assign(byId("bar"), { max: lists[counted].length, value: answers(counted).size });
  byId("count").textContent = `${answers(counted).size} of ${lists[counted].length} ${counted === "words" ? "answered" : "coded"}`;
  byId("pending").textContent = work.pending ? "Your latest work is not in a sheet yet." : "";
  views[work.view]();
}

function actionOf(event) {
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey) return key === "z" && !event.altKey ? acts.undo : null;
  if (key === "backspace") return acts.undo;
  if (work.view === "done" || (key === "enter" && event.target.matches("button"))) return null;
  const moves = { enter: next, arrowright: next, arrowleft: acts.back, home: acts.first, end: acts.firstOpen };
  if (Object.hasOwn(moves, key)) return moves[key];
  if (event.repeat) return null; // a key that is held down must not code passages unread
  if (work.view === "words") return current().words[key - 1] && (() => pickWord(current().words[key - 1]));
  if (key === "0") return acts.none;
  if (key === "+" || key === "/") return () => byId("find").focus();
  const subject = subjectOnKey(key);
  if (subject && event.shiftKey && !/\d/.test(key)) return () => (tick(subject.name, true), next());
  return subject && (() => tick(subject.name));
}

addEventListener("keydown", (event) => {
  const action = !["setup", "review"].includes(work.view) && !event.target.matches("input, textarea") && actionOf(event);
  if (!action) return;
  event.preventDefault();
  act(action);
});

// A name, or the start of only one, ticks that subject. Any other text is a new one.
byId("find").onkeydown = (event) => {
  if (!["Enter", "Escape"].includes(event.key) || event.isComposing) return;
  const typed = event.key === "Enter" ? tidy(event.target.value) : "";
  const begun = work.subjects.filter(({ name }) => sameName(name.slice(0, typed.length), typed));
  const name = subjectNamed(typed)?.name ?? (begun.length === 1 ? begun[0].name : typed);
  if (typed && begun.length > 1 && !subjectNamed(typed)) return say("Several subjects begin so. Type more of the name.");
  event.target.value = "";
  event.target.blur();
  if (typed) act(() => addSubject(name) && (giveKeys(), tick(name, true)));
};

on("input", "#coder", (input) => {
  work.coder = tidy(input.value);
  saveWork();
});
// After a click with the mouse, Enter means "next" again.
on("click", "button", (clicked, event) => event.detail && clicked.blur());
on("click", "[data-act]", ({ dataset }) => act(acts[dataset.act]));
on("click", "[data-view]", (tab) => {
  tab.blur();
  act(() => {
    addListed();
    work.view = tab.dataset.view;
    scrollTo(0, 0);
  });
});
on("input", "#sought", showCoded);

function resume(kept) {
  loadWork(kept);
  steps.length = 0;
  giveKeys();
  show();
}

resume(await keeper.load());
