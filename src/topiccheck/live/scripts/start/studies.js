// The list of studies: renaming, removing, bringing back and deleting.

import { on } from "../../../report/page/scripts/elements.js";
import { server } from "../server.js";
import { withAdvice } from "./messages.js";

async function change(item, body, method) {
  try {
    await server.ask("study", { result: item.dataset.study }, body, method);
    location.reload();
  } catch (error) {
    item.querySelector("output").replaceChildren(withAdvice(error));
  }
}

function showName(item, editing) {
  const input = item.querySelector("input");
  item.querySelector(".title").hidden = editing;
  input.parentElement.hidden = !editing;
  if (editing) input.select();
}

const ACTS = {
  rename: (item) => showName(item, true),
  cancel: (item) => showName(item, false),
  save: (item) => change(item, { title: item.querySelector("input").value }),
  remove: (item) => change(item, { removed: true }),
  restore: (item) => change(item, { removed: false }),
  delete(item) {
    const question = `Delete “${item.dataset.title}” for good, with its fits, names and codes and all else in its folder? This cannot be undone.`;
    if (confirm(question)) change(item, undefined, "DELETE");
  },
};

// The second click of a double click might land on the study that has moved up.
on("click", "[data-study] [data-act]", (pressed, { detail }) => {
  if (detail < 2) ACTS[pressed.dataset.act](pressed.closest("[data-study]"));
});
on("keydown", "[data-study] input", (input, { key }) =>
  ({ Enter: ACTS.save, Escape: ACTS.cancel })[key]?.(input.closest("[data-study]")),
);
