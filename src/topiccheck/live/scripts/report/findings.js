// The kept findings: their number, their document, and the test of whether they hold in other fits.

import { button, byId, make, on } from "../../../report/page/scripts/elements.js";
import { download } from "../../../report/page/scripts/files.js";
import { readAddress } from "../../../report/page/scripts/report/address.js";
import { filterTable } from "../../../report/page/scripts/report/search.js";
import { answerWith, failure, tell } from "../../../report/page/scripts/report/status.js";
import { followAddress } from "../../../report/page/scripts/report/views.js";
import { server } from "../server.js";
import { savedState } from "./saving.js";
import { afterChanges, isWaiting, redraw, shownState } from "./shown.js";

const WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document";
let watching = false;

async function saveDocument(pressed) {
  pressed.disabled = true;
  await answerWith(async (say) => {
    say(server.working("Writing"));
    await afterChanges();
    const { answer } = await server.job("findings", {}, {});
    const bytes = Uint8Array.from(atob(answer), (character) => character.charCodeAt(0));
    download("findings.docx", URL.createObjectURL(new Blob([bytes], { type: WORD })));
    say("It is among your downloads, as findings.docx.");
  }, pressed.nextElementSibling);
  pressed.disabled = false;
}

// The view may be drawn anew at any moment, so its elements are looked up each time.
function showProgress({ result, fraction }) {
  if (!byId("testing")) return;
  byId("start-test").hidden = true;
  if (!byId("testing").querySelector("progress")) {
    const stop = button("Stop", () => server.ask("fit", { result }, undefined, "DELETE"));
    byId("testing").replaceChildren(make("progress", { ariaLabel: "Testing" }), make("span"), stop);
  }
  byId("testing").querySelector("progress").value = fraction;
  byId("testing").querySelector("span").textContent = ` Fitting the texts again: ${Math.floor(100 * fraction)}% `;
}

// `begun` says that a test has just been started, which may have ended already.
async function watchTest(begun = false) {
  if (watching) return;
  watching = true;
  let test;
  try {
    for (test = await server.ask("test"); test.running; test = await server.ask("test")) {
      begun = true;
      showProgress(test);
    }
  } finally {
    watching = false;
  }
  if (!begun) return;
  if (test.done && byId("test") && !isWaiting()) return redraw(); // the methods have changed too
  if (test.done)
    return tell(
      "The test of your findings has ended. ",
      button("Show it", () => redraw("#findings")),
    );
  if (byId("test")) byId("start-test").hidden = false;
  const said = test.error
    ? failure({ message: test.error, html: test.html })
    : ["The test was stopped. It can go on from there."];
  byId("testing") ? byId("testing").replaceChildren(...said) : tell(said);
}

const showCount = () => (byId("kept").textContent = savedState.kept ? ` (${savedState.kept})` : "");

on("click", "#save-findings", saveDocument);
on("click", "#start-test", () =>
  answerWith(async () => {
    await afterChanges();
    await server.ask("fit/again", {}, { option: "robustness" });
    await watchTest(true);
  }, byId("testing")),
);
on("click", "[data-test]", async (_, event) => {
  event.preventDefault();
  location.assign(server.page((await server.ask("test")).result));
});
// Where the figures have changed too, the whole page is drawn anew.
addEventListener("stepped", () => {
  showCount();
  if (savedState.version !== shownState.version) return;
  const { name } = readAddress();
  if (name === "search" && byId("own-curve").firstChild) filterTable();
  else if (["ask", "findings"].includes(name)) followAddress();
});
showCount();
watchTest().catch(() => {}); // any other request says that the server is gone
