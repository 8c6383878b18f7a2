// Puts together the Vega-Lite spec of each <figure> of parts.html, from the pieces that report/page/drawings.py gives.

import { embedded } from "../elements.js";
import { source } from "../offline/source.js";

const { kinds, config, mostTogether } = await source.data("charts");
const NARROW = 520;
export const EMBED = { actions: false, renderer: "svg", tooltip: false, logLevel: 1 }; // log errors alone

// How a chart names its measures. A page that has topics sets these functions with nameChartsBy.
const naming = { caption: () => "", tag: () => "", renamed: (row) => row };
export const nameChartsBy = (functions) => Object.assign(naming, functions);

// Loads the specs of the figure's kind of chart, unless the page has them already or the figure brings its own.
export async function loadKind(figure) {
  const { kind } = figure.dataset;
  if (!embedded(figure).specs) kinds[kind] ??= await source.data(`chart/${kind}`);
}

// Returns the figure's spec with the rows of its measures, as report/charts/catalogue.py does for Python's users.
export function readFigure(figure) {
  const { parts, panels, specs } = embedded(figure);
  const { title, key: usualKey, layouts, columns: shared } = specs ?? kinds[figure.dataset.kind];
  const rows = parts.flatMap(({ measure, tag, columns: own }, order) => {
    const columns = Object.entries({ ...shared, ...own });
    const constants = measure === null ? {} : { subject: `${tag ?? naming.tag(measure)} `, order };
    const row = (_, at) => ({
      ...Object.fromEntries(columns.map(([name, values]) => [name, values[at]])),
      ...constants,
    });
    return columns[0][1].map(row).map(naming.renamed);
  });
  const layout = (parts.length > 1 ? "several" : "one") + (panels || parts.length > mostTogether ? " in panels" : "");
  const spec = structuredClone(layouts[layout] ?? layouts.one);
  // A coded subject's part says whether its figures are learned or corrected.
  const key = [usualKey, ...new Set(parts.flatMap(({ remark }) => remark ?? []))].join(" ");
  const alone = parts.length === 1 && parts[0].measure !== null;
  const caption = alone ? (parts[0].caption ?? naming.caption(parts[0].measure)) : "";
  const description = ["Chart", title, caption].filter(Boolean).join(". ");
  const tag = alone ? parts[0].tag : undefined;
  return {
    title,
    key,
    caption,
    tag,
    rows,
    spec: { ...spec, config, description, datasets: { ...spec.datasets, rows } },
  };
}

// The encodings of a spec's layers.
export const encodings = (spec) =>
  spec.spec ? encodings(spec.spec) : (spec.layer?.flatMap(encodings) ?? [spec.encoding ?? {}]);

// Adapts a spec's legends, labels and panels to a width in pixels.
export function fitted(spec, width) {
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
