// Where a coder's work is kept when there is no server: in the browser, until it is downloaded as a sheet. The live
// page has live/scripts/backing/keeper.js in its place.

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
