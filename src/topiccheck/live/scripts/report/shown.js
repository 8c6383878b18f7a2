// The result that this page was drawn from, and the changes that are on their way to the server.

import { byId } from "../../../report/page/scripts/elements.js";
import { server } from "../server.js";

export const shownState = JSON.parse(byId("state").textContent);
let queue = Promise.resolve();
let waiting = 0;
let lastSaid = null;

export const isWaiting = () => waiting > 0;
export const afterChanges = () => queue;

// Changes go one after another, in the order in which they were made.
export function inTurn(change) {
  waiting += 1;
  const ended = queue.then(change).finally(() => (waiting -= 1));
  queue = ended.catch(() => {});
  return ended;
}

// What the page should say once more if it is drawn anew.
export function sayAfterRedraw(said) {
  lastSaid = said;
}

// The address holds the view, so the reader lands in the same place.
export function redraw(hash) {
  server.leave({ said: lastSaid, naming: byId("naming").ariaExpanded === "true", scroll: hash ? 0 : scrollY });
  if (hash) history.replaceState(null, "", hash);
  document.body.inert = true; // the new page would not know of a change that was made now
  location.reload();
}
