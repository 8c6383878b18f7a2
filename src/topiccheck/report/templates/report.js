// Sorts and filters the topic table, and swaps the overview for a topic's page when the address ends in #topic-N.

const [overview, topicPage, table, search, verdict, shown] = ["overview", "topic", "table", "search", "verdict", "shown"].map(
  (id) => document.getElementById(id),
);
const body = table.tBodies[0];
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const rows = [...body.rows]; // by topic number
const searchable = rows.map((row) => plain(`${row.cells[0].textContent} ${row.querySelector(".label small")?.textContent ?? ""}`));

function filterTable() {
  const terms = plain(search.value).split(/[\s,]+/);
  rows.forEach((row, topic) => {
    // A number finds that topic, or a word with those digits, but not every topic whose number holds them.
    const text = searchable[topic].replace(/^topic \d+/, "topic");
    const found = terms.every((term) => term === String(topic) || text.includes(term));
    row.hidden = !found || (verdict.value !== "" && row.dataset.verdict !== verdict.value);
  });
  const count = rows.filter((row) => !row.hidden).length;
  shown.textContent = count < rows.length ? `${count || "None"} of ${rows.length} topics` : "";
}

function sortTable(heading) {
  const largestFirst = heading.cellIndex > 1; // figures; numbers and verdicts start from the top
  const descending = heading.ariaSort ? heading.ariaSort === "ascending" : largestFirst;
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = descending ? "descending" : "ascending";
  const value = (row) => parseFloat(row.cells[heading.cellIndex].dataset.sort.replaceAll(",", ""));
  const unknownLast = (a, b) => isNaN(a) - isNaN(b) || (descending ? b - a : a - b) || 0;
  body.replaceChildren(...[...rows].sort((a, b) => unknownLast(value(a), value(b))));
}

async function unpack(element) {
  const bytes = Uint8Array.from(atob(element.textContent), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
}

// Previous and Next follow the table as the reader has sorted and filtered it.
function linkNeighbours(row) {
  const order = [...body.rows].filter((other) => !other.hidden || other === row);
  for (const [id, step] of [["previous", -1], ["next", 1]]) {
    const neighbour = order[order.indexOf(row) + step];
    if (neighbour) document.getElementById(id).href = neighbour.querySelector("a").hash;
  }
}

let opened = null; // the row of the topic on show
let overviewScroll = 0;

async function followAddress() {
  const address = location.hash;
  const topic = address.match(/^#topic-(\d+)$/)?.[1];
  const [before, row] = [opened, rows[topic] ?? null];
  if (row) {
    const html = await unpack(document.getElementById(`packed-${topic}`));
    if (address !== location.hash) return;
    if (!before) overviewScroll = scrollY;
    topicPage.innerHTML = html;
    linkNeighbours(row);
  }
  opened = row;
  overview.hidden = Boolean(row);
  topicPage.hidden = !row;
  if (row) {
    topicPage.querySelector("h1").focus();
    scrollTo(0, 0);
  } else if (before) {
    scrollTo(0, overviewScroll);
    before.querySelector("a").focus({ preventScroll: address !== "#topics" });
  }
  await drawCharts(document);
}

search.addEventListener("input", filterTable);
verdict.addEventListener("change", filterTable);
table.tHead.addEventListener("click", ({ target }) => target.matches("button") && sortTable(target.parentElement));
for (const link of document.querySelectorAll("a[data-verdict]")) {
  link.addEventListener("click", () => {
    [verdict.value, search.value] = [link.dataset.verdict, ""];
    filterTable();
  });
}
document.getElementById("copy").addEventListener("click", async () => {
  const citable = document.getElementById("citable");
  getSelection().selectAllChildren(citable);
  const copied = await navigator.clipboard?.writeText(citable.innerText).then(() => true, () => false);
  document.getElementById("copied").textContent = copied ? "Copied." : "Selected. Press Ctrl+C to copy.";
});
addEventListener("beforeprint", () => {
  for (const folded of document.querySelectorAll(".folded details")) folded.open = true;
});
addEventListener("hashchange", followAddress);
table.tHead.rows[0].cells[0].ariaSort = "ascending";
filterTable();
followAddress();
