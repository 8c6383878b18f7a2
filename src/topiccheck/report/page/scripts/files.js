// Files for the reader to keep.

import { make } from "./elements.js";

export function download(name, href) {
  make("a", { href, download: name }).click();
}

export function downloadText(name, text, type = "text/plain") {
  download(name, URL.createObjectURL(new Blob([text], { type })));
}

// As in store/spreadsheet.py, an apostrophe keeps a spreadsheet from running a text as a formula.
function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  const guard = /^'*[=+\-@\t\r]/.test(value) && !/^-\d+(\.\d+)?$/.test(value) ? "'" : "";
  return `"${guard}${value.replaceAll('"', '""')}"`;
}

export function downloadTable(name, headings, rows) {
  const lines = [headings.join(","), ...rows.map((row) => row.map(csvCell).join(","))];
  downloadText(name, `\ufeff${lines.join("\r\n")}\r\n`, "text/csv");
}
