// The view of a whole text, with the passage that the reader came from picked out.

import { make } from "../elements.js";
import { source } from "../offline/source.js";
import { addressOf } from "./address.js";
import { citeButton, detailsOf, headingOf, placeOf, sourceLine, textOf, wordsToMark } from "./passages.js";
import { result } from "./result.js";

const AT_A_TIME = 150; // passages on each side of the one that was chosen

export async function wholeText(settings) {
  const [row, measure, phrase] = [Number(settings.get("row")), settings.get("measure"), settings.get("phrase") ?? ""];
  const [chosen] = await source.rows(row, row);
  if (!chosen) return null;
  const [first, last] = [Math.max(chosen.whole[0], row - AT_A_TIME), Math.min(chosen.whole[1], row + AT_A_TIME)];
  const gap = (size) =>
    size > 0 &&
    make("p", { className: "note" }, `The page leaves out ${size === 1 ? "a passage" : `${size} passages`} here.`);
  const further = (text, to) =>
    make("p", {}, make("a", { href: addressOf("text", { row: to, measure, phrase }) }, text));
  const passages = await source.rows(first, last);
  const shown = passages.flatMap((passage, at) => {
    const before = passages[at - 1];
    const named =
      !result.part ||
      (passage.date === chosen.date && String(passage.details) !== String(before?.details ?? chosen.details));
    const [body] = textOf(passage, wordsToMark(measure && Number(measure)), phrase, false);
    const foot =
      passage.row === row &&
      make(
        "p",
        { className: "source" },
        placeOf(passage),
        make("span", { className: "ways screen" }, citeButton(passage)),
      );
    return [
      gap(passage.row - (before?.row ?? first - 1) - 1),
      make("blockquote", { className: foot ? "chosen" : "" }, named && sourceLine(passage), body, foot),
    ];
  });
  return make(
    "main",
    { className: "whole" },
    make(
      "h1",
      { tabIndex: -1 },
      [...(result.part ? detailsOf(chosen) : []), headingOf(chosen)].filter(Boolean).join(" · ") || placeOf(chosen),
    ),
    make(
      "p",
      { className: "soft" },
      result.part ? "The whole text." : "The documents of the same unit that stand around it in your file.",
    ),
    first > chosen.whole[0] && passages[0].row < row && further("Earlier passages", passages[0].row),
    shown,
    gap(last - passages.at(-1).row),
    last < chosen.whole[1] && passages.at(-1).row > row && further("Later passages", passages.at(-1).row),
  );
}
