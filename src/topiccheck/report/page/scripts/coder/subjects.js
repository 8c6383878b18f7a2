// The subjects: their names and their keys.

import { make } from "../elements.js";
import { forgetSteps } from "./answers.js";
import { say } from "./task.js";
import { work } from "./work.js";

const SPARE_KEYS = [..."abcdefghijklmnopqrstuvwxyz123456789"]; // digits last, since Shift works only with letters
const KEY = /^[\p{Ll}1-9]$/u;

export const sameName = (one, other) => one.toLowerCase() === other.toLowerCase();
export const subjectNamed = (name) => work.subjects.find((subject) => sameName(subject.name, name));
export const subjectOnKey = (key) => work.subjects.find((subject) => subject.key === key);
export const timesTicked = ({ name }) => [...work.codes.values()].filter((subjects) => subjects.includes(name)).length;

// Initials go first, then any letter of the name, then what is left. A key, once given, stays.
export function giveKeys() {
  const wishes = [
    (name) => [name[0]],
    (name) => name.split(" ").map((word) => word[0]),
    (name) => [...name],
    () => SPARE_KEYS,
  ];
  for (const wish of wishes) {
    for (const subject of work.subjects)
      subject.key ||= wish(subject.name.toLowerCase()).find((key) => KEY.test(key) && !subjectOnKey(key)) ?? "";
  }
}

// The name, with its key underlined as in a menu.
export function withKey({ name, key }) {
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

// A known name keeps its place, and takes any new definition. Returns whether the subject now exists.
export function addSubject(name, definition = "") {
  const known = subjectNamed(name);
  const fault = known ? "" : faultOf(name);
  if (known) known.definition = definition || known.definition;
  else if (fault) say(fault);
  else {
    work.subjects.push({ name, definition });
    work.subjects.sort((one, other) => one.name.localeCompare(other.name));
    if (work.codes.size)
      say(
        `Added “${name}”. Passages that you have coded count as not about it, unless you find them under Look back and tick it.`,
      );
  }
  return !fault;
}

// Each changes one part of a subject, or returns why it cannot.
export const edits = {
  key(subject, typed) {
    const key = typed.toLowerCase();
    if (!KEY.test(key)) return "A key is a letter, or a digit from 1 to 9.";
    const holder = subjectOnKey(key);
    if (holder) holder.key = subject.key;
    subject.key = key;
  },
  name(subject, name) {
    const fault = faultOf(name, subject);
    if (fault) return fault;
    for (const [id, subjects] of work.codes)
      work.codes.set(
        id,
        subjects.map((one) => (one === subject.name ? name : one)),
      );
    subject.name = name;
    forgetSteps();
  },
  definition(subject, definition) {
    subject.definition = definition;
  },
};
