// The table in which the subjects are defined. Its rows are kept, so that no news from the study disturbs the typing.

import { button, byId, make } from "../elements.js";
import { keeper } from "../offline/keeper.js";
import { tidy } from "../words.js";
import { above, addSubject, edits, inOrder, keyOf, within } from "./subjects.js";
import { say } from "./task.js";
import { record, subjectWith, work } from "./work.js";

const rows = new Map(); // a subject's id, as it was when its row was made -> that row

export function addListed() {
  const lines = byId("more")
    .value.split("\n")
    .filter((line) => line.trim());
  const refused = lines.filter((line) => {
    const [, name, definition] = line.match(/^([^:\t]*)[:\t]?(.*)/);
    return !addSubject(tidy(name), tidy(definition));
  });
  byId("more").value = refused.join("\n");
}

// Saves what was typed or chosen in a field of the table.
export function saveField(field) {
  const [subject, value] = [subjectWith(field.dataset.subject), tidy(field.value)];
  if (!subject || value === field.dataset.shown) return;
  say(edits[field.name](subject, value) || "");
  delete field.dataset.shown;
}

function newRow({ id }) {
  const field = (name, tag) => {
    const element = make(tag, { name, dir: "auto", autocomplete: "off" });
    element.dataset.subject = id;
    return make("td", {}, element);
  };
  const remove = Object.assign(button("Remove"), { name: "remove" });
  remove.dataset.subject = id;
  return make(
    "tr",
    {},
    ["key", "name", "definition"].map((name) => field(name, "input")),
    keeper.lasting ? ["broader", "merge"].map((name) => field(name, "select")) : [],
    make("td", {}, make("small"), remove),
  );
}

export const removeSubject = ({ dataset }) => record({ kind: "remove", subject: dataset.subject, value: "" });

function offer(select, subjects) {
  const choices = [
    ["", select.name === "merge" ? "choose…" : "nothing"],
    ...subjects.map(({ id, name }) => [id, name]),
  ];
  if (select.dataset.choices === JSON.stringify(choices)) return;
  select.dataset.choices = JSON.stringify(choices);
  select.replaceChildren(...choices.map(([value, text]) => make("option", { value }, text)));
}

function update(row, subject) {
  const broader = above(subject);
  const values = { ...subject, key: keyOf(subject), broader: broader[0]?.id ?? "", merge: "" };
  const labels = { broader: `${subject.name} is a part of`, merge: `Merge ${subject.name} into` };
  for (const field of row.querySelectorAll("input, select")) {
    const barred = field.name === "broader" ? within(subject) : [subject];
    const others = work.subjects.filter((one) => !barred.includes(one));
    if (field.matches("select")) offer(field, others);
    field.ariaLabel = labels[field.name] ?? `The ${field.name} of ${subject.name}`;
    const isTyping = field === document.activeElement && ![undefined, field.value].includes(field.dataset.shown);
    if (!isTyping) field.value = field.dataset.shown = values[field.name];
  }
  row.style.setProperty("--depth", broader.length);
  const ticked = [...work.codes.values()].filter((answers) => answers[subject.id]).length;
  row.querySelector("small").textContent = ticked ? `${ticked} ticked` : "";
  row.querySelector("button").hidden = ticked > 0;
}

export function showCodebook() {
  const table = byId("codebook");
  const wanted = inOrder().map((subject) => {
    const id = [...rows.keys()].find((one) => subjectWith(one) === subject) ?? subject.id;
    if (!rows.has(id)) rows.set(id, newRow(subject));
    update(rows.get(id), subject);
    return rows.get(id);
  });
  for (const row of [...table.children]) if (!wanted.includes(row)) row.remove();
  table.append(...wanted.filter((row) => !row.isConnected));
  // A new order of names can wait until the table is left, but an indented row must stand below its broader subject.
  const nesting = JSON.stringify(
    work.subjects.flatMap((one) => (above(one)[0] ? `${one.id} ${one.broader}` : [])).sort(),
  );
  const canWait = table.matches(":focus-within, :hover") && nesting === table.dataset.nesting;
  table.dataset.nesting = nesting;
  if (canWait || wanted.every((row, at) => row === table.children[at])) return;
  // The row that has the focus would lose it if it were moved, so the others move around it.
  const fixed = wanted.findIndex((row) => row.matches(":focus-within"));
  table.prepend(...wanted.slice(0, Math.max(fixed, 0)));
  table.append(...wanted.slice(fixed + 1));
}
