// The page of a language model. The server draws its parts, and this sends what the user does there.

import { all, button, byId, make, messageOf, on } from "../../report/page/scripts/elements.js";
import { answerWith, tell } from "../../report/page/scripts/report/status.js";
import { browserStore } from "../../report/page/scripts/storage.js";
import { server } from "./server.js";

const PAUSE = 500; // milliseconds without a key, after which a choice or a definition counts
const remembered = browserStore(`reader ${new URLSearchParams(location.search).get("result")}`);
const choices = () => ({
  url: byId("url").value.trim(),
  model: byId("model").value.trim(),
  count: byId("count").value,
});
const unsaved = new Map(); // a subject's id -> the definition that was typed
let shown = null; // the choices for which the page says what would be sent, or null while that is out of date
let sending = false;
let leaving = false;
let queue = Promise.resolve();
let changes = 0;
let timer;

function lockButtons() {
  for (const one of all("[data-send]")) one.disabled = sending || !shown;
}

function linkReport() {
  for (const link of all("a[data-report]")) link.href = `${server.page()}${link.dataset.report}`;
}

async function sendEdits(edits) {
  const named = edits.map((edit) => ({ ...edit, id: crypto.randomUUID() }));
  const { refusals } = await server.ask("work", {}, { coder: "", edits: named, passages: Number.MAX_SAFE_INTEGER });
  if (refusals.length) throw new Error(refusals.join(" "));
}

async function saveDefinitions() {
  const typed = [...unsaved];
  if (typed.length) await sendEdits(typed.map(([subject, value]) => ({ kind: "definition", subject, value })));
  for (const [subject, value] of typed) if (unsaved.get(subject) === value) unsaved.delete(subject);
}

// `number` is that of the change which it shows. While a later one is waiting, nothing can be sent.
async function draw(number) {
  const asked = choices();
  const view = (settings) => server.job("reader/view", {}, settings);
  let [usable, job] = [true, null];
  try {
    job = await view(asked);
    if (byId("connection").matches(".warning:not([data-kept])")) say();
  } catch (error) {
    say(error);
    [usable, job] = [false, await view({})];
  }
  for (const part of make("template", { innerHTML: job.answer }).content.querySelectorAll("[data-part]")) {
    const old = document.querySelector(`[data-part=${part.dataset.part}]`);
    const isTyping = part.dataset.part === "subjects" && (unsaved.size || document.activeElement.matches("textarea"));
    // A part that is the same stays, so that no click on it is lost.
    if (!isTyping && old.drawn !== part.outerHTML) old.replaceWith(Object.assign(part, { drawn: part.outerHTML }));
  }
  shown = usable && number === changes ? asked : null;
  linkReport();
  lockButtons();
}

// Beside the address. What is `kept` stays until the address is changed.
function say(said = "", kept = false) {
  byId("connection").className = said instanceof Error ? "note warning" : "soft";
  byId("connection").toggleAttribute("data-kept", kept);
  byId("connection").replaceChildren(...[messageOf(said)].flat());
}

// Changes go one after another, and the page is drawn anew after each.
function change(act = () => {}) {
  clearTimeout(timer);
  [shown, changes] = [null, changes + 1];
  lockButtons();
  const number = changes;
  const redraw = () => draw(number);
  queue = queue.then(() => answerWith(() => saveDefinitions().then(act).finally(redraw)));
  return queue;
}

function changeSoon() {
  clearTimeout(timer);
  [shown, changes, timer] = [null, changes + 1, setTimeout(() => change(), PAUSE)];
  lockButtons();
}

