// The live page of a result: the report, with a bar of its own.

import "../../report/page/scripts/report.js";
import { all, byId, on } from "../../report/page/scripts/elements.js";
import { downloadText } from "../../report/page/scripts/files.js";
import { LABEL_FIELDS, showNaming } from "../../report/page/scripts/report/naming.js";
import { prepareSearch } from "./backing/source.js";
import { takeStep } from "./backing/steps.js";
import "./report/asking.js";
import "./report/findings.js";
import { resumeLabels } from "./report/labels.js";
import { arrive } from "./report/refit.js";
import { catchUp, lookForChanges, redoLast, showSaved, showUndo, undoLast } from "./report/saving.js";
import "./report/settings.js";
import { isWaiting } from "./report/shown.js";
import { server } from "./server.js";

function saveMethods() {
  const page = `<!doctype html><meta charset="utf-8"><title>Methods</title>${byId("citable").innerHTML}`;
  downloadText("methods.html", page, "text/html");
}

for (const link of all("a[data-file]")) link.href = server.address(`file/${link.dataset.file}`);
for (const link of all("a[data-sheet]")) link.href = server.address("coder", { sheet: link.dataset.sheet || null });
on("click", "#undo", undoLast);
on("click", "#redo", redoLast);
on("click", "#save-methods", saveMethods);
on("change", "#add-sheet", (input) =>
  takeStep({ action: "sheet", file: input.files[0] }).then(() => (input.value = "")),
);
on("keydown", LABEL_FIELDS, (input, { key, isComposing }) => key === "Enter" && !isComposing && input.blur());
on("focusout", LABEL_FIELDS, () => setTimeout(() => catchUp(), 400));
on("focusin", "#search", prepareSearch);
addEventListener("click", ({ target }) => {
  for (const menu of all("#study > details[open]"))
    menu.open = menu.contains(target) && !target.closest("a[href^='#']");
});
addEventListener("beforeunload", (event) => isWaiting() && event.preventDefault());

const left = server.left();
showUndo();
if (left.said) showSaved(left.said);
if (left.naming) showNaming(true);
if (left.scroll) scrollTo(0, left.scroll);
arrive();
resumeLabels(left.labels ?? []);
lookForChanges();
