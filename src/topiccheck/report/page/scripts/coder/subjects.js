// The subjects: their names, their keys and how they are nested.

import { make } from "../elements.js";
import { place } from "./place.js";
import { say } from "./task.js";
import { newId, record, sameName, subjectWith, work } from "./work.js";

const SPARE_KEYS = [..."abcdefghijklmnopqrstuvwxyz123456789"]; // digits last, since Shift works only with letters
const KEY = /^[\p{Ll}1-9]$/u;

export const subjectNamed = (name) => work.subjects.find((subject) => sameName(subject.name, name));
export const keyOf = ({ id, also = [] }) => [id, ...also].map((one) => place.keys[one]).find(Boolean) ?? "";
export const subjectOnKey = (key) => work.subjects.find((subject) => keyOf(subject) === key);

// The broader subjects that it is nested in, from the nearest.
export function above(subject) {
  const chain = [subject];
  for (let next = subjectWith(subject.broader); next && !chain.includes(next); next = subjectWith(next.broader))
    chain.push(next);
  return chain.slice(1);
}

export const within = (broad) => work.subjects.filter((one) => one === broad || above(one).includes(broad));
export const isTicked = (answers, subject) => within(subject).some(({ id }) => answers?.[id]);

// In order of name, with the narrower subjects after their broader one.
export function inOrder() {
  const below = (broader) =>
    work.subjects.filter((one) => above(one)[0] === broader).flatMap((one) => [one, ...below(one)]);
  return [...new Set([...below(undefined), ...work.subjects])];
}

// Initials go first, then any letter of the name, then what is left. A key, once given, stays.
// A merge makes a new subject under the name of one of its parts, and that subject takes over the part's key.
export function giveKeys() {
  const wishes = [
    (name) => [new Map(place.lastKeys).get(name) ?? ""],
    (name) => [name[0]],
    (name) => name.split(" ").map((word) => word[0]),
    (name) => [...name],
    () => SPARE_KEYS,
  ];
  const taken = new Set(work.subjects.map(keyOf));
  for (const wish of wishes) {
    for (const subject of work.subjects.filter((one) => !keyOf(one))) {
      place.keys[subject.id] = wish(subject.name.toLowerCase()).find((key) => KEY.test(key) && !taken.has(key));
      taken.add(place.keys[subject.id]);
    }
  }
  const ids = new Set(work.subjects.flatMap(({ id, also = [] }) => [id, ...also]));
  for (const id of Object.keys(place.keys)) if (!ids.has(id)) delete place.keys[id];
  place.lastKeys = work.subjects.map((subject) => [subject.name.toLowerCase(), keyOf(subject)]);
}

// The name, with its key underlined as in a menu.
export function withKey(subject) {
  const [{ name }, key] = [subject, keyOf(subject)];
  const at = key ? name.toLowerCase().indexOf(key) : -1;
  return at < 0
    ? name
    : [name.slice(0, at), make("u", {}, name.slice(at, at + key.length)), name.slice(at + key.length)];
}

function faultOf(name, subject) {
  if (!/[\p{L}\p{N}]/u.test(name) || sameName(name, "none")) return "A subject needs a name, other than none.";
  if (name.includes(";")) return "A name cannot hold a semicolon, which separates subjects in the sheet.";
  return (subjectNamed(name) ?? subject) === subject ? "" : `There is already a subject “${name}”.`;
}

// A known name takes any new definition. Returns the subject, unless its name was refused.
export function addSubject(name, definition = "") {
  if (!subjectNamed(name)) {
    if (faultOf(name)) return say(faultOf(name));
    record({ kind: "add", subject: `new-${newId()}`, value: name });
  }
  if (definition) edits.definition(subjectNamed(name), definition);
  return subjectNamed(name);
}

// Each changes one part of a subject, or returns why it cannot.
export const edits = {
  key(subject, typed) {
    const key = typed.toLowerCase();
    if (!KEY.test(key)) return "A key is a letter, or a digit from 1 to 9.";
    const holder = subjectOnKey(key);
    if (holder) place.keys[holder.id] = keyOf(subject);
    place.keys[subject.id] = key;
  },
  name: (subject, value) => faultOf(value, subject) || record({ kind: "name", subject: subject.id, value }),
  definition: (subject, value) => record({ kind: "definition", subject: subject.id, value }),
  broader: (subject, value) => record({ kind: "broader", subject: subject.id, value }),
  merge(subject, value) {
    const question =
      `Merge “${subject.name}” into “${subjectWith(value).name}”, for every coder? ` +
      "A passage that has either will have the merged subject. Undo in the report takes this back.";
    if (confirm(question)) record({ kind: "merge", subject: subject.id, value });
  },
};