// The browser remembers the choices, and the address without any password or key in it.
function remember() {
  const { url, ...others } = choices();
  try {
    remembered.save({ url: url.replace(/^(\w+:\/\/)?.*@/, "$1").replace(/[?#].*/, ""), ...others });
  } catch {} // then it is typed again next time
}

async function listModels() {
  say(server.working("Asking"), true);
  try {
    const { answer } = await server.job("reader/models", {}, choices());
    byId("models").replaceChildren(new Option("Choose…", ""), ...answer.map((name) => new Option(name, name)));
    if (answer.length === 1) byId("model").value = answer[0];
    byId("models").value = answer.includes(choices().model) ? choices().model : "";
    byId("models").hidden = !answer.length;
    say(answer.length ? "" : "No models are listed there. See that the address is whole, or type the model’s name.");
    remember();
    change();
  } catch (error) {
    say(error, true);
  }
}

// Follows the job that sends texts. It goes on while this page is closed, and "watch" finds it again.
async function follow(action, body) {
  const [bar, text] = [make("progress", { max: 1, ariaLabel: "Progress" }), make("span")];
  const stop = button("Stop", () => {
    Object.assign(stop, { disabled: true, textContent: "Stopping, once the answers under way are in" });
    server.ask("reader/stop", {}, {}).catch(() => {}); // the next look at the job says so
  });
  const show = ({ stage, fraction }) => {
    bar.value = fraction;
    text.textContent =
      fraction === 1 ? " Working out the figures… " : ` ${stage || "Starting"}: ${Math.floor(100 * fraction)}% `;
    if (!bar.isConnected) tell(bar, text, stop);
  };
  sending = true;
  lockButtons();
  await answerWith(async () => {
    const { notes, job } = await server.job(`reader/${action}`, {}, body, show);
    const warnings = (notes ?? []).filter((note) => note.warns);
    const ending = stop.disabled ? "Stopped. The answers so far are saved." : "Done, and saved.";
    if (job) tell(ending, ...warnings.map((note) => make("p", { className: "note warning" }, messageOf(note))));
  });
  sending = false;
  await change();
}

function addSubject() {
  const [value, definition] = [byId("new-name").value.trim(), byId("new-definition").value.trim()];
  if (!value) return byId("new-name").focus();
  const subject = crypto.randomUUID();
  const defined = definition ? [{ kind: "definition", subject, value: definition }] : [];
  byId("new-name").value = byId("new-definition").value = "";
  change(() => sendEdits([{ kind: "add", subject, value }, ...defined]));
}

// A step that may take a while, since the figures follow it.
function step(pressed, action, body) {
  pressed.disabled = true;
  change(async () => {
    if (!sending) tell(server.working("Saving"));
    await server.job(`reader/${action}`, {}, body).finally(() => (pressed.disabled = false));
    if (!sending) tell("Saved. “Undo” in the report takes it back.");
  });
}

on("input", "#url, #model, #count", (input) => {
  if (input.id === "url") say();
  if (input.id !== "count") byId("models").value = "";
  remember();
  changeSoon();
});
on("input", "[data-define]", (field) => {
  unsaved.set(field.dataset.define, field.value.trim());
  changeSoon();
});
on("change", "#models", (list) => {
  byId("model").value = list.value;
  remember();
  change();
});
on("click", "#list", listModels);
on("keydown", "#url", (_, { key }) => key === "Enter" && listModels());
on("click", "#all", (pressed) => {
  byId("count").value = pressed.value;
  remember();
  change();
});
on("click", "#add", addSubject);
on(
  "keydown",
  "#new-name, #new-definition",
  (_, { key, isComposing }) => key === "Enter" && !isComposing && addSubject(),
);
// The second click of a double one would land on the row that has moved up.
on("click", "[data-remove]", ({ dataset }, { detail }) => {
  if (detail < 2) change(() => sendEdits([{ kind: "remove", subject: dataset.remove, value: "" }]));
});
on("click", "[data-accept]", (pressed) => {
  const topic = pressed.dataset.accept ? Number(pressed.dataset.accept) : null;
  step(pressed, "accept", { topic, numbering: pressed.closest("[data-part]").dataset.numbering });
});
on("click", "#stop-using", (pressed) => step(pressed, "drop", {}));
on("click", "[data-send]", ({ dataset: { send, notice } }) => shown && !sending && follow(send, { ...shown, notice }));
on("click", "#sample", ({ dataset }) => {
  if (leaving) return;
  leaving = true;
  change(async () => {
    const count = Number(dataset.count) || null;
    const { answer } = await server.job("draw", {}, { count }).finally(() => (leaving = false));
    leaving = true;
    location.assign(server.address("coder", { sheet: answer }));
  });
});
addEventListener("pagehide", () => saveDefinitions().catch(() => {})); // no page is left to tell
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

for (const [name, value] of Object.entries(remembered.load() ?? {})) byId(name).value = value;
linkReport();
change();
follow("watch", {});
