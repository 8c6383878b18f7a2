// The table in which the coder defines the subjects.

import { button, byId, make } from "../elements.js";
import { tidy } from "../words.js";
import { forgetSteps } from "./answers.js";
import { addSubject, edits, giveKeys, timesTicked } from "./subjects.js";
import { say } from "./task.js";
import { saveWork, work } from "./work.js";

export function addListed() {
  const lines = byId("more")
    .value.split("\n")
    .filter((line) => line.trim());
  const refused = lines.filter((line) => {
    const [, name, definition] = line.match(/^([^:\t]*)[:\t]?(.*)/);
    return !addSubject(tidy(name), tidy(definition));
  });
  byId("more").value = refused.join("\n");
  giveKeys();
  showCodebook();
}

// Each key counts, so that nothing depends on Enter. What is still refused when the coder leaves is taken back.
function subjectField(subject, part, showAll) {
  const input = make("input", { value: subject[part], ariaLabel: `The ${part} of ${subject.name}`, dir: "auto" });
  const change = (text) => {
    const fault = edits[part](subject, text);
    work.pending += 1;
    saveWork();
    return fault;
  };
  let before = subject[part];
  input.onfocus = () => {
    before = subject[part];
  };
  input.oninput = () => {
    change(tidy(input.value));
  };
  input.onchange = () => {
    const fault = change(tidy(input.value));
    if (fault) {
      say(fault);
      change(before);
    }
    showAll(); // a key may have been swapped with another subject's
  };
  return input;
}

export function showCodebook() {
  const fields = [];
  const showAll = () => {
    for (const { input, subject, part } of fields) input.value = subject[part];
  };
  const field = (subject, part) => {
    const input = subjectField(subject, part, showAll);
    fields.push({ input, subject, part });
    return make("td", {}, input);
  };
  const remove = (subject) => {
    work.subjects = work.subjects.filter((other) => other !== subject);
    forgetSteps();
    saveWork();
    showCodebook();
  };
  const row = (subject) => {
    const ticked = timesTicked(subject);
    const last = ticked ? make("small", {}, `${ticked} ticked`) : button("Remove", () => remove(subject));
    return make(
      "tr",
      {},
      Object.keys(edits).map((part) => field(subject, part)),
      make("td", {}, last),
    );
  };
  byId("codebook").replaceChildren(...work.subjects.map(row));
}
