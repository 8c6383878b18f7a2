// Where the live page keeps a coder's work: in the result's folder, after every change.

import { task } from "../../../report/page/scripts/coder/task.js";
import { byId } from "../../../report/page/scripts/elements.js";
import { browserStore } from "../../../report/page/scripts/storage.js";
import { server } from "../server.js";

const ANOTHER_TAB =
  "Another tab had gone on with this sheet. This is its work, so check the passage that you just coded.";
let revision = ""; // a checksum of the work that the server has
let saving = Promise.resolve();
let unsaved = null; // the newest work, until the server has it
let underWay = null; // the work that was sent and is not answered yet
let resume;
const unsent = browserStore(`unsent ${task.key}`); // for the next visit, in case this tab closes first
const remember = () => unsent.save(unsaved && { revision, before: underWay, record: unsaved });

// Only the newest work is sent, one request at a time.
async function sendWork() {
  if (!unsaved) return;
  underWay = unsaved;
  try {
    const kept = await server.ask("work", {}, { revision, record: underWay });
    revision = kept.revision;
    if (unsaved === underWay || kept.record) unsaved = null;
    if (kept.record) resume(kept.record, ANOTHER_TAB);
    remember();
  } finally {
    underWay = null;
  }
}

// A new sheet never opens under a name that has codes in the result, since someone else may be coding now.
export const knownCoders = JSON.parse(byId("use").dataset.coders);

export const keeper = {
  lasting: true,
  save(record) {
    unsaved = structuredClone(record);
    saving = saving.catch(() => {}).then(sendWork);
    remember();
    return saving;
  },
  async load() {
    if (unsent.load()) await server.ask("work", {}, unsent.load());
    unsent.save(null);
    const kept = await server.ask("work");
    revision = kept.revision;
    return kept.record ?? { coder: knownCoders.length ? "" : "me" };
  },
  watch(adopt) {
    resume = adopt;
  },
  async blankPage() {
    const page = await server.ask("coder", { offline: "" });
    return new DOMParser().parseFromString(page, "text/html").documentElement;
  },
};

setInterval(async () => {
  if (!unsaved || underWay) return;
  byId("unsaved").hidden = await keeper.save(unsaved).then(
    () => true,
    () => false,
  );
}, 2000);
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
// A page that closes cannot wait for its turn, so it says which work it had sent before.
addEventListener("pagehide", () => {
  if (!unsaved || unsaved === underWay) return;
  server.ask("work", {}, { revision, before: underWay, record: unsaved }).catch(() => {});
});
addEventListener("visibilitychange", async () => {
  const kept = !document.hidden && !unsaved && (await server.ask("work").catch(() => null));
  if (!kept || unsaved || kept.revision === revision) return;
  revision = kept.revision;
  resume(kept.record);
});
