// The reader's own work: names, themes and the topics picked for a figure. The browser keeps it between visits.

const result = await source.data("result");
const { subjects } = result;
const topics = subjects.slice(0, result.topics).map((_, topic) => topic);
const STORED = `topiccheck ${result.key}`;

const themeWith = (topic) => subjects.slice(result.topics).find(({ members }) => members.includes(topic));
const given = { name: (topic) => subjects[topic].name, theme: (topic) => themeWith(topic)?.name ?? "" };

// An edit is [what the result had, what the reader typed]. It lapses once the result has something else.
let work = { name: {}, theme: {}, picks: [] };

function recall() {
  try {
    work = { ...work, ...JSON.parse(localStorage.getItem(STORED)) };
  } catch {} // a viewer that allows no storage
}

function remember() {
  try {
    localStorage.setItem(STORED, JSON.stringify(source.live ? { picks: work.picks } : work));
  } catch {
    if (source.live) return;
    byId("unsaved") ?? document.body.prepend(make("p", { id: "unsaved", className: "note warning" }, "This viewer cannot remember names. Download them before you close the page."));
  }
}

function current(field, topic) {
  const [before, typed] = work[field][topic] ?? [];
  return before === given[field](topic) ? typed : given[field](topic);
}

function edit(field, topic, typed) {
  work[field][topic] = [given[field](topic), typed.replace(/\s+/g, " ").trim()];
  remember();
}

// For a live page, once its result has these names: they show everywhere, with nothing loaded again.
function adoptNames(names) {
  names.forEach((name, topic) => (subjects[topic].name = name));
  work.name = {};
  showWork();
  redrawAll();
}

// The theme that all these topics are in, if there is one.
function themeOf(members) {
  const names = new Set(members.map((topic) => current("theme", topic)));
  return names.size === 1 ? [...names][0] : "";
}

const inTheme = (name) => topics.filter((topic) => current("theme", topic) === name);
const nameOf = (subject) => (subject < result.topics ? current("name", subject) : themeOf(subjects[subject].members) || subjects[subject].name);

function join(members, theme) {
  members.forEach((topic) => edit("theme", topic, theme));
  showWork();
  redrawAll();
  takeStep({ action: "join", topics: members, value: current("theme", members[0]) });
}

// Renames all of the theme that a topic is in.
function themeInput(topic) {
  const input = make("input", { value: current("theme", topic), ariaLabel: `Rename the theme ${current("theme", topic)}` });
  input.dataset.themeOf = topic;
  return input;
}

// As report.subjects.subjects words them.
naming.caption = (subject) => {
  if (subjects[subject].members.length === 0) return subjects[subject].caption;
  if (subject >= result.topics) return `Theme: ${nameOf(subject)}`;
  const handle = nameOf(subject) || subjects[subject].top_words.slice(0, 3).join(", ");
  return handle ? `Topic ${subject}: ${handle}` : `Topic ${subject}`;
};
naming.tag = (subject) => {
  if (subjects[subject].members.length === 0) return subjects[subject].tag;
  const name = nameOf(subject);
  return name && subjects.every(({ members }, other) => other === subject || !members.length || nameOf(other) !== name) ? name : naming.caption(subject);
};
naming.renamed = (row) => {
  for (const field of ["label", "first_label", "second_label", "panel"]) {
    const topic = row[field]?.match(/^Topic (\d+)(:| ?$)/)?.[1];
    if (topic) row[field] = naming.caption(Number(topic));
  }
  return "tag" in row ? { ...row, tag: `${row.topic} ${nameOf(row.topic)}`.trim() } : row;
};

// A theme's number can change when the report is written again, so a pick of one is kept by its name.
const pickKey = (subject) => (subject < result.topics ? subject : subjects[subject].name);
const picks = () => work.picks.map((key) => subjects.findIndex((_, one) => pickKey(one) === key)).filter((one) => one >= 0);

function pick(subject, wanted) {
  work.picks = [...work.picks.filter((key) => key !== pickKey(subject)), ...(wanted ? [pickKey(subject)] : [])];
  remember();
  showWork();
}

