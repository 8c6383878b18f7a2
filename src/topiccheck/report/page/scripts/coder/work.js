// A coder's work, which the keeper gets after every change.

import { byId } from "../elements.js";
import { keeper } from "../offline/keeper.js";
import { task } from "./task.js";

// codes[id] lists a passage's subjects, and is empty for none. words[id] is the word picked from a set.
// drafts[id] is what stands in a field that waits for Enter or a button. `pending` counts changes that no sheet has.
export const work = {
  coder: "",
  subjects: task.subjects,
  codes: new Map(),
  words: new Map(),
  drafts: {},
  view: "setup",
  at: { passages: 0, words: 0 },
  pending: 0,
};
const draftFields = [byId("more"), byId("find")];

export function loadWork(kept) {
  if (kept) Object.assign(work, kept, { codes: new Map(kept.codes), words: new Map(kept.words) });
  for (const field of draftFields) field.value = work.drafts[field.id] ?? "";
}

export async function saveWork() {
  for (const field of draftFields) work.drafts[field.id] = field.value;
  if (keeper.lasting) work.pending = 0;
  try {
    await keeper.save({ ...work, codes: [...work.codes], words: [...work.words] });
    byId("unsaved").hidden = true;
  } catch {
    byId("unsaved").hidden = false;
  }
}

for (const field of draftFields) field.addEventListener("input", saveWork);
addEventListener("beforeunload", (event) => {
  if (work.pending && !byId("unsaved").hidden) event.preventDefault();
});
