// The live page asks the server for its views, data and passages. offline/source.js says what each function gives.

import { make } from "../../../report/page/scripts/elements.js";
import { failure, tell } from "../../../report/page/scripts/report/status.js";
import { afterChanges, isWaiting, redraw, shownState } from "../report/shown.js";
import { server } from "../server.js";

async function readLive(path, more, body) {
  try {
    return await server.ask(path, { ...more, version: shownState.version }, body);
  } catch (error) {
    if (error.status === 409) await afterChanges().then(() => redraw());
    else tell(failure(error));
    return new Promise(() => {});
  }
}

// The first search waits for the server to read all the texts.
let prepared;
export const prepareSearch = () => (prepared ??= server.job("read/prepare", {}, {}).catch(() => {}));

// Returns what `work` returns, and shows the text at the foot of the window if that takes over half a second.
async function withSign(text, work) {
  const sign = make("span", {}, server.working(text));
  const late = setTimeout(() => isWaiting() || tell(sign), 500);
  const answer = await work();
  clearTimeout(late);
  sign.remove();
  return answer;
}

const searching = (kind, asked) =>
  withSign("Searching all the texts", () => prepareSearch().then(() => readLive(`read/${kind}`, {}, asked)));

// The HTML of a view that the server works out for these settings, which may take a while.
async function ownView(name, settings) {
  const asked = Object.fromEntries([...settings.keys()].map((key) => [key, settings.getAll(key)]));
  await afterChanges();
  let job = await readLive(`own/${name}`, {}, asked);
  while (job.running) job = await readLive(`job/${job.job}`);
  return job.answer ?? make("div", {}, make("h1", {}, "That did not work"), make("p", {}, job.error)).innerHTML;
}

export const source = {
  live: true,
  ownViews: ["ask", "findings", "settings", "refit"],
  ownView: (name, settings) => withSign("Working it out", () => ownView(name, settings)),
  view: (name) => readLive("view", { name }),
  data: (name) => readLive("data", { name }),
  rows: (first, last) => readLive("read/rows", {}, { first, last }),
  passages: (asked) => (asked.phrase ? searching("passages", asked) : readLive("read/passages", {}, asked)),
  search: (asked) => searching("search", asked),
};
