// Sorts any table by a heading from parts.heading, and copies it for Word or a spreadsheet.

import { copyButton } from "./clipboard.js";
import { all, make, on } from "./elements.js";

// Figures start from the largest, and what is unknown comes last.
function sortTable(heading) {
  const descending = heading.ariaSort ? heading.ariaSort === "ascending" : heading.cellIndex > 0;
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = descending ? "descending" : "ascending";
  const body = heading.closest("table").tBodies[0];
  const sign = descending ? -1 : 1;
  const compare = ({ cell: a }, { cell: b }) => {
    if (a.dataset.sort === undefined)
      return sign * a.textContent.localeCompare(b.textContent, undefined, { numeric: true });
    const [x, y] = [parseFloat(a.dataset.sort), parseFloat(b.dataset.sort)];
    return Number.isNaN(x) - Number.isNaN(y) || sign * (x - y) || 0;
  };
  const rows = [...body.rows].map((row) => ({ row, cell: row.cells[heading.cellIndex] }));
  body.replaceChildren(...rows.sort(compare).map(({ row }) => row));
}

on("click", "th > [role=button]", (name) => sortTable(name.parentElement));
on("keydown", "th > [role=button]", (name, event) => {
  if (event.key !== "Enter" && event.key !== " ") return;
  event.preventDefault();
  sortTable(name.parentElement);
});

// The rows on show as a plain table, without the page's buttons and pictures.
function plainTable(table) {
  const cell = (one) =>
    make(
      one.localName,
      { align: one.matches(".figure") ? "right" : "left" },
      one.innerText.trim().replace(/\s*\n\s*/g, " · "),
    );
  const rows = [...table.rows]
    .filter((row) => !row.hidden)
    .map((row) => make("tr", {}, [...row.cells].filter((one) => !one.matches(".curve")).map(cell)));
  return make("table", { border: 1, cellPadding: 4, style: "border-collapse: collapse" }, rows);
}

export function offerTables(root) {
  for (const frame of all(".scroll:has(> table)", root)) {
    const plain = () => {
      const table = document.body.appendChild(plainTable(frame.querySelector("table")));
      setTimeout(() => table.remove());
      return table;
    };
    frame.after(make("p", { className: "offer screen" }, copyButton("Copy the table", plain)));
  }
}

offerTables(document);
