// Finding words and phrases in a text, whatever their case, accents, hyphens, white space or kind of apostrophe.
// corpus/search.py has the same rules, and tests/live/test_search.py gives both the same texts and phrases.

// Scripts without spaces between words. Each of their characters counts as a word.
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
// Accents, Hebrew and Arabic vowel signs, and signs that are not printed.
const IGNORED =
  /(?=\p{M})[\u0300-\u036f\u0591-\u05c7\u064b-\u0655\u0670]|[\ufe00-\ufe0f]|[\u00ad\u0640\u200e\u200f\u2060\ufeff]|\u200d/gu;
const STOP = /[.,;:!?。、،؛؟।]/u;
const NO_LETTER = /[^\p{L}\p{M}\p{N}]/u;
const RESPELT = { ς: "σ", ı: "i", ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ʼ: " " };
const LINE_END_HYPHEN = /[-\u00ad\u2010¬][ \t\r]*\n[ \t\r\n]*/u;
const TO_FOLD = new RegExp(`(${LINE_END_HYPHEN.source})|[^a-z0-9 ]`, "gu");
const PIECES = new RegExp(`${LINE_END_HYPHEN.source}|.\\p{M}*`, "gsu");

export const tidy = (text) => text.replace(/\s+/g, " ").trim();

function foldCharacter(character) {
  if (character.replace(IGNORED, "") === "") return "";
  if (NO_LETTER.test(character)) return STOP.test(character.normalize("NFKD")) ? "." : " ";
  if (UNSPACED.test(character)) return ` ${character.normalize("NFKC")} `;
  const bare = character.normalize("NFKD").toLowerCase().replace(IGNORED, "");
  return [...bare].map((one) => RESPELT[one] ?? (NO_LETTER.test(one) ? " " : one)).join("");
}

const foldedCharacters = new Map();

// The text in plain small letters, with "." for a stop, "-" for a hyphen at a line's end and " " for any other sign.
export function folded(text) {
  return text.normalize("NFC").replace(TO_FOLD, (character, hyphen) => {
    if (hyphen) return "-";
    if (!foldedCharacters.has(character)) foldedCharacters.set(character, foldCharacter(character));
    return foldedCharacters.get(character);
  });
}

export const wordsOf = (text) => folded(text).match(/[^ .-]+/g) ?? [];

// Matches any of the phrases in a folded text, as whole words. With `open`, the last word may go on.
// A hyphen at a line's end may stand within a word or between two. A phrase crosses a stop only if it has one itself.
export function patternOf(phrases, open = false) {
  const longestFirst = phrases.filter((phrase) => wordsOf(phrase).length).sort((a, b) => b.length - a.length);
  const patterns = longestFirst.map((phrase) => {
    const gap = /[^ .-][ -]*\.[ .-]*[^ .-]/.test(folded(phrase)) ? "[ .-]+" : "[ -]+";
    return wordsOf(phrase)
      .map((word) => [...word].join("-?"))
      .join(gap);
  });
  return new RegExp(`(?<![^ .-])(?:${patterns.join("|") || "(?!)"})${open ? "[^ .-]*" : "(?![^ .-])"}`, "g");
}

// The items that have the phrase as whole words, or else those that have it with its last word unfinished.
export function withPhrase(phrase, items, foldedTextOf) {
  const having = (pattern) => items.filter((item) => foldedTextOf(item).search(pattern) >= 0);
  const whole = having(patternOf([phrase]));
  return whole.length ? whole : having(patternOf([phrase], true));
}

// [start, end] of each match, as places in the text itself.
export function spansIn(text, pattern) {
  if (folded(text).search(pattern) < 0) return [];
  const origins = []; // for each character of the folded text, the piece of the text that it came from
  let plain = "";
  for (const piece of text.matchAll(PIECES)) {
    plain += folded(piece[0]);
    while (origins.length < plain.length) origins.push(piece);
  }
  const spans = [];
  for (const hit of plain.matchAll(pattern)) {
    const [first, last] = [origins[hit.index], origins[hit.index + hit[0].length - 1]];
    if (first.index >= (spans.at(-1)?.[1] ?? 0)) spans.push([first.index, last.index + last[0].length]);
  }
  return spans;
}
