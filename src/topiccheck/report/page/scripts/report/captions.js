// What a subject is called, under the names that the reader has given, as checks/measures.py words it.

import { result, subjects } from "./result.js";
import { nameOf } from "./work.js";

export function captionOf(subject) {
  if (subjects[subject].members.length === 0) return subjects[subject].caption;
  if (subject >= result.topics) return `Theme: ${nameOf(subject)}`;
  const handle = nameOf(subject) || subjects[subject].title.join(", ");
  return handle ? `Topic ${subject}: ${handle}` : `Topic ${subject}`;
}

// The name alone, if no other subject has it.
export function tagOf(subject) {
  if (subjects[subject].members.length === 0) return subjects[subject].tag;
  const name = nameOf(subject);
  return name && subjects.every(({ members }, other) => other === subject || !members.length || nameOf(other) !== name)
    ? name
    : captionOf(subject);
}

// A row of a chart's data.
export function renamedRow(row) {
  for (const field of ["label", "first_label", "second_label"]) {
    const topic = row[field]?.match(/^Topic (\d+)(:| ?$)/)?.[1];
    if (topic) row[field] = captionOf(Number(topic));
  }
  return "tag" in row ? { ...row, tag: `${row.topic} ${nameOf(row.topic)}`.trim() } : row;
}
