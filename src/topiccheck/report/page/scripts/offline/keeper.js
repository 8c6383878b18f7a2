// The page as one file has no keeper but the browser, so its edits wait there until they are downloaded as a sheet.
// The live page has live/scripts/backing/keeper.js in its place.

import { onOtherTab, refresh } from "../coder/work.js";

const untouched = document.documentElement.cloneNode(true);

export const keeper = {
  lasting: false,
  fetch() {},
  // `show` is called whenever the work has changed from outside.
  watch: (show) =>
    onOtherTab(() => {
      refresh();
      show();
    }),
  blankPage: () => untouched.cloneNode(true),
};