function showWork() {
  for (const element of all("[data-caption]")) {
    const caption = naming.caption(Number(element.dataset.caption));
    if (element.textContent !== caption) element.textContent = caption;
  }
  for (const input of all("[data-field]")) {
    if (input !== document.activeElement) input.value = current(input.dataset.field, Number(input.dataset.topic));
  }
  for (const input of all("[data-theme-of]")) {
    if (input !== document.activeElement) input.value = current("theme", Number(input.dataset.themeOf));
  }
  for (const offer of all("[data-group]")) {
    const members = offer.dataset.group.split(" ").map(Number);
    offer.hidden = Boolean(themeOf(members));
    offer.nextElementSibling.hidden = !offer.hidden;
  }
  for (const remark of all("[data-repaired]")) {
    const theme = current("theme", Number(remark.dataset.repaired));
    remark.textContent = theme && ` · added to “${theme}”`;
  }
  const picked = picks();
  for (const box of all("[data-pick]")) box.checked = picked.includes(Number(box.dataset.pick));
  byId("picked")?.replaceChildren(picked.length ? ` (${picked.length})` : "");
  const themes = new Set(topics.map((topic) => current("theme", topic)).filter(Boolean));
  byId("theme-names").replaceChildren(...[...themes].map((value) => make("option", { value })));
  if (!byId("theme-list").contains(document.activeElement)) {
    byId("theme-list").replaceChildren(...[...themes].map((name) => make("label", {}, `Theme of topics ${inTheme(name).join(", ")} `, themeInput(inTheme(name)[0]))));
  }
  const files = ["name", "theme"].filter((field) => fileRows(field).length);
  for (const one of all("[data-download]")) one.disabled = !files.includes(one.dataset.download);
  const flags = files.map((field) => ` --${field}s my-${field}s.csv`).join("");
  byId("name-files").querySelector("code").textContent = `topiccheck report DIR${flags}`;
}

// A topic's words keep its name from landing on another fit's topic of the same number.
const wordsCell = (topic) => subjects[topic].top_words.map((word) => word.replaceAll(" ", "_")).join(" ");
const fileRows = (field) => topics.map((topic) => [topic, current(field, topic), wordsCell(topic)]).filter(([, text]) => text);
const downloadWork = (field) => downloadTable(`my-${field}s.csv`, ["topic", field, "words"], fileRows(field));

const tableRows = [...byId("table").tBodies[0].rows]; // by topic number

function showNaming(open) {
  byId("naming").ariaExpanded = open;
  byId("name-files").hidden = !open;
  all(".fields", byId("table")).forEach((fields) => fields.remove());
  for (const topic of open ? topics : []) {
    const inputs = ["name", "theme"].map((field) => {
      const input = make("input", { placeholder: field, ariaLabel: `The ${field} of topic ${topic}` });
      Object.assign(input.dataset, { field, topic });
      if (field === "theme") input.setAttribute("list", "theme-names");
      return input;
    });
    tableRows[topic].cells[0].append(make("span", { className: "fields screen" }, inputs));
  }
  showWork();
}

on("input", "[data-field]", (input) => {
  edit(input.dataset.field, Number(input.dataset.topic), input.value);
  showWork();
  if (input.dataset.field === "name") redrawAll();
});
on("change", "[data-field]", ({ dataset: { field, topic } }) => {
  const value = current(field, Number(topic));
  takeStep(field === "name" ? { action: "name", topic: Number(topic), value } : { action: "join", topics: [Number(topic)], value });
});
on("change", "[data-theme-of]", (input) => {
  const [topic, typed] = [Number(input.dataset.themeOf), input.value];
  join(current("theme", topic) ? inTheme(current("theme", topic)) : [topic], typed);
});
on("change", "[data-pick]", (box) => pick(Number(box.dataset.pick), box.checked));
on("click", "#naming", (toggle) => showNaming(toggle.ariaExpanded !== "true"));
on("click", "[data-naming]", () => showNaming(true));
on("click", "[data-download]", ({ dataset }) => downloadWork(dataset.download));
on("click", "[data-group]", (offer) => {
  const members = offer.dataset.group.split(" ").map(Number);
  const handle = (topic) => nameOf(topic) || subjects[topic].top_words[0] || `topic ${topic}`;
  const theme = members.map((topic) => current("theme", topic)).find(Boolean) ?? [...new Set(members.map(handle))].join(" and ");
  join(members, theme);
  offer.nextElementSibling.querySelector("input").select();
});
addEventListener("storage", () => {
  recall(); // another tab shows this report too
  showWork();
  redrawAll();
});
recall();
