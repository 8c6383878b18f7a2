// The live page sends each of a coder's edits to the study. An edit waits in the browser until the study has saved it,
// even if the page is closed and opened again meanwhile.

import { nameCoder } from "../../../report/page/scripts/coder/place.js";
import { say, task } from "../../../report/page/scripts/coder/task.js";
import { onEdit, refresh, waitingEdits, work } from "../../../report/page/scripts/coder/work.js";
import { byId } from "../../../report/page/scripts/elements.js";
import { server } from "../server.js";

const RETRY = 2000; // milliseconds
let underWay = null;
let again = false; // whether something has happened since the request under way was sent
let show = () => {};

// The page is drawn anew only if this changes, since a button that is replaced loses the click that is on its way.
const shown = () =>
  JSON.stringify([
    work.coder,
    work.subjects,
    task.passages.map(({ id }) => work.codes.has(id) && work.subjects.map((one) => work.codes.get(id)[one.id])),
    task.wordSets.map(({ id }) => work.words.get(id)),
  ]);

const send = (edits) => server.ask("work", {}, { coder: work.coder, edits, passages: task.passages.length });

async function exchange() {
  do {
    again = false;
    const [coder, edits] = [work.coder, waitingEdits()];
    const now = await send(edits);
    const before = shown();
    if (coder === work.coder && now.coder !== coder) nameCoder(now.coder);
    task.passages.push(...now.passages.filter(({ id }) => !task.passages.some((known) => known.id === id)));
    refresh(now, edits);
    if (shown() !== before) show();
    if (now.refusals.length) say(now.refusals.join(" "));
  } while (again);
}

// Sends the waiting edits and fetches others' changes, one request at a time. Returns whether everything is saved.
function fetchWork() {
  again = true;
  underWay ??= exchange()
    .then(
      () => "",
      (error) => error.message,
    )
    .then((fault) => {
      underWay = null;
      byId("unsent").hidden = !fault;
      byId("why-unsent").textContent = fault;
      return !fault;
    });
  return underWay;
}

export const keeper = {
  lasting: true,
  fetch: fetchWork,
  watch(shows) {
    show = shows;
  },
  async blankPage() {
    const page = await server.ask("coder", { offline: "" });
    return new DOMParser().parseFromString(page, "text/html").documentElement;
  },
};

onEdit(fetchWork);
setInterval(() => (waitingEdits().length || !byId("unsent").hidden) && !underWay && fetchWork(), RETRY);
// A page that is hidden may be closing, and cannot wait for its turn. The study takes no edit twice.
addEventListener("visibilitychange", () => {
  if (!document.hidden) fetchWork();
  else if (waitingEdits().length) send(waitingEdits()).catch(() => {});
});
