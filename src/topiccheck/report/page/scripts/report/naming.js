// The fields for names and themes, the boxes that pick topics, and all else that shows the reader's work.

import { redrawAll } from "../charts/draw.js";
import { all, byId, make, on } from "../elements.js";
import { takeStep } from "../offline/steps.js";
import { tidy } from "../words.js";
import { captionOf } from "./captions.js";
import { measures, tableRows, topics } from "./result.js";
import { current, downloadWork, edit, fileRows, inTheme, nameOf, onWork, pick, picks, themeOf } from "./work.js";

export const LABEL_FIELDS = "[data-field], [data-theme-of]";

// Makes a field that renames the theme that a topic is in, for all of that theme's topics.
function themeInput(topic) {
  const input = make("input", {
    value: current("theme", topic),
    ariaLabel: `Rename the theme ${current("theme", topic)}`,
  });
  input.dataset.themeOf = topic;
  return input;
}

// A field that differs from the text only in its spaces is left alone, since the reader may be typing in it.
function showInField(input, text) {
  if (tidy(input.value) !== text) input.value = text;
}

// Moves the cards of named topics out of the list of unread ones, since whoever has named a topic has read it.
function sortCards() {
  for (const remark of all("[data-unnamed]")) remark.hidden = Boolean(nameOf(Number(remark.dataset.unnamed)));
  const [named, unread] = [byId("named"), document.querySelector("[data-until-named]")];
  if (!unread) return;
  for (const link of all(":is(#named, [data-until-named]) h3 > a")) {
    const place = nameOf(Number(link.dataset.caption)) ? named : unread;
    if (!place.contains(link)) place.querySelector(".cards").append(link.closest("li"));
  }
  for (const place of [named, unread]) place.hidden = !place.querySelector("li");
}

export function showWork() {
  sortCards();
  for (const element of all("[data-caption]")) {
    const caption = captionOf(Number(element.dataset.caption));
    if (element.textContent !== caption) element.textContent = caption;
  }
  for (const input of all("[data-field]")) {
    showInField(input, current(input.dataset.field, Number(input.dataset.topic)));
  }
  for (const input of all("[data-theme-of]")) {
    showInField(input, current("theme", Number(input.dataset.themeOf)));
  }
  for (const offer of all("[data-group]")) {
    const members = offer.dataset.group.split(" ").map(Number);
    offer.hidden = Boolean(themeOf(members)) || offer.nextElementSibling.contains(document.activeElement);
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
    byId("theme-list").replaceChildren(
      ...[...themes].map((name) =>
        make("label", {}, `Theme of topics ${inTheme(name).join(", ")} `, themeInput(inTheme(name)[0])),
      ),
    );
  }
  const files = ["name", "theme"].filter((field) => fileRows(field).length);
  for (const one of all("[data-download]")) one.disabled = !files.includes(one.dataset.download);
  const flags = files.map((field) => ` --${field}s my-${field}s.csv`).join("");
  byId("name-files").querySelector("code")?.replaceChildren(`topiccheck report DIR${flags}`);
}

export function showNaming(open) {
  byId("naming").ariaExpanded = open;
  byId("name-files").hidden = !open;
  for (const fields of all(".fields", byId("table"))) fields.remove();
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

// Remembers which topics each field renames. Half-typed, the new name may equal another theme's, whose topics must
// stay.
const renaming = new WeakMap();

function topicsOfField(input) {
  if (input.dataset.field) return [Number(input.dataset.topic)];
  const topic = Number(input.dataset.themeOf);
  if (!renaming.has(input)) renaming.set(input, current("theme", topic) ? inTheme(current("theme", topic)) : [topic]);
  return renaming.get(input);
}

const fieldOf = (input) => input.dataset.field ?? "theme";

on("focusin", "[data-theme-of]", (input) => renaming.delete(input));
// Every key is recorded, so that a name is kept even if the reader never presses Enter.
on("input", LABEL_FIELDS, (input) => {
  edit(fieldOf(input), topicsOfField(input), input.value);
  takeStep({ action: fieldOf(input), typing: true });
});
on("change", LABEL_FIELDS, (input) => takeStep({ action: fieldOf(input) }));
on("change", "[data-pick]", (box) => pick(Number(box.dataset.pick), box.checked));
on("click", "#naming", (toggle) => showNaming(toggle.ariaExpanded !== "true"));
on("click", "[data-naming]", () => showNaming(true));
on("click", "[data-download]", ({ dataset }) => downloadWork(dataset.download));
on("click", "[data-group]", (offer) => {
  const members = offer.dataset.group.split(" ").map(Number);
  const handle = (topic) => nameOf(topic) || measures[topic].title[0] || `topic ${topic}`;
  const theme =
    members.map((topic) => current("theme", topic)).find(Boolean) ?? [...new Set(members.map(handle))].join(" and ");
  edit("theme", members, theme);
  takeStep({ action: "theme" });
  const input = offer.nextElementSibling.querySelector("input");
  input.focus();
  input.select();
});
onWork((field) => {
  showWork();
  if (field !== "picks") redrawAll();
});
