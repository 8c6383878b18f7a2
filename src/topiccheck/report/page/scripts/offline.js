// What stands behind the page as one file: `source` reads its packed parcels, and `perform` gives a step's command.
// The other scripts reach passages, views and data only through `source`, and change a result only through `perform`.

const source = {
  live: false,
  view: unpack, // the HTML of one of Page.views
  data: unpackData, // what Page.data gives

  // Of a subject: `kind` is typical, ordinary, early or late. `groups` has pairs of a column and its value.
  // Gives { passages, more, note }. Each passage is one of Sources.passages, with the subject's `percent` of it.
  async passages({ subject, kind, periods = [], groups = [], phrase = "", from = 0, count }) {
    const { complete, subjects, codes } = await heldIndex();
    const { places, percents, lists } = subjects[subject];
    const { periods: labels, groupings } = await unpackData("result");
    const wanted = periods.map((period) => labels.indexOf(period));
    const ofGroups = groups.map(([name, label]) => [codes[`by ${name}`], groupings.find((by) => by.name === name).labels.indexOf(label)]);
    const inGroups = (place) => ofGroups.every(([code, label]) => code[place] === label);
    const fits = (place) => inGroups(place) && (!periods.length || wanted.includes(codes.period[place]));
    // Each list begins the same draw, so the longest that fits has the others in it.
    const draws = ["all", ...(periods.length ? ["period"] : []), ...groups.map(([name]) => `by ${name}`)].map((name) => lists[name]);
    const offered = kind === "typical" ? [places] : kind === "ordinary" ? draws : [lists[kind]];
    let [chosen] = offered.map((list) => list.filter(fits)).sort((a, b) => b.length - a.length);
    let note = !complete && kind === "typical" && (periods.length || groups.length) ? "The page holds only part of the texts, so there may be better ones." : "";
    if (chosen.length === 0 && periods.length) {
      const away = (place) => Math.abs(codes.period[place] - wanted[0]);
      const dated = (kind === "typical" ? places : lists.period).filter((place) => inGroups(place) && codes.period[place] >= 0);
      chosen = dated.sort((a, b) => away(a) - away(b)).slice(0, 2);
      note = chosen.length ? "The page holds none from then. These are the nearest in time." : "";
    }
    if (phrase && chosen.length) {
      const having = await heldWith(phrase, chosen);
      note = `${note} Of the ${chosen.length.toLocaleString("en")} on this page, ${having.length || "none"} ${having.length > 1 ? "have" : "has"} “${phrase}”.`;
      if (having.length) chosen = having;
    }
    const passages = await Promise.all(chosen.slice(from, from + count).map(async (place) => ({ ...(await heldPassage(place)), percent: percents[places.indexOf(place)] })));
    return { passages, more: from + count < chosen.length, note: chosen.length ? note.trim() : "The page holds none." };
  },

  // The passages from one row to another, both included. Those that it lacks are left out.
  async rows(first, last) {
    const { rows } = await heldIndex();
    return Promise.all(rows.flatMap((row, place) => (first <= row && row <= last ? [heldPassage(place)] : [])));
  },

  // The passages that have a phrase, in the order of the corpus, each with its largest `topic` if it has a clear one.
  // Gives { passages, total, shares, note }, where shares[topic] is that topic's mean share of them all.
  async search({ phrase, from = 0, count }) {
    const [{ complete, subjects, rows }, { topics }] = [await heldIndex(), await unpackData("result")];
    const found = await heldWith(phrase, rows.map((_, place) => place));
    const largest = new Map(found.map((place) => [place, { percent: 0 }]));
    const shares = subjects.slice(0, topics).map(({ places, percents }, topic) => {
      let sum = 0;
      places.forEach((place, at) => {
        if (!largest.has(place)) return;
        sum += percents[at];
        if (percents[at] > largest.get(place).percent) largest.set(place, { topic, percent: percents[at] });
      });
      return sum / 100 / (found.length || 1);
    });
    const passages = await Promise.all(found.slice(from, from + count).map(async (place) => ({ ...(await heldPassage(place)), ...largest.get(place) })));
    return { passages, total: found.length, shares, note: complete ? "" : `The page holds only ${rows.length.toLocaleString("en")} of the passages, so others may have it too.` };
  },
};

