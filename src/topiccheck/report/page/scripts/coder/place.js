// Who is coding and where they are, which only the browser remembers.

import { byId } from "../elements.js";
import { browserStore } from "../storage.js";
import { task } from "./task.js";
import { refresh, work } from "./work.js";

// keys[subject] ticks it. `asking` is the subject for which the coder is going back through their passages.
// `lastKeys` has each subject's name and key, as they were last shown.
// drafts[id] is what stands in a field that waits for Enter or a button. `downloaded` is the last edit that a sheet has.
const START = {
  view: "setup",
  at: { passages: 0, words: 0 },
  keys: {},
  lastKeys: [],
  asking: "",
  drafts: {},
  downloaded: "",
};
export const place = structuredClone(START);
const draftFields = [byId("more"), byId("find")];
const placeStore = () => browserStore(`place ${task.key} ${work.coder.toLowerCase()}`);
// A page that was saved for another coder asks again. A tab keeps its coder when another tab changes to someone else.
const nameStores = ["sessionStorage", "localStorage"].map((area) => browserStore(`coder ${task.copy ?? ""}`, area));

function remember(store, value) {
  try {
    store.save(value);
  } catch {
    // The page works without, and asks again next time.
  }
}

export function savePlace() {
  for (const field of draftFields) place.drafts[field.id] = field.value;
  if (!work.coder) return;
  remember(placeStore(), place);
  remember(nameStores[0], work.coder);
}

export function nameCoder(name) {
  work.coder = name;
  for (const store of nameStores) remember(store, name);
}

// Nothing of the last coder's work changes. Returns whether this one has a place to go on from.
export function becomeCoder(name = nameStores[0].load() ?? nameStores[1].load() ?? "") {
  if (name) nameCoder(name);
  Object.assign(place, structuredClone(START), placeStore().load());
  for (const field of draftFields) field.value = place.drafts[field.id] ?? "";
  refresh();
  return placeStore().load() !== null;
}

for (const field of draftFields) field.addEventListener("input", savePlace);
