// What a measure is called, under the names that the reader has given, as checks/measures.py words it.

import { measures, result } from "./result.js";
import { nameOf } from "./work.js";

export function captionOf(measure) {
  if (measures[measure].members.length === 0) return measures[measure].caption;
  if (measure >= result.topics) return `Theme: ${nameOf(measure)}`;
  const handle = nameOf(measure) || measures[measure].title.join(", ");
  return handle ? `Topic ${measure}: ${handle}` : `Topic ${measure}`;
}

// Returns a label for a legend: the name alone if no other measure has it, or else the whole caption.
export function tagOf(measure) {
  if (measures[measure].members.length === 0) return measures[measure].tag;
  const name = nameOf(measure);
  return name && measures.every(({ members }, other) => other === measure || !members.length || nameOf(other) !== name)
    ? name
    : captionOf(measure);
}

// Returns a row of a chart's data with the reader's present names in its labels.
export function renamedRow(row) {
  for (const field of ["label", "first_label", "second_label"]) {
    const topic = row[field]?.match(/^Topic (\d+)(:| ?$)/)?.[1];
    if (topic) row[field] = captionOf(Number(topic));
  }
  return "tag" in row ? { ...row, tag: `${row.topic} ${nameOf(row.topic)}`.trim() } : row;
}
