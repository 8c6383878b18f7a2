// Draws each chart at the width that it has.

import { all, on } from "../elements.js";
import { EMBED, fitted, loadKind, readFigure } from "./specs.js";

export const drawn = new Map(); // a chart's element -> its width, its Vega view and what pointing.js keeps

const isShown = (element) => element.getClientRects().length > 0 && !element.closest("details:not([open])");

async function drawChart(element) {
  const before = drawn.get(element);
  if (!isShown(element) || before?.width === element.clientWidth) return;
  const entry = { width: element.clientWidth };
  drawn.set(element, entry);
  before?.view?.finalize();
  await loadKind(element.parentElement);
  element.style.minHeight = `${element.clientHeight}px`; // what is below stays in place meanwhile
  entry.view = (await vegaEmbed(element, fitted(readFigure(element.parentElement).spec, entry.width), EMBED)).view;
  element.style.minHeight = "";
  element.role = "img";
  element.dispatchEvent(new Event("drawn", { bubbles: true }));
}

export async function drawCharts(root) {
  for (const [element, { view }] of drawn) {
    if (element.isConnected) continue;
    view?.finalize();
    drawn.delete(element);
  }
  for (const element of all(".chart", root)) {
    await drawChart(element);
    await new Promise((resume) => setTimeout(resume)); // let the reader scroll and type meanwhile
  }
}

let redrawing;

function drawSoon() {
  clearTimeout(redrawing);
  redrawing = setTimeout(() => drawCharts(document), 200);
}

export function redrawAll() {
  for (const entry of drawn.values()) entry.width = 0;
  drawSoon();
}

addEventListener("resize", drawSoon);
on("toggle", "details", drawCharts);

// Closed sections print too. Vega waits for no timer, so their charts are drawn before the browser lays out the sheets.
let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = all("details:not([open], .screen)");
  for (const details of unfolded) details.open = true;
  all(".chart")
    .filter((chart) => !drawn.has(chart))
    .forEach(drawChart);
});
addEventListener("afterprint", () => {
  for (const details of unfolded) details.open = false;
});
