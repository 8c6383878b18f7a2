// Filters the table of topics by verdict, and by names, numbers and any word of the vocabulary.

const [search, verdict] = [byId("search"), byId("verdict")];
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().replaceAll("_", " ");
let vocabulary;

// Topic -> its best word for the term. Words that only begin with the term count where none is the term itself.
function topicsUsing(term) {
  const exact = vocabulary.filter(({ key }) => key.includes(` ${term} `));
  const found = new Map();
  for (const { word, uses } of exact.length ? exact : vocabulary.filter(({ key }) => key.includes(` ${term}`))) {
    for (let at = 0; at < uses.length; at += 2) {
      const [topic, percent] = uses.slice(at, at + 2);
      if (percent > (found.get(topic)?.percent ?? -1)) found.set(topic, { word, percent });
    }
  }
  return found;
}

async function filterTable() {
  if (search.value) vocabulary ??= (await unpackData("search")).map(([word, ...uses]) => ({ word, key: ` ${folded(word)} `, uses }));
  const terms = folded(search.value).split(/[\s,]+/).filter((term) => term && term !== "topic");
  const using = terms.map(topicsUsing);
  const scores = topics.map((topic) => {
    const own = folded([nameOf(topic), current("theme", topic), subjects[topic].label].join(" "));
    const direct = (term) => term === String(topic) || own.includes(term);
    const parts = terms.map((term, at) => (direct(term) ? 101 : (using[at].get(topic)?.percent ?? -Infinity)));
    const score = parts.reduce((sum, part) => sum + part, 0);
    const row = tableRows[topic];
    row.hidden = score < 0 || (verdict.value !== "" && row.dataset.verdict !== verdict.value);
    const hits = using.map((found) => found.get(topic)).filter(Boolean);
    const said = hits.map(({ word, percent }) => [make("mark", {}, word), ` has ${percent || "under 1"}% of its uses here. `]);
    row.querySelector(".found").replaceChildren(...said.flat());
    return score;
  });
  const sortedBy = byId("table").querySelector("[aria-sort]");
  if (terms.length || !sortedBy) {
    sortedBy?.removeAttribute("aria-sort");
    byId("table").tBodies[0].append(...topics.toSorted((a, b) => scores[b] - scores[a] || a - b).map((topic) => tableRows[topic]));
  }
  const count = tableRows.filter((row) => !row.hidden).length;
  const filters = [terms.length && `matching “${search.value.trim()}”`, verdict.value && `with the verdict ${verdict.value}`].filter(Boolean);
  const why = terms.length && !count ? " The model leaves out very rare words and stop words, and a topic must match every word." : "";
  byId("shown").textContent = filters.length ? `Showing ${count} of ${topics.length} topics: those ${filters.join(" and ")}.${why}` : "";
  byId("overview").classList.toggle("searching", terms.length > 0);
}

function setFilter(text, wanted) {
  [search.value, verdict.value] = [text, wanted];
  filterTable();
}

search.addEventListener("input", async () => {
  if (byId("overview").hidden) location.hash = "search";
  await filterTable();
  scrollTo(0, 0);
});
verdict.addEventListener("change", filterTable);
on("click", "a[data-verdict]", (link) => setFilter("", link.dataset.verdict));
on("click", ".masthead a", () => search.value && setFilter("", verdict.value));
