// Filters the table of topics by verdict, and by a name, a number, a word or a phrase. Lists the passages that have it.
// The live page puts the phrase's own curve first, and a click on that chooses whose passages are listed.

import { drawCharts } from "../charts/draw.js";
import { button, byId, make, on } from "../elements.js";
import { source } from "../offline/source.js";
import { folded, patternOf, wordsOf } from "../words.js";
import { addressOf, keepInAddress } from "./address.js";
import { captionOf } from "./captions.js";
import { percentText, showPassage } from "./passages.js";
import { measures, tableRows, topics } from "./result.js";
import { current, nameOf } from "./work.js";

const search = byId("search");
const verdict = byId("verdict");
const FOUND_AT_ONCE = 10;
const LEAST_EXCESS = 0.03; // by which a topic's share of the passages found must exceed its share of all the text
let vocabulary;
let searches = 0;
let within = { by: "", period: "", group: "" }; // the grouping of the curve, and the point that was chosen on it

// Returns a map from each topic that uses a fitting word of the vocabulary to its { phrase, score, said }.
function topicsUsing(fits) {
  const found = new Map();
  for (const { word, uses } of vocabulary.filter(({ key }) => fits(key))) {
    for (let at = 0; at < uses.length; at += 2) {
      const [topic, score] = uses.slice(at, at + 2);
      if (score > (found.get(topic)?.score ?? -1))
        found.set(topic, {
          phrase: word.replaceAll("_", " "),
          score,
          said: `has ${percentText(score)} of its uses here.`,
        });
    }
  }
  return found;
}

// Returns such a map for the topics whose share of the passages with a phrase is above their share of all the text.
function topicsIn(phrase, { shares }) {
  const about = (share) => percentText(Math.round(100 * share));
  const clear = topics.filter((topic) => shares[topic] - measures[topic].share >= LEAST_EXCESS);
  const said = (topic) =>
    `is in passages of which this topic makes up ${about(shares[topic])}, against ${about(measures[topic].share)} of all the text.`;
  return new Map(
    clear.map((topic) => [topic, { phrase, score: 100 * (shares[topic] - measures[topic].share), said: said(topic) }]),
  );
}

// The vocabulary is tried first, since it covers all the texts. But it has no stop words, no rare words and few
// phrases.
function topicsFor(phrase, found) {
  const key = wordsOf(phrase).join(" ");
  const exact = topicsUsing((word) => word === key);
  if (exact.size) return exact;
  if (found.total || found.curve) return topicsIn(phrase, found);
  return topicsUsing((word) => ` ${word}`.includes(` ${key}`));
}

function listFound(phrase, found, from = 0) {
  const list = byId("found").querySelector(".passages");
  const show = (passage) => {
    const link =
      passage.topic !== undefined &&
      make("a", { href: addressOf(measures[passage.topic].link, { phrase }) }, captionOf(passage.topic));
    return showPassage(passage, undefined, phrase, link ? [`${percentText(passage.percent)} in `, link] : "");
  };
  const next = from + found.passages.length;
  const more = button("More passages", async () => {
    more.remove();
    const [turn, further] = [searches, await source.search({ phrase, ...within, from: next, count: FOUND_AT_ONCE })];
    if (turn === searches) listFound(phrase, further, next);
  });
  if (from === 0) list.replaceChildren();
  list.append(
    ...found.passages.map(show),
    ...(next < found.total ? [Object.assign(more, { className: "screen" })] : []),
  );
  const place = [within.period, within.group].filter(Boolean).join(", ");
  const have = found.total === 1 ? "passage has" : "passages have";
  byId("uses").querySelector("h2").textContent =
    `${place && `From ${place}, `}${found.total.toLocaleString("en")} ${have} “${phrase}”`;
  const everywhere = button("List them all", () => lookAt({ period: "", group: "" }));
  byId("uses")
    .querySelector(".soft")
    .replaceChildren(found.note, ...(place ? [" ", everywhere] : []));
  if (from === 0) byId("uses").scrollTop = 0;
}

let shownCurve = "";

// `using` is as topicsFor gives it.
function showCurve(curve, using) {
  const [found, table] = [byId("found"), byId("table").closest("section")];
  found.className = curve && "research";
  byId("uses").className = curve && "reader";
  curve ? table.before(found) : table.after(found);
  if (curve === shownCurve) return;
  byId("own-curve").innerHTML = shownCurve = curve;
  const leading = [...using].sort(([, a], [, b]) => b.score - a.score).slice(0, 3);
  const links = leading.flatMap(([topic, { phrase }], at) => [
    at ? "; " : "Its uses gather in ",
    make("a", { href: addressOf(measures[topic].link, { phrase }) }, captionOf(topic)),
  ]);
  if (curve && links.length)
    byId("own-curve").append(make("p", {}, links, ". A topic has other words too, so its curve may differ."));
}

