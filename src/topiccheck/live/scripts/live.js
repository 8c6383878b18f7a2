// What stands behind the live page: `source` asks the server, and `perform` saves a step. offline.js has the contracts.

const shownState = JSON.parse(byId("state").textContent); // the result that this page was drawn from
let savedState = shownState; // and as the server last told of it
const seen = { name: [...shownState.names], join: [...shownState.themes] };
let [queue, waiting] = [Promise.resolve(), 0];
let lastSaid = null;

const tell = (...nodes) => byId("status").firstElementChild.replaceChildren(...nodes.flat());
const isTyping = () => document.activeElement?.matches("[data-field], [data-theme-of]");

// The address holds the view, so the reader lands in the same place.
function redraw(hash) {
  server.leave({ said: lastSaid, naming: byId("naming").ariaExpanded === "true", scroll: hash ? 0 : scrollY });
  if (hash) history.replaceState(null, "", hash);
  location.reload();
}

async function readLive(path, more, body) {
  try {
    return await server.ask(path, { ...more, version: shownState.version }, body);
  } catch (error) {
    if (error.status === 409) await queue.then(() => redraw());
    else tell(make("strong", {}, "That did not work. "), error.message);
    return new Promise(() => {});
  }
}

// The first search waits for the server to read all the texts.
let prepared;
const prepareSearch = () => (prepared ??= server.job("read/prepare", {}, {}).catch(() => {}));

async function searching(kind, asked) {
  const sign = make("span", {}, server.working("Searching all the texts"));
  const late = setTimeout(() => waiting || tell(sign), 500);
  await prepareSearch();
  const found = await readLive(`read/${kind}`, {}, asked);
  clearTimeout(late);
  sign.remove();
  return found;
}

const source = {
  live: true,
  view: (name) => readLive("view", { name }),
  data: (name) => readLive("data", { name }),
  rows: (first, last) => readLive("read/rows", {}, { first, last }),
  passages: (asked) => (asked.phrase ? searching("passages", asked) : readLive("read/passages", {}, asked)),
  search: (asked) => searching("search", asked),
};

// Changes go one after another, in the order in which they were made.
function inTurn(change) {
  waiting += 1;
  const ended = queue.then(change).finally(() => (waiting -= 1));
  queue = ended.catch(() => {});
  return ended;
}

let outdated = false; // whether figures have changed since the page was drawn

function showSaved({ done, warnings }) {
  const undo = savedState.undo && !done.startsWith("Undone") ? [" ", button("Undo", () => takeStep({ action: "undo" }))] : [];
  const refresh = outdated ? [" ", button("Show the new figures", () => redraw())] : [];
  tell(done ? [`${done}. `, make("b", {}, "Saved."), ...undo, ...refresh] : "Nothing changed.", warnings.map((text) => make("p", { className: "note warning" }, text)));
}

function showUndo() {
  Object.assign(byId("undo"), { disabled: !savedState.undo, title: savedState.undo?.done ?? "" });
  byId("undo").lastElementChild.textContent = savedState.undo ? `: ${savedState.undo.done}` : "";
}

// The stored names show everywhere, but what the reader is typing stays.
function showNames() {
  const typed = document.activeElement?.matches("[data-field=name]") ? document.activeElement : null;
  const topic = Number(typed?.dataset.topic);
  const isEdited = typed && typed.value.trim() !== seen.name[topic];
  seen.name = savedState.names.map((name, one) => (isEdited && one === topic ? seen.name[one] : name));
  adoptNames(savedState.names);
  if (isEdited) edit("name", topic, typed.value);
  else if (typed && typed.value.trim() !== seen.name[topic]) typed.value = seen.name[topic];
  showWork();
}

// New figures need a new page, which waits until the reader has stopped typing names.
function catchUp(hash) {
  if (waiting) return;
  if (outdated && !isTyping()) redraw(hash);
  else if (savedState.numbering === shownState.numbering) showNames();
}

function adoptState(state) {
  const renamed = String(state.names) !== String(savedState.names); // a subject is tested against the topic of its name
  outdated ||= state.version !== shownState.version || (renamed && state.coded);
  savedState = state;
  showUndo();
}

async function saveChange(path, more, body, say, hash) {
  say(...server.working("Saving"));
  await inTurn(async () => {
    const { answer, notes } = await server.job(path, more, body(), (job) => say(...server.working("Saving", job)));
    adoptState(answer);
    say();
    showSaved((lastSaid = { done: answer.done, warnings: path === "sheet" ? notes.filter(([, warns]) => warns).map(([text]) => text) : answer.warnings }));
  });
  catchUp(hash);
}

async function saveLabel(step, say) {
  const [members, field] = [step.topics ?? [step.topic], step.action === "name" ? "names" : "themes"];
  const body = () => {
    const sent = { ...step, numbering: shownState.numbering, seen: members.map((topic) => seen[step.action][topic]) };
    members.forEach((topic) => (seen[step.action][topic] = step.value));
    return sent;
  };
  try {
    await saveChange("step", {}, body, say);
  } catch (error) {
    adoptState(await server.ask("state").catch(() => savedState));
    for (const topic of members) {
      seen[step.action][topic] = savedState[field][topic];
      delete work.theme[topic];
    }
    if (!waiting && savedState.numbering === shownState.numbering) showNames();
    lastSaid = null;
    failed = true;
    say(make("strong", {}, `“${step.value}” was not saved. `), error.message, " ", button("Try again", () => takeStep(step)));
  }
}

let failed = false; // its message stays until the reader takes another step

async function goTo(address) {
  await queue;
  location.assign(address);
}

const ownSteps = {
  name: saveLabel,
  join: saveLabel,
  undo: (_, say) => saveChange("undo", {}, () => ({ id: savedState.undo?.id ?? "" }), say),
  sheet: ({ file }, say) => saveChange("sheet", { name: file.name }, () => file, say, "#validation"),
  async code({ topic }, say) {
    say(...server.working("Drawing passages"));
    const { answer } = await inTurn(() => server.job("draw", topic === undefined ? {} : { version: savedState.version }, { topic }));
    say();
    await goTo(server.address("coder", { sheet: answer }));
  },
  fit: async (step) => goTo(server.page(await inTurn(() => server.ask("fit/again", {}, step)))),
  async replication(_, say) {
    say(...server.working("Writing"));
    say("It is in ", make("code", { className: "command" }, (await inTurn(() => server.job("replication", {}, {}))).answer));
  },
  async report(_, say) {
    say(...server.working("Writing the report"));
    await inTurn(() => server.job("report", {}, {}));
    say();
    download("report.html", server.address("file/report.html"));
  },
};

function perform(step, say) {
  failed = false;
  const body = () => ({ ...step, numbering: shownState.numbering });
  return ownSteps[step.action]?.(step, say) ?? saveChange("step", {}, body, say, step.action === "effects" ? "#differences" : undefined);
}
