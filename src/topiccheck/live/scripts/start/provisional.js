// The provisional topics of a fit under way. Their words can be picked, to start again without them.

import { all, button, byId, make } from "../../../report/page/scripts/elements.js";
import { browserStore } from "../../../report/page/scripts/storage.js";
import { server } from "../server.js";
import { attempt } from "./messages.js";

const store = browserStore(`picked ${new URLSearchParams(location.search).get("result")}`, "sessionStorage");
const picked = new Set(store.load());

function showPicked() {
  for (const one of all("#early button")) one.ariaPressed = picked.has(one.textContent);
  byId("without").textContent = `Start again without ${[...picked].join(", ")}`;
  byId("without").hidden = !picked.size;
}

function wordButton(word) {
  const pressed = button(word, () => {
    if (!picked.delete(word)) picked.add(word);
    showPicked();
    store.save([...picked]);
  });
  return Object.assign(pressed, { dir: "auto" });
}

async function startAgain() {
  byId("without").disabled = true;
  byId("stage").textContent = "Stopping…";
  try {
    await server.ask("fit/without", {}, { words: [...picked].join(",") });
  } catch (error) {
    byId("without").disabled = false;
    throw error;
  }
  store.save([]);
  location.reload();
}

export function showTopics(topics, plan) {
  const shown = (words) => (plan.kind === "demo" ? words.join(" ") : words.map(wordButton));
  byId("early").replaceChildren(...topics.map((words) => make("li", {}, shown(words))));
  byId("provisional").hidden = false;
  showPicked();
  byId("without").onclick = attempt(startAgain);
}
