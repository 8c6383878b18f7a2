// The passages on a topic's page: of all times or one period, of all groups or one, typical or ordinary.

const AT_ONCE = 4;
const CLEAR_SHARE = 0.25; // from which a passage that was drawn at random may stand among the typical ones
const quoted = (text) => (/^[\p{L}\p{N}_=.-]+$/u.test(text) ? text : `"${text.replace(/["\\$`]/g, "\\$&")}"`);

function chooser(name, anything, labels) {
  const options = labels.map((value) => make("option", { value }, value));
  return make("select", { ariaLabel: name }, make("option", { value: "" }, anything), options);
}

// The first few are from different periods, or they might all come from one text.
function variedFirst(mentions) {
  const seen = new Set();
  const isFirst = ({ passage }) => !seen.has(labelOf(periods, passage)) && seen.add(labelOf(periods, passage));
  const leading = new Set(mentions.filter(isFirst).slice(0, AT_ONCE));
  return [...leading, ...mentions.filter((mention) => !leading.has(mention))];
}

// The mentions to show for a choice, and a sentence on what they are.
function selection(mentions, { kind, period, groups }) {
  const inGroups = mentions.filter(({ passage }) => groups.every(({ by, label }) => labelOf(by, passage) === label));
  const isTypical = ({ why, share }) => share >= CLEAR_SHARE || why.some((one) => !one.startsWith("ordinary"));
  const ofKind = (scope) => inGroups.filter(kind === "typical" ? isTypical : ({ why }) => why.includes(`ordinary ${scope}`));
  const place = [period, ...groups.map(({ label }) => label)].filter(Boolean).join(", ");
  const from = place ? ` from ${place}` : "";
  let chosen = ofKind(period ? "period" : groups.length ? "group" : "all");
  if (period) {
    const away = ({ passage }) => Math.abs(periods.codes[passage] - periods.labels.indexOf(period));
    const dated = chosen.filter(({ passage }) => periods.codes[passage] >= 0);
    chosen = dated.filter((mention) => away(mention) === 0);
    if (chosen.length === 0 && dated.length) {
      const nearest = dated.toSorted((a, b) => away(a) - away(b)).slice(0, 2);
      return [nearest, `The page holds no ${kind} passage${from}. These are the nearest in time.`];
    }
  }
  if (chosen.length === 0) return [[], `The page holds no ${kind} passage${from}.`];
  if (kind === "ordinary") return [chosen, `Drawn at random${from}, in proportion to how much of the topic each holds. They are what the share is made of.`];
  if (period && !chosen.some(({ why }) => why.some((one) => one.startsWith("typical period")))) {
    return [chosen, `The best that the page has room for${from}. There may be better ones.`];
  }
  return [period ? chosen : variedFirst(chosen), `The most typical${from}. They flatter a topic, so read ordinary ones too.`];
}

// The same, kept to the passages that have a word, if any does.
async function havingWord([chosen, about], word) {
  if (!word || chosen.length === 0) return [chosen, about];
  const passages = await Promise.all(chosen.map(({ passage }) => readPassage(passage)));
  const having = chosen.filter((_, at) => hitsIn(passages[at].text, word).length);
  return [having.length ? having : chosen, `${about} Of the ${chosen.length} on this page, ${having.length || "none"} ${having.length > 1 ? "have" : "has"} “${word}”.`];
}

// A reader who came by searching for a word sees the passages that have it.
function readAbout(view, word) {
  const input = view.querySelector(".reader .word");
  if (!input || input.value === word) return;
  input.value = word;
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

function readingCommand(subject, { kind, period, groups }) {
  const flags = [["--topic", String(pickKey(subject))], ["--period", period], ...groups.map(({ by, label }) => ["--group", `${by.name}=${label}`])];
  const given = flags.filter(([, value]) => value).map(([flag, value]) => ` ${flag} ${quoted(value)}`);
  return `topiccheck passages DIR${given.join("")}${kind === "ordinary" ? " --ordinary" : ""}`;
}

async function startReader(view) {
  const reader = view.querySelector(".reader");
  const [subject, mentions] = [Number(reader.dataset.subject), embedded(reader)];
  const show = (some, word = "") => Promise.all(some.map((one) => showPassage(one, subject < result.topics ? "topic" : "theme", word)));
  const when = periods && chooser("Period", "All times", periods.labels);
  const whose = groupings.map((by) => chooser(by.name, `Any ${by.name}`, by.labels));
  reader.querySelector(".kinds").after(...[when, ...whose].filter(Boolean));
  const list = reader.querySelector(".passages");
  let latest;

  function ringChosen() {
    for (const mark of marksOf(view.querySelector(".research"))) {
      const { period, group } = mark.__data__.datum;
      const ofGroup = !group || whose.every(({ value }) => !value) || whose.some(({ value }) => `${value} ` === group);
      mark.classList.toggle("ringed", Boolean(period) && period === when?.value && ofGroup);
    }
  }

  async function update() {
    const groups = groupings.map((by, at) => ({ by, label: whose[at].value })).filter(({ label }) => label);
    const choice = (latest = { kind: reader.querySelector(".kinds :checked").value, period: when?.value, groups });
    const word = reader.querySelector(".word")?.value.trim();
    const [chosen, about] = await havingWord(selection(mentions, choice), word);
    const append = async (from, start) => {
      const quotes = await show(chosen.slice(from, from + AT_ONCE), word);
      if (choice !== latest) return;
      start(quotes);
      const more = button("More passages", () => append(from + AT_ONCE, () => more.remove()));
      list.append(...quotes, ...(from + AT_ONCE < chosen.length ? [Object.assign(more, { className: "screen" })] : []));
      if (from) Object.assign(quotes[0], { tabIndex: -1 }).focus({ preventScroll: true });
    };
    ringChosen();
    await append(0, () => {
      list.replaceChildren();
      reader.querySelector(".about").textContent = about;
      reader.querySelector(".command").textContent = readingCommand(subject, choice);
      reader.scrollTop = 0;
    });
  }

  reader.addEventListener("input", update);
  view.addEventListener("drawn", ringChosen);
  view.querySelector(".research").addEventListener("chosen", async ({ target, detail: { period, group } }) => {
    if (!period) return;
    when.value = period;
    const { kind } = target.closest("figure").dataset;
    groupings.forEach(({ name }, at) => (whose[at].value = kind === `group_curves/${name}` ? group.slice(0, -1) : ""));
    await update();
    const { top, bottom } = reader.getBoundingClientRect();
    if (top > innerHeight - 150 || bottom < 150) reader.scrollIntoView();
  });
  for (const side of all("[data-era]", view)) {
    side.append(...(await show(mentions.filter(({ why }) => why.includes(side.dataset.era)))));
  }
  await update();
}
