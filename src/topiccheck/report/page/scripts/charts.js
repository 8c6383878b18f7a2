// Draws each <figure> of parts.html at the width that it has. The specs are report.drawings', as Python uses them.

const { kinds, config, mostTogether } = await source.data("charts");
const NARROW = 520;
const EMBED = { actions: false, renderer: "svg", tooltip: false, logLevel: 1 }; // log errors alone

// names.js replaces these on a page that has topics.
const naming = { caption: () => "", tag: () => "", renamed: (row) => row };

// A source may leave a kind of chart until a view needs it.
async function loadKind({ dataset: { kind } }) {
  kinds[kind] ??= await source.data(`chart/${kind}`);
}

// What report.charts.chart does in Python: the spec for these subjects, with their rows.
function readFigure(figure) {
  const { title, key, layouts, columns: shared } = kinds[figure.dataset.kind];
  const { parts, panels } = embedded(figure);
  const rows = parts.flatMap(({ subject, columns: own }, order) => {
    const columns = Object.entries({ ...shared, ...own });
    const constants = subject === null ? {} : { subject: `${naming.tag(subject)} `, order };
    const row = (_, at) => ({ ...Object.fromEntries(columns.map(([name, values]) => [name, values[at]])), ...constants });
    return columns[0][1].map(row).map(naming.renamed);
  });
  const layout = (parts.length > 1 ? "several" : "one") + (panels || parts.length > mostTogether ? " in panels" : "");
  const spec = structuredClone(layouts[layout] ?? layouts.one);
  const subject = parts.length === 1 && parts[0].subject !== null ? naming.caption(parts[0].subject) : "";
  const description = ["Chart", title, subject].filter(Boolean).join(". ");
  return { title, key, subject, rows, spec: { ...spec, config, description, datasets: { ...spec.datasets, rows } } };
}

// The encodings of a spec's layers.
const encodings = (spec) => (spec.spec ? encodings(spec.spec) : (spec.layer?.flatMap(encodings) ?? [spec.encoding ?? {}]));

function fitted(spec, width) {
  const labels = Math.min(260, 0.4 * width);
  let beside = 70; // Vega cannot fit panels to a width, so leave this much for each one's axis
  for (const channel of encodings(spec).flatMap(Object.values)) {
    if (channel.legend?.columns) {
      const columns = width < NARROW ? 1 : 2;
      Object.assign(channel.legend, { columns, labelLimit: (width - 60) / columns - 45 });
    }
  }
  for (const { x, y } of encodings(spec)) {
    if (x?.axis?.tickCount && (width < NARROW || spec.columns > 1)) x.axis.tickCount = Math.min(x.axis.tickCount, 4);
    if (y?.type !== "nominal" || !y.axis) continue;
    y.axis.labelLimit = Math.min(labels, (spec.facet && y.axis.labelLimit) || labels);
    beside = y.axis.labelLimit + 30;
  }
  if (spec.facet) {
    spec.columns = width < NARROW ? 1 : spec.columns;
    spec.spec.width = width / spec.columns - beside - spec.spacing;
    spec.facet.header.labelLimit = spec.spec.width;
    return spec;
  }
  const height = spec.height === spec.width ? width - beside : spec.height; // a square stays one
  return { ...spec, width, height, autosize: { type: "fit-x", contains: "padding" } };
}

const drawn = new Map(); // a chart's element -> its width, its Vega view and what pointing.js keeps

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

async function drawCharts(root) {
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

function redrawAll() {
  for (const entry of drawn.values()) entry.width = 0;
  drawSoon();
}

addEventListener("resize", drawSoon);
on("toggle", "details", drawCharts);

// Closed sections print too. Vega waits for no timer, so their charts are drawn before the browser lays out the sheets.
let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = all("details:not([open], .screen)");
  unfolded.forEach((details) => (details.open = true));
  all(".chart").filter((chart) => !drawn.has(chart)).forEach(drawChart);
});
addEventListener("afterprint", () => unfolded.forEach((details) => (details.open = false)));
