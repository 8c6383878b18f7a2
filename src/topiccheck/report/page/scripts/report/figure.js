// The view in which the picked topics and themes become one figure.

import { drawCharts } from "../charts/draw.js";
import { saveButtons } from "../charts/values.js";
import { all, button, byId, embedded, make } from "../elements.js";
import { keepInAddress, readAddress } from "./address.js";
import { captionOf } from "./captions.js";
import { loadView, measures } from "./result.js";
import { pick, picks, setPicks } from "./work.js";

let composing = 0;

export async function compose() {
  const [turn, picked] = [++composing, picks()];
  const item = (measure) => {
    const link = make("a", { href: `#${measures[measure].link}` }, captionOf(measure));
    const remove = button("×", () => {
      pick(measure, false);
      byId("add").focus();
      compose();
    });
    return make("li", {}, link, Object.assign(remove, { ariaLabel: `Remove ${link.textContent}` }));
  };
  byId("chosen").replaceChildren(...picked.map(item));
  const others = measures.map((_, value) => !picked.includes(value) && make("option", { value }, captionOf(value)));
  byId("add").replaceChildren(make("option", { value: "" }, "a topic…"), ...others.filter(Boolean));

  const kind = byId("kind").value;
  for (const notes of all("[data-beside]"))
    notes.hidden = !notes.dataset.beside.split(" ").includes(kind.split("/")[0]);
  if (readAddress().name === "figure")
    keepInAddress({
      show: picked.map((measure) => measures[measure].link),
      kind,
      panels: byId("panels").checked ? "yes" : "",
    });
  const views = await Promise.all(picked.map((measure) => loadView(measures[measure].link)));
  if (turn !== composing || !byId("composed")) return;
  const figures = views
    .map((view) => all("figure", view).find((figure) => figure.dataset.kind === kind))
    .filter(Boolean);
  if (figures.length === 0)
    return byId("composed").replaceChildren(
      make("p", { className: "note" }, "Add a topic or two to see their figure."),
    );
  const parts = figures.flatMap((figure) => embedded(figure).parts);
  const figure = figures.find((one) => embedded(one).parts[0].remark) ?? figures[0]; // its key says the most
  figure.querySelector("script").textContent = JSON.stringify({ parts, panels: byId("panels").checked });
  figure.querySelector("summary").textContent = "Values";
  figure.querySelector("details").before(saveButtons(figure, true));
  const doubtful = picked
    .filter((measure) => ["caution", "unreliable"].includes(measures[measure].verdict))
    .map(captionOf);
  const warning = doubtful.length
    ? [make("p", { className: "note warning" }, `Not sound, so read the reason first: ${doubtful.join("; ")}.`)]
    : [];
  byId("composed").replaceChildren(figure, ...warning);
  await drawCharts(figure);
}

// Gives the function that sets the composer to what an address says.
export function startComposer(view) {
  view.addEventListener("change", ({ target }) => {
    if (target.id === "add" && target.value) pick(Number(target.value), true);
    if (target.id) compose();
  });
  return (settings) => {
    if (!settings.has("kind")) return;
    const [kind, panels] = all("#kind, #panels", view);
    kind.selectedIndex = Math.max(
      0,
      [...kind.options].findIndex(({ value }) => value === settings.get("kind")),
    );
    panels.checked = settings.has("panels");
    setPicks(
      settings
        .getAll("show")
        .map((link) => measures.findIndex((one) => one.link === link))
        .filter((one) => one >= 0),
    );
  };
}
