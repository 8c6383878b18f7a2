// Where the page as one file keeps a coder's work: in this browser.
// The live page has live/scripts/backing/keeper.js in its place.

import { task } from "../coder/task.js";
import { browserStore } from "../storage.js";

const store = browserStore(`coding ${task.key}`);
const untouched = document.documentElement.cloneNode(true);

export const keeper = {
  lasting: false, // so the work is safe only once it is in a downloaded sheet
  save: store.save,
  load: store.load,
  watch: store.watch, // another tab may have this sheet open too
  blankPage: () => untouched.cloneNode(true),
};
