// Saves names and themes while they are typed, and once more when the page closes.
// Only the topics that the reader changed are sent, each with what it had before, so no other tab's work is replaced.

import { button, make } from "../../../report/page/scripts/elements.js";
import { topics } from "../../../report/page/scripts/report/result.js";
import { tell } from "../../../report/page/scripts/report/status.js";
import { current, edit } from "../../../report/page/scripts/report/work.js";
import { server } from "../server.js";
import { adoptState, anyUnsent, catchUp, isUnsent, savedState, seen, sendChange } from "./saving.js";
import { inTurn, shownState } from "./shown.js";

const PAUSE = 1200; // milliseconds without a key
const fieldOf = (step) => (step.action === "name" ? "name" : "theme");
const topicsOf = (step) => step.topics ?? [step.topic];
let timer;
let underWay = null; // the step that was sent and is not answered yet
const refusals = new Map(); // a refused step, as JSON -> the message that stays until the reader has settled it
// The last save that was made at a pause in typing. The field's next save replaces it, so that one Undo takes back
// both.
let halfTyped = null;
const placeOf = (step) => String([step.action, topicsOf(step)]);
const keyOf = (step) => JSON.stringify({ ...step, continues: "" });
const refusalOf = (step) => refusals.get(keyOf(step));

// A step for each changed name, and one for all the topics that were put in the same theme.
function unsentSteps() {
  const steps = topics
    .filter((topic) => isUnsent("name", topic))
    .map((topic) => ({ action: "name", topic, value: current("name", topic) }));
  const moved = topics.filter((topic) => isUnsent("theme", topic));
  for (const value of new Set(moved.map((topic) => current("theme", topic)))) {
    steps.push({ action: "join", topics: moved.filter((topic) => current("theme", topic) === value), value });
  }
  return steps.map((step) => ({
    ...step,
    numbering: shownState.numbering,
    continues: halfTyped?.place === placeOf(step) ? halfTyped.id : "",
    seen: topicsOf(step).map((topic) => seen[fieldOf(step)][topic]),
  }));
}

// `texts` has one for each topic of the step.
function markSeen(step, texts) {
  for (const [at, topic] of topicsOf(step).entries()) seen[fieldOf(step)][topic] = texts[at];
}

const markSent = (step) =>
  markSeen(
    step,
    topicsOf(step).map(() => step.value),
  );
const textsIn = (state, step) => topicsOf(step).map((topic) => state[`${fieldOf(step)}s`][topic]);

// What was refused stays on show, until the reader sends it again or gives it up.
function refusal(step, error) {
  const settle = (giveUp) => () => {
    const texts = textsIn(savedState.numbering === shownState.numbering ? savedState : shownState, step);
    markSeen(step, texts);
    if (giveUp) for (const [at, topic] of topicsOf(step).entries()) edit(fieldOf(step), [topic], texts[at]);
    refusals.delete(keyOf(step));
    tell();
    saveLabels();
  };
  const choices = [button("Try again", settle(false)), " ", button("Discard it", settle(true))];
  return make("p", {}, make("strong", {}, `“${step.value}” was not saved. `), error.message, " ", choices);
}

async function sendUnsent(typing) {
  for (const step of unsentSteps().filter((one) => !refusalOf(one))) {
    tell(server.working("Saving"));
    markSent(step);
    underWay = step;
    try {
      const before = savedState.undo?.id;
      await sendChange("step", {}, step, tell);
      if (savedState.undo?.id !== before) halfTyped = { place: placeOf(step), id: savedState.undo?.id };
    } catch (error) {
      markSeen(step, step.seen);
      adoptState(await server.ask("state").catch(() => savedState));
      refusals.set(keyOf(step), refusal(step, error));
      tell();
    }
    underWay = null;
  }
  if (!typing) halfTyped = null;
  const unsettled = unsentSteps().map(refusalOf).filter(Boolean);
  if (unsettled.some((message) => !message.isConnected)) tell(unsettled);
}

export async function saveLabels(typing = false) {
  clearTimeout(timer);
  await inTurn(() => sendUnsent(typing));
  catchUp();
}

export function saveLabelsSoon() {
  clearTimeout(timer);
  timer = setTimeout(() => saveLabels(true), PAUSE);
}

// Saves again the names that the previous page sent as it closed, if this page was drawn before they were stored.
export function resumeLabels(steps) {
  const missing = steps.filter(
    (step) => step.numbering === shownState.numbering && textsIn(shownState, step).some((text) => text !== step.value),
  );
  for (const step of missing) {
    markSeen(step, step.seen);
    edit(fieldOf(step), topicsOf(step), step.value);
  }
  if (missing.length) saveLabels();
}

addEventListener("visibilitychange", () => document.hidden && anyUnsent() && saveLabels());
addEventListener("pagehide", () => {
  const steps = unsentSteps();
  for (const step of steps) {
    markSent(step);
    server.ask("step", {}, step).catch(() => {}); // no page is left to tell
  }
  server.leave({ labels: underWay ? [underWay, ...steps] : steps });
});
addEventListener("beforeunload", (event) => unsentSteps().some(refusalOf) && event.preventDefault());
