// One passage: where it is from, its text with words marked, and the ways to its neighbours and its whole text.

import { copyButton } from "../clipboard.js";
import { button, make } from "../elements.js";
import { source } from "../offline/source.js";
import { patternOf, spansIn } from "../words.js";
import { addressOf } from "./address.js";
import { measures, result } from "./result.js";

const GLIMPSE = 650; // characters that show before the reader asks for the whole
const NO_WORDS = patternOf([]);

// The stretch with the most marked words, cut between words.
function glimpseOf(text, spans) {
  let [best, most, last] = [0, 0, 0];
  spans.forEach(([start], first) => {
    while (last < spans.length && spans[last][1] < start + GLIMPSE - 80) last += 1;
    if (last - first > most) [best, most] = [start, last - first];
  });
  const atSpace = (place) => place + Math.max(0, text.slice(place, place + 30).indexOf(" "));
  const inLetter = (place) => place - /[\udc00-\udfff]/.test(text[place] ?? "");
  const start = Math.min(best - 80, text.length - GLIMPSE);
  return (start < 100 ? [0, atSpace(GLIMPSE)] : [atSpace(start), atSpace(start + GLIMPSE)]).map(inLetter);
}

function marked(text, spans, [from, to]) {
  const shown = make("p", { dir: "auto", className: "text" }, from > 0 && "…");
  let place = from;
  for (const [start, end, hit] of spans.filter(([start, end]) => start >= from && end <= to)) {
    shown.append(text.slice(place, start), make("mark", hit ? { className: "hit" } : {}, text.slice(start, end)));
    place = end;
  }
  shown.append(text.slice(place, to), to < text.length ? " …" : "");
  return shown;
}

// Where texts were cut, an id is its text's id, "#" and the number of the part.
export function placeOf({ id }) {
  const [, text, part] = (result.part && id.match(/^(.*)#(\d+)$/s)) || [id, id];
  const name = /^\d+$/.test(text) ? `text ${text}` : `“${text}”`;
  return part ? `${name}, ${result.part} ${part}` : name;
}

// A bare number says nothing without the name of its column.
export const detailsOf = ({ details }) =>
  details.map(([name, value]) => (/^[\d.,\s]+$/.test(value) ? `${name} ${value}` : value));
export const headingOf = (passage) => [passage.date, ...passage.groups].filter(Boolean).join(" · ");

function citationOf(passage) {
  const about = [...detailsOf(passage), ...passage.groups, passage.date].filter(Boolean).join(", ");
  return `${about ? `${about}: ` : ""}${placeOf(passage)}${result.title ? `, in ${result.title}` : ""}.`;
}

// The passage's text, or a glimpse of a long one and the button that shows the rest.
export function textOf({ text, cut }, words, phrase, glimpsed = true) {
  const whole = spansIn(text, patternOf([phrase]));
  const hits = (whole.length ? whole : spansIn(text, patternOf([phrase], true))).map((span) => [...span, true]);
  const apart = spansIn(text, words).filter(([start, end]) => !hits.some(([from, to]) => start < to && from < end));
  const spans = [...apart, ...hits].sort(([a], [b]) => a - b);
  const rest = cut && make("p", { className: "source" }, "It is too long for the page, which has only its start.");
  const full = () => make("div", {}, text && marked(text, spans, [0, text.length]), rest ?? null);
  if (!glimpsed || text.length <= 1.4 * GLIMPSE) return [full(), null];
  const glimpse = marked(text, spans, glimpseOf(text, hits.length ? hits : spans));
  let body = glimpse;
  const toggle = button("Read it whole", () => {
    const opening = body === glimpse;
    const other = opening ? full() : glimpse;
    body.replaceWith(other);
    body = other;
    toggle.textContent = opening ? "Show less" : "Read it whole";
    if (!opening) toggle.scrollIntoView({ block: "nearest" });
  });
  return [glimpse, toggle];
}

// Adds the passage before or after those that a quotation has, each time that it is pressed.
function neighbourButton(passage, step, add) {
  let row = passage.row + step;
  let shown = Promise.resolve(); // quick presses add their passages in order
  const inText = () => passage.whole[0] <= row && row <= passage.whole[1];
  const pressed = button(step < 0 ? "↑ Before" : "↓ After", () => {
    if (!inText()) return;
    const asked = source.rows(row, row);
    row += step;
    pressed.disabled = !inText();
    shown = shown.then(async () => {
      const [neighbour] = await asked;
      add(neighbour);
      pressed.disabled ||= !neighbour;
    });
  });
  return inText() && pressed;
}

export function citeButton(passage) {
  const citation = make("span", { className: "citation" }, citationOf(passage));
  const pressed = copyButton("Cite", () => pressed.parentElement.parentElement.appendChild(citation));
  return pressed;
}

const wordPatterns = new Map();

export function wordsToMark(measure) {
  if (!wordPatterns.has(measure))
    wordPatterns.set(measure, measures[measure] ? patternOf(measures[measure].marked) : NO_WORDS);
  return wordPatterns.get(measure);
}

export const sourceLine = (passage) =>
  make(
    "p",
    { className: "source" },
    make("b", {}, headingOf(passage) || placeOf(passage)),
    detailsOf(passage).map((detail) => ` · ${detail}`),
  );

// Makes a passage's quotation with its buttons. `share` is a text on how much of the passage belongs to the measure.
export function showPassage(passage, measure, phrase, share) {
  const [body, toggle] = textOf(passage, wordsToMark(measure), phrase);
  const texts = make("div", {}, body);
  const neighbour = (other) => {
    if (!other) return make("p", { className: "source" }, "The page does not hold this neighbour.");
    const differs = String(other.details) !== String(passage.details);
    return make(
      "div",
      { className: "neighbour" },
      differs && sourceLine(other),
      textOf(other, wordsToMark(measure), phrase),
    );
  };
  const [first, last] = passage.whole;
  const ways = [
    toggle,
    passage.text && neighbourButton(passage, -1, (other) => texts.prepend(neighbour(other))),
    passage.text && neighbourButton(passage, 1, (other) => texts.append(neighbour(other))),
    passage.text &&
      first < last &&
      make("a", { href: addressOf("text", { row: passage.row, measure, phrase }) }, "Whole text"),
    citeButton(passage),
  ];
  const foot = make(
    "p",
    { className: "source" },
    share,
    share.length ? " · " : "",
    placeOf(passage),
    make("span", { className: "ways screen" }, ways.filter(Boolean)),
  );
  return make("blockquote", {}, sourceLine(passage), texts, foot);
}

export const percentText = (percent) => `${percent || "under 1"}%`;
