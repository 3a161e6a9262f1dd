// Tables download as CSV that a spreadsheet never reads as formulas.
import { find, findAll, make } from "./dom.js";

/** @param {string} value */
function field(value) {
  const isFormula = /^\s*[=+\-@＝＋－＠]|^[\t\r]/.test(value);
  return `"${isFormula ? "'" : ""}${value.replaceAll('"', '""')}"`;
}

/**
 * @param {string} name
 * @param {string[][]} rows
 */
export function download(name, rows) {
  const text = rows.map((row) => `${row.map(field).join(",")}\r\n`).join("");
  // The byte-order mark tells Excel that this is UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
  Object.assign(make("a"), { href, download: `${name}.csv` }).click();
}

/** @param {HTMLElement} table One that is written into the page. */
export function offerDownload(table) {
  find(table, "[data-csv]").addEventListener("click", () => {
    const rows = findAll(table, "tr").map((row) =>
      findAll(row, "th, td").map((cell) => (cell.textContent ?? "").trim().replace(/\s+/g, " ")),
    );
    download(table.dataset.name ?? "table", rows);
  });
}