function lookAt(changes) {
  Object.assign(within, changes);
  keepInAddress(filterSettings(), "search");
  return filterTable();
}

export async function filterTable() {
  const [turn, phrase] = [++searches, search.value.replace(/^[\s"'“”‘’„«»]+|[\s"'“”‘’«»]+$/g, "")];
  const [sought, number] = [wordsOf(phrase).length > 0, Number(phrase.match(/^(?:topic\s*)?(\d+)$/i)?.[1])];
  let using = new Map();
  if (sought) {
    vocabulary ??= (await source.data("search")).map(([word, ...uses]) => ({
      word,
      key: wordsOf(word).join(" "),
      uses,
    }));
    const found = await source.search({ phrase, ...within, count: FOUND_AT_ONCE });
    if (turn !== searches) return;
    if (!topics.includes(number)) using = topicsFor(phrase, found);
    listFound(phrase, found);
    showCurve((!topics.includes(number) && found.curve) || "", using);
  }
  const inName = patternOf([phrase], true);
  const scores = topics.map((topic) => {
    const named =
      number === topic ||
      [nameOf(topic), current("theme", topic), measures[topic].label].some((own) => folded(own).search(inName) >= 0);
    const [row, hit] = [tableRows[topic], using.get(topic)];
    const score = !sought ? 0 : named ? 101 : (hit?.score ?? -1);
    row.hidden = score < 0 || (verdict.value !== "" && row.dataset.verdict !== verdict.value);
    row.querySelector(".found").replaceChildren(...(hit ? [make("mark", {}, hit.phrase), ` ${hit.said}`] : []));
    row.querySelector("a").href = addressOf(measures[topic].link, { phrase: hit?.phrase });
    return score;
  });
  const sortedBy = byId("table").querySelector("[aria-sort]");
  if (sought || !sortedBy) {
    sortedBy?.removeAttribute("aria-sort");
    byId("table").tBodies[0].append(
      ...topics.toSorted((a, b) => scores[b] - scores[a] || a - b).map((topic) => tableRows[topic]),
    );
  }
  const count = tableRows.filter((row) => !row.hidden).length;
  const filters = [sought && `matching “${phrase}”`, verdict.value && `with the verdict ${verdict.value}`].filter(
    Boolean,
  );
  const why =
    sought && !count
      ? " Several words are sought as one phrase. No topic stands out in a phrase that is used everywhere."
      : sought && !source.live
        ? " These curves are the topics’ own, and may peak before the phrase is used. The live page counts the phrase itself."
        : "";
  byId("shown").textContent = filters.length
    ? `Showing ${count} of ${topics.length} topics: those ${filters.join(" and ")}.${why}`
    : "";
  byId("found").hidden = !sought;
  byId("overview").classList.toggle("searching", sought);
  drawCharts(byId("found"));
}

const filterSettings = () => ({ q: search.value, verdict: verdict.value, ...within });

// Sets the filter to what an address says.
export async function setFilter(settings) {
  const wanted = [settings.get("q") ?? "", settings.get("verdict") ?? ""];
  const chosen = Object.fromEntries(Object.keys(within).map((name) => [name, settings.get(name) ?? ""]));
  const same = JSON.stringify([wanted, chosen]) === JSON.stringify([[search.value, verdict.value], within]);
  if (same && (searches || !wanted.join(""))) return;
  [search.value, verdict.value, within] = [...wanted, chosen];
  if (verdict.selectedIndex < 0) verdict.value = "";
  await filterTable();
}

let typing;

search.addEventListener("input", () => {
  clearTimeout(typing);
  Object.assign(within, { period: "", group: "" });
  if (byId("overview").hidden) location.hash = addressOf("search", filterSettings());
  else keepInAddress(filterSettings(), "search");
  typing = setTimeout(() => filterTable().then(() => scrollTo(0, 0)), 200);
});
on("change", "[name=phrase-by]", ({ value }) => lookAt({ by: value, period: "", group: "" }));
on("click", "[data-uses-of]", ({ dataset }) => lookAt({ period: "", group: dataset.usesOf }));
on("chosen", "#own-curve", (_, { detail }) =>
  lookAt({ period: detail.period, group: detail.group?.slice(0, -1) ?? "" }),
);
verdict.addEventListener("change", () => {
  keepInAddress(filterSettings(), search.value ? "search" : "topics");
  filterTable();
});