let held;

async function heldIndex() {
  const index = await unpackData("passages");
  let row = 0;
  return (held ??= { ...index, rows: index.steps.map((step) => (row += step)), folded: [] });
}

const heldBlock = (place) => held.starts.findLastIndex((start) => start <= place);
const heldPassage = async (place) => (await unpackData(`passages-${heldBlock(place)}`))[place - held.starts[heldBlock(place)]];

// Those that have the phrase as whole words, or else with its last word unfinished.
async function heldWith(phrase, places) {
  for (const place of places) held.folded[place] ??= folded((await heldPassage(place)).text);
  const having = (pattern) => places.filter((place) => held.folded[place].search(pattern) >= 0);
  const whole = having(patternOf([phrase]));
  return whole.length ? whole : having(patternOf([phrase], true));
}

// A list option of `report` only ever grows, so to take something out is to clear it and give the rest again.
const anew = (flag, kept) => ["none", ...kept].map((value) => `--${flag} ${value}`).join(" ");
const REPORT = "Run this, with the result’s folder for DIR, and then reload this page.";
const KEPT = "This browser remembers it.";

function keptInBrowser(field, advice) {
  if (fileRows(field).length === 0) return [`${KEPT} ${REPORT}`, `topiccheck report DIR --${field}s none`];
  return [[`${KEPT} ${advice} `, button(`Download my-${field}s.csv`, () => downloadWork(field)), " and run this, with the result’s folder for DIR."], `topiccheck report DIR --${field}s my-${field}s.csv`];
}

function newFit({ option, value }) {
  const advice = "Run your first command again with this added. The new folder keeps this fit safe.";
  if (option !== "keywords") return [advice, `--${option} ${quoted(value)} --out NEW-DIR`];
  const file = () => download("my-keywords.txt", URL.createObjectURL(new Blob([value.split(";").map((line) => `${line.trim()}\n`).join("")])));
  return [[button("Download my-keywords.txt", file), ` ${advice}`], "--keywords my-keywords.txt --out NEW-DIR"];
}

// For each action, its advice and its command.
const COMMANDS = {
  name: () => keptInBrowser("name", "To put your names into the tables,"),
  join: () => keptInBrowser("theme", "To get each theme’s verdict and curve,"),
  divide: ({ topic }) => [REPORT, `topiccheck report DIR --divide ${topic}`],
  undivide: () => [REPORT, `topiccheck report DIR ${anew("divide", result.divided.slice(0, -1))}`],
  "set-aside": ({ topic }) => [REPORT, `topiccheck report DIR --set-aside ${topic}`],
  restore: ({ topic }) => [REPORT, `topiccheck report DIR ${anew("set-aside", result.aside.filter((other) => other !== topic))}`],
  code: ({ topic }) => [
    "Run this, with the result’s folder for DIR. Fill in the sheet or the page beside it, and give the sheet to topiccheck report with --codes.",
    `topiccheck sample DIR --out sheet.csv${topic === undefined ? "" : ` --topic ${topic}`}`,
  ],
  unit: ({ value }) => [REPORT, `topiccheck report DIR --unit ${quoted(value)}`],
  effects: ({ value }) => [REPORT, `topiccheck report DIR --effects ${quoted(value)}`],
  fit: newFit,
};

// Takes a step of steps.js, such as { action: "divide", topic: 3 }. `say` shows its arguments where the reader asked.
async function perform(step, say) {
  const [advice, text] = COMMANDS[step.action](step);
  const command = make("code", { className: "command" }, text);
  say(...[advice].flat(), " ", command, " ", copyButton("Copy", () => command));
}
