// Under each chart: its values as a table, for the keyboard and for screen readers, and its files.

import { all, button, make, on } from "../elements.js";
import { download, downloadTable } from "../files.js";
import { offerTables } from "../sorting.js";
import { EMBED, encodings, loadKind, readFigure } from "./specs.js";

const MOST_VALUES = 1000;

// Returns the fields of a chart's tooltip. If its rows name their measure, that field comes first.
function valueFields({ spec, rows }) {
  const fields = encodings(spec).find((encoding) => encoding.tooltip)?.tooltip ?? [];
  return rows[0]?.subject ? [{ field: "subject", title: "Topic" }, ...fields] : fields;
}

const trimmed = (value) => (typeof value === "string" ? value.trim() : value);

function valueTable(chart, locale) {
  const fields = valueFields(chart).filter(({ field }) => field !== "subject" || !chart.caption);
  const shown = (value, format) => (value === null ? "–" : format ? locale.format(format)(value) : value);
  const cells = (row) => fields.map(({ field, format }) => make("td", {}, shown(row[field], format)));
  const table = make(
    "table",
    {},
    make(
      "thead",
      {},
      make(
        "tr",
        {},
        fields.map(({ title }) => make("th", { scope: "col" }, title)),
      ),
    ),
    make(
      "tbody",
      {},
      chart.rows.slice(0, MOST_VALUES).map((row) => make("tr", {}, cells(row))),
    ),
  );
  const rest = chart.rows.length > MOST_VALUES && make("p", {}, "The CSV file has the rest.");
  return make(
    "div",
    { className: "scroll", tabIndex: 0, role: "region", ariaLabel: `Values: ${chart.title}` },
    table,
    rest,
  );
}

function wrapped(text, most) {
  return text.match(new RegExp(`\\S.{0,${most - 1}}(?=\\s|$)|\\S+`, "g")) ?? [];
}

async function saveFigure(figure, format, plain) {
  const chart = readFigure(figure);
  const name = `${`${chart.caption} ${chart.title}`
    .trim()
    .replace(/[^\p{L}\p{N}]+/gu, "-")
    .slice(0, 80)}.${format}`;
  if (format === "csv") {
    // Every field that the chart reads, so that the file is enough to draw it again.
    const fields = [...new Set([...valueFields(chart).map(({ field }) => field), ...Object.keys(chart.rows[0] ?? {})])];
    return downloadTable(
      name,
      fields,
      chart.rows.map((row) => fields.map((field) => trimmed(row[field]))),
    );
  }
  const text = [...wrapped(chart.caption, 85), ...wrapped(chart.title, 85)];
  const title = { title: plain ? chart.tag : { text, subtitle: wrapped(chart.key, 115), anchor: "start", offset: 12 } };
  const { view } = await vegaEmbed(make("div"), { ...chart.spec, ...title }, EMBED);
  download(name, await view.toImageURL(format, format === "png" ? 3 : 1));
  view.finalize();
}

export function saveButtons(figure, plain) {
  const box = make("input", { type: "checkbox", checked: plain });
  const save = (format) => button(format.toUpperCase(), () => saveFigure(figure, format, box.checked));
  const choice = make("label", {}, box, " Plain, without title and key");
  return make(
    "p",
    { className: "controls screen" },
    make("span", {}, "Save as ", save("svg"), " ", save("png")),
    choice,
    make("span", {}, "Data as ", save("csv")),
  );
}

on("toggle", "details.values", async (details) => {
  const figure = details.closest("figure");
  if (!details.open) return;
  await loadKind(figure);
  const { view } = await vegaEmbed(make("div"), {}, { ...EMBED, mode: "vega" }); // only a view gives Vega's number formats
  const buttons = figure.querySelector(":scope > .controls") ? [] : [saveButtons(figure, false)];
  for (const part of all(":scope > :not(summary)", details)) part.remove();
  details.append(...buttons, valueTable(readFigure(figure), view.locale()));
  offerTables(details);
  view.finalize();
});
