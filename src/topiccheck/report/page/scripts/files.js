// Files for the reader to keep.

function download(name, href) {
  make("a", { href, download: name }).click();
}

// As in store/spreadsheet.py, an apostrophe keeps a spreadsheet from running a text as a formula.
function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  const guard = /^'*[=+\-@\t\r]/.test(value) && !/^-\d+(\.\d+)?$/.test(value) ? "'" : "";
  return `"${guard}${value.replaceAll('"', '""')}"`;
}

function downloadTable(name, headings, rows) {
  const lines = [headings.join(","), ...rows.map((row) => row.map(csvCell).join(","))];
  download(name, URL.createObjectURL(new Blob(["\ufeff", lines.join("\r\n"), "\r\n"], { type: "text/csv" })));
}
