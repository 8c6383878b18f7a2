// Where the page answers the reader: beside the button that was pressed, or at the foot of the window.

import { byId, make, messageOf, on } from "../elements.js";

const foot = byId("status").firstElementChild;
export const tell = (...nodes) => foot.replaceChildren(...nodes.flat());
export const failure = (error) => [make("strong", {}, "That did not work. "), messageOf(error)];

// Runs `action(say)`, where `say` shows its arguments in the output, and shows a failure there too.
export async function answerWith(action, output = foot) {
  const say = (...nodes) => output.replaceChildren(...nodes.flat());
  try {
    await action(say);
  } catch (error) {
    say(failure(error));
  }
}

on("click", "#status > button", () => tell());
