// The passages, subjects and sets of words that report/page/coder.py put into the page, and the line that answers.

import { byId } from "../elements.js";

export const task = JSON.parse(byId("task").textContent);
export const say = (...nodes) => byId("said").replaceChildren(...nodes.flat());
