// The provisional topics of a fit under way. Their words can be picked, to start again without them.

import { all, button, byId, make } from "../../../report/page/scripts/elements.js";
import { server } from "../server.js";
import { attempt } from "./messages.js";

const picked = new Set();

function wordButton(word) {
  const pressed = button(word, () => {
    if (!picked.delete(word)) picked.add(word);
    for (const one of all("#early button")) one.ariaPressed = picked.has(one.textContent);
    byId("without").textContent = `Start again without ${[...picked].join(", ")}`;
    byId("without").hidden = !picked.size;
  });
  return Object.assign(pressed, { ariaPressed: false, dir: "auto" });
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
  location.reload();
}

export function showTopics(topics, plan) {
  const shown = (words) => (plan.kind === "demo" ? words.join(" ") : words.map(wordButton));
  byId("early").replaceChildren(...topics.map((words) => make("li", {}, shown(words))));
  byId("provisional").hidden = false;
  byId("without").onclick = attempt(startAgain);
}
