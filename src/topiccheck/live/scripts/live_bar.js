// The live page's own bar, and what it does once the rest of the page is there.

function saveMethods() {
  const page = `<!doctype html><meta charset="utf-8"><title>Methods</title>${byId("citable").innerHTML}`;
  download("methods.html", URL.createObjectURL(new Blob([page], { type: "text/html" })));
}

for (const link of all("a[data-file]")) link.href = server.address(`file/${link.dataset.file}`);
for (const link of all("a[data-sheet]")) link.href = server.address("coder", { sheet: link.dataset.sheet });
on("click", "#undo", () => takeStep({ action: "undo" }));
on("click", "#save-methods", saveMethods);
on("change", "#add-sheet", (input) => takeStep({ action: "sheet", file: input.files[0] }).then(() => (input.value = "")));
on("keydown", "[data-field], [data-theme-of]", (input, { key, isComposing }) => key === "Enter" && !isComposing && input.blur());
on("focusout", "[data-field], [data-theme-of]", () => setTimeout(() => outdated && !failed && catchUp(), 400));
on("focusin", "#search", prepareSearch);
addEventListener("click", ({ target }) => all("#study details[open]").forEach((menu) => (menu.open = menu.contains(target))));
addEventListener("beforeunload", (event) => waiting && event.preventDefault());

// Another tab or a command may have changed the result while this tab was out of sight.
addEventListener("visibilitychange", async () => {
  const state = !document.hidden && !waiting && !failed && (await server.ask("state").catch(() => null));
  if (!state || waiting) return;
  adoptState(state);
  catchUp();
});

const left = server.left();
showUndo();
if (left.said) showSaved(left.said);
if (left.naming) showNaming(true);
if (left.scroll) scrollTo(0, left.scroll);
