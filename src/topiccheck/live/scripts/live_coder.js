// Where the live page keeps a coder's work: in the result's folder, after every change.

let [revision, saving, unsent] = [0, Promise.resolve(), null];

// Only the newest work is sent, one request at a time.
async function sendWork() {
  if (!unsent) return;
  const record = unsent;
  const kept = await server.ask("work", {}, { revision, record });
  revision = kept.revision;
  if (unsent === record || kept.record) unsent = null;
  if (!kept.record) return;
  resume(kept.record);
  say("Another tab had gone on with this sheet. This is its work, so check the passage that you just coded.");
}

async function backToReport() {
  const show = (job) => byId("said").replaceChildren(...server.working("Testing the topics against your codes", job));
  try {
    if (!work.coder) throw new Error("Give your name first, under Subjects.");
    await saveWork();
    if (work.codes.size || work.words.size) {
      show();
      const { answer } = await server.job("use", {}, { rows: sheetRows() }, show);
      server.leave(answer.done ? { said: answer } : {});
    }
    location.assign(`${server.page()}${work.codes.size ? "#validation" : ""}`);
  } catch (error) {
    say(error.message);
  }
}

const keeper = {
  save(record) {
    work.pending = 0;
    unsent = structuredClone({ ...record, pending: 0 });
    return (saving = saving.catch(() => {}).then(sendWork));
  },
  async load() {
    acts.report = () => setTimeout(backToReport);
    acts.copyPage = async () => {
      blankPage = new DOMParser().parseFromString(await server.ask("coder", { offline: "" }), "text/html").documentElement;
      downloadBlankPage();
    };
    work.coder = byId("state").dataset.coder;
    const kept = await server.ask("work");
    revision = kept.revision;
    return kept.record;
  },
};

addEventListener("beforeunload", (event) => unsent && event.preventDefault());
addEventListener("visibilitychange", async () => {
  const kept = !document.hidden && !unsent && (await server.ask("work").catch(() => null));
  if (!kept || unsent || kept.revision <= revision) return;
  revision = kept.revision;
  resume(kept.record);
});
