// Where report.html gets its views, data and passages: from the compressed parcels in the file itself. The other
// scripts reach them only through `source`. The live page has live/scripts/backing/source.js in its place.

import { folded, withPhrase } from "../words.js";
import { unpack, unpackData } from "./unpack.js";

export const source = {
  live: false,
  view: unpack, // the HTML of one of Page.views
  data: unpackData, // what Page.data gives

  // Returns { passages, more, note } for a measure. Each passage is as Sources.passages gives it, with the measure's
  // share of it as `percent`. `kind` is typical, ordinary, early or late. `groups` has pairs of a column and its value.
  async passages({ measure, kind, periods = [], groups = [], phrase = "", from = 0, count }) {
    const { complete, measures, codes } = await heldIndex();
    const { places, percents, lists } = measures[measure];
    const { periods: labels, groupings } = await unpackData("result");
    const wanted = periods.map((period) => labels.indexOf(period));
    const ofGroups = groups.map(([name, label]) => [
      codes[`by ${name}`],
      groupings.find((by) => by.name === name).labels.indexOf(label),
    ]);
    const inGroups = (place) => ofGroups.every(([code, label]) => code[place] === label);
    const fits = (place) => inGroups(place) && (!periods.length || wanted.includes(codes.period[place]));
    // All these lists are beginnings of one random order, so the one with most passages that fit contains the others.
    const draws = ["all", ...(periods.length ? ["period"] : []), ...groups.map(([name]) => `by ${name}`)].map(
      (name) => lists[name],
    );
    const offered = kind === "typical" ? [places] : kind === "ordinary" ? draws : [lists[kind]];
    let [chosen] = offered.map((list) => list.filter(fits)).sort((a, b) => b.length - a.length);
    let note =
      !complete && kind === "typical" && (periods.length || groups.length)
        ? "The page holds only part of the texts, so there may be better ones."
        : "";
    if (chosen.length === 0 && periods.length) {
      const away = (place) => Math.abs(codes.period[place] - wanted[0]);
      const dated = (kind === "typical" ? places : lists.period).filter(
        (place) => inGroups(place) && codes.period[place] >= 0,
      );
      chosen = dated.sort((a, b) => away(a) - away(b)).slice(0, 2);
      note = chosen.length ? "The page holds none from then. These are the nearest in time." : "";
    }
    if (phrase && chosen.length) {
      const having = await heldWith(phrase, chosen);
      note = `${note} Of the ${chosen.length.toLocaleString("en")} on this page, ${having.length || "none"} ${having.length > 1 ? "have" : "has"} “${phrase}”.`;
      if (having.length) chosen = having;
    }
    const passages = await Promise.all(
      chosen
        .slice(from, from + count)
        .map(async (place) => ({ ...(await heldPassage(place)), percent: percents[places.indexOf(place)] })),
    );
    return { passages, more: from + count < chosen.length, note: chosen.length ? note.trim() : "The page holds none." };
  },

  // Returns the passages from one row to another, both included, as far as the page holds them.
  async rows(first, last) {
    const { rows } = await heldIndex();
    return Promise.all(rows.flatMap((row, place) => (first <= row && row <= last ? [heldPassage(place)] : [])));
  },

  // The passages that have a phrase, in the order of the corpus, each with its largest `topic` if it has a clear one.
  // Gives { passages, total, shares, note }, where shares[topic] is that topic's mean share of them all.
  async search({ phrase, from = 0, count }) {
    const [{ complete, measures, rows }, { topics }] = [await heldIndex(), await unpackData("result")];
    const found = await heldWith(
      phrase,
      rows.map((_, place) => place),
    );
    const largest = new Map(found.map((place) => [place, { percent: 0 }]));
    const shares = measures.slice(0, topics).map(({ places, percents }, topic) => {
      let sum = 0;
      places.forEach((place, at) => {
        if (!largest.has(place)) return;
        sum += percents[at];
        if (percents[at] > largest.get(place).percent) largest.set(place, { topic, percent: percents[at] });
      });
      return sum / 100 / (found.length || 1);
    });
    const passages = await Promise.all(
      found.slice(from, from + count).map(async (place) => ({ ...(await heldPassage(place)), ...largest.get(place) })),
    );
    return {
      passages,
      total: found.length,
      shares,
      note: complete
        ? ""
        : `The page holds only ${rows.length.toLocaleString("en")} of the passages, so others may have it too.`,
    };
  },
};

let held;

async function heldIndex() {
  const index = await unpackData("passages");
  if (!held) {
    const rows = [];
    for (const step of index.steps) rows.push((rows.at(-1) ?? 0) + step);
    held = { ...index, rows, folded: [] };
  }
  return held;
}

const heldBlock = (place) => held.starts.findLastIndex((start) => start <= place);
const heldPassage = async (place) =>
  (await unpackData(`passages-${heldBlock(place)}`))[place - held.starts[heldBlock(place)]];

async function heldWith(phrase, places) {
  for (const place of places) held.folded[place] ??= folded((await heldPassage(place)).text);
  return withPhrase(phrase, places, (place) => held.folded[place]);
}
