// Finding words and phrases in a text, whatever their case, accents, hyphens or kind of apostrophe.

const LETTER = String.raw`[\p{L}\p{M}\p{N}]`;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const OPTIONAL = String.raw`[\u00ad\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u0655\u0670]`; // accents and vowel signs
const OPTIONAL_MARKS = new RegExp(OPTIONAL, "gu");
const WORDS = new RegExp(`${LETTER}+`, "gu");
const plainLetters = new Map();

// In small letters and without accents. Each letter keeps its place.
function folded(text) {
  const plain = (letter) => {
    if (!plainLetters.has(letter)) {
      const bare = letter.normalize("NFKD").toLowerCase().replace(OPTIONAL_MARKS, "").replace("ς", "σ").replace("ı", "i").replace("ʼ", "'");
      plainLetters.set(letter, bare.length === letter.length ? bare : letter);
    }
    return plainLetters.get(letter);
  };
  return text.replace(/[^\0-\x7f]/gu, plain).replace(/[A-Z]+/g, (capitals) => capitals.toLowerCase());
}

const wordsOf = (text) => folded(text).replace(OPTIONAL_MARKS, "").match(WORDS) ?? [];

// Matches any of the phrases in a folded text, as whole words. With `open`, the last word may go on.
function patternOf(phrases, open = false) {
  const patterns = phrases.filter((phrase) => wordsOf(phrase).length).sort((a, b) => b.length - a.length).map((phrase) => {
    const words = wordsOf(phrase);
    const stops = /[.,;:!?]./.test(phrase.trim()) ? "" : ".,;:!?"; // it runs across these only where it has one itself
    const spelt = words.map((word) => [...word].join(`${OPTIONAL}*`) + `${OPTIONAL}*`);
    if (UNSPACED.test(phrase)) return spelt.join(String.raw`[^\p{L}\p{N}]{0,4}`);
    return `(?<!${LETTER})${spelt.join(String.raw`[^\p{L}\p{N}${stops}]{1,12}`)}${open ? `${LETTER}*` : `(?!${LETTER})`}`;
  });
  return new RegExp(patterns.join("|") || "(?!)", "gu");
}

// [start, end] of each match.
const spansIn = (text, pattern) => [...folded(text).matchAll(pattern)].map((hit) => [hit.index, hit.index + hit[0].length]);
