// Saves a change, and brings the page up to date with the result as it then is.

import { button, byId, make, messageOf } from "../../../report/page/scripts/elements.js";
import { topics } from "../../../report/page/scripts/report/result.js";
import { answerWith, tell } from "../../../report/page/scripts/report/status.js";
import { adoptNames, current } from "../../../report/page/scripts/report/work.js";
import { server } from "../server.js";
import { inTurn, isWaiting, redraw, sayAfterRedraw, shownState } from "./shown.js";

export let savedState = shownState; // the result as the server last told of it
let outdated = false; // whether figures have changed since the page was drawn
const retested = new Set(); // the topics that got new names since then, against which the codes now test them
let pressed = false; // a click is under way, which must reach the server before the page is drawn anew

// The names and themes that the reader has seen as saved, or has sent. Whatever differs from them is still to be sent.
export const seen = { name: [...shownState.names], theme: [...shownState.themes] };
export const isUnsent = (field, topic) => current(field, topic) !== seen[field][topic];
export const anyUnsent = () => topics.some((topic) => isUnsent("name", topic) || isUnsent("theme", topic));
const isTyping = () => document.activeElement?.matches("[data-field], [data-theme-of]");

// A new name changes nothing on another topic's page, so the reader can go on naming without a reload in the way.
function needsRedraw(hash) {
  const [, topic] = (hash || location.hash).match(/^#topic-(\d+)/) ?? [];
  return outdated || (topic ? retested.has(Number(topic)) : retested.size > 0);
}

export function showSaved({ done, warnings }) {
  const offer = savedState.undo?.done === done ? [" ", button("Undo", undoLast)] : [];
  const refresh = needsRedraw() ? [" ", button("Show the new figures", () => redraw())] : [];
  const [, made] = done.match(/^Divided topic \d+ into \d+ and (\d+)$/) ?? [];
  const link = made ? [" ", make("a", { href: `#topic-${made}` }, `Open topic ${made}`)] : [];
  tell(
    done ? [`${done}. `, make("b", {}, "Saved."), ...link, ...offer, ...refresh] : "Nothing changed.",
    warnings.map((said) => make("p", { className: "note warning" }, messageOf(said))),
  );
}

export function showUndo() {
  Object.assign(byId("undo"), { disabled: !savedState.undo, title: savedState.undo?.done ?? "" });
  Object.assign(byId("redo"), { hidden: !savedState.redo, title: savedState.redo?.done ?? "" });
  byId("undo").lastElementChild.textContent = savedState.undo ? `: ${savedState.undo.done}` : "";
}

// New figures need a new page, which waits until the reader has stopped typing and all that was typed is saved.
// New names show at once, except where the reader has typed another.
export function catchUp(hash) {
  if (isWaiting() || pressed) return;
  if (needsRedraw(hash) && !isTyping() && !anyUnsent()) return redraw(hash);
  if (savedState.numbering !== shownState.numbering) return;
  const names = [...savedState.names.entries()].filter(
    ([topic, name]) => !isUnsent("name", topic) && name !== seen.name[topic],
  );
  for (const [topic, name] of names) seen.name[topic] = name;
  if (names.length) adoptNames(names);
}

export function adoptState(state) {
  outdated ||= state.version !== shownState.version;
  for (const [topic, name] of state.names.entries()) {
    if (state.coded && name !== savedState.names[topic]) retested.add(topic);
  }
  const stepped = state.undo?.id !== savedState.undo?.id;
  savedState = state;
  showUndo();
  if (stepped) dispatchEvent(new Event("stepped"));
}

// Sends a change and shows what was saved. Call it only inside `inTurn`, so that changes arrive in order.
export async function sendChange(path, more, body, say) {
  const { answer, notes } = await server.job(path, more, body, (job) => say(server.working("Saving", job)));
  const warnings = ["sheet", "columns"].includes(path) ? notes.filter(({ warns }) => warns) : answer.warnings;
  adoptState(answer);
  say();
  sayAfterRedraw({ done: answer.done, warnings });
  showSaved({ done: answer.done, warnings });
}

// `body` is a function, since what it sends may depend on the changes before it.
export async function saveChange(path, more, body, say, hash) {
  say(server.working("Saving"));
  await inTurn(() => sendChange(path, more, body(), say));
  catchUp(hash);
}

const takeBack = (kind) => answerWith((say) => saveChange(kind, {}, () => ({ id: savedState[kind]?.id ?? "" }), say));
export const undoLast = () => takeBack("undo");
export const redoLast = () => takeBack("redo");

addEventListener("pointerdown", () => (pressed = true));
for (const end of ["pointerup", "pointercancel"]) {
  addEventListener(end, () => {
    pressed = false;
    if (outdated || retested.size) setTimeout(() => catchUp(), 100);
  });
}

// The result may have changed while this page was being drawn, or while the reader worked in another window.
export async function lookForChanges() {
  const known = savedState;
  const state = !document.hidden && !isWaiting() && (await server.ask("state").catch(() => null));
  if (!state || isWaiting() || savedState !== known) return;
  adoptState(state);
  catchUp();
}

for (const event of ["visibilitychange", "focus", "hashchange"]) addEventListener(event, lookForChanges);
