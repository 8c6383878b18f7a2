// Draws each <figure> of parts.html at the width that it has, and saves it as a file.

const PANEL_AXIS = 72; // Vega cannot fit panels to a width, so leave this much for their axis
const EMBED = { actions: false, renderer: "svg", logLevel: 1 }; // log errors alone
const kinds = JSON.parse(document.getElementById("kinds")?.textContent ?? "{}");

// A figure's whole spec, with its title and its rows.
function readFigure(figure) {
  const drawing = JSON.parse(figure.querySelector("script").textContent);
  if (drawing.spec) return { title: drawing.title, ...drawing.spec };
  const spec = structuredClone(kinds[drawing.kind].spec);
  const columns = Object.entries({ ...kinds[drawing.kind].columns, ...drawing.columns });
  const rows = columns[0][1].map((_, row) => Object.fromEntries(columns.map(([name, values]) => [name, values[row]])));
  spec.title.text.unshift(...drawing.subject);
  return { ...spec, datasets: { ...spec.datasets, rows } };
}

const drawn = new Map(); // a chart's element -> its width and its Vega view

async function drawChart(element) {
  const width = element.clientWidth;
  const before = drawn.get(element);
  if (width === 0 || before?.width === width) return;
  const entry = { width };
  drawn.set(element, entry);
  before?.view?.finalize();
  const { title, ...spec } = readFigure(element.parentElement); // the caption has the title
  if (spec.facet?.row) {
    spec.spec.width = width - PANEL_AXIS;
  } else if (spec.mark || spec.layer) {
    Object.assign(spec, { width, autosize: { type: "fit-x", contains: "padding" } });
    if (spec.usermeta?.square) spec.height = width - spec.usermeta.square;
  }
  entry.view = (await vegaEmbed(element, spec, EMBED)).view;
  entry.view.addEventListener("click", (_, item) => {
    if (item?.datum?.link) location.hash = item.datum.link;
  });
}

async function drawCharts(root) {
  for (const [element, { view }] of drawn) {
    if (element.isConnected) continue;
    view?.finalize();
    drawn.delete(element);
  }
  for (const element of root.querySelectorAll(".chart")) {
    await drawChart(element);
    await new Promise((resume) => setTimeout(resume)); // let the reader scroll and type meanwhile
  }
}

async function saveChart(figure, format) {
  const spec = readFigure(figure);
  const { view } = await vegaEmbed(document.createElement("div"), spec, EMBED);
  const link = document.createElement("a");
  link.href = await view.toImageURL(format, format === "png" ? 3 : 1);
  link.download = `${[spec.title.text ?? spec.title].flat().join(" ").replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 80)}.${format}`;
  link.click();
  view.finalize();
}

let resizing;
addEventListener("resize", () => {
  clearTimeout(resizing);
  resizing = setTimeout(() => drawCharts(document), 200);
});
addEventListener("toggle", (event) => drawCharts(event.target), true);
addEventListener("click", ({ target }) => {
  if (target.dataset?.save) saveChart(target.closest("figure"), target.dataset.save);
});
