// Tables download as CSV: figures as plain numbers, and text never as a formula.
import { find, findAll, make } from "./dom.js";

/** @import { Cell } from "./query.js" */

/** @param {string} text */
function quoted(text) {
  const isFormula = /^\s*[=+\-@＝＋－＠]|^[\t\r]/.test(text);
  return `"${isFormula ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

/**
 * A sum that is only a lower bound stays text, so that nobody takes it for the whole.
 * @param {Cell} cell
 * @param {boolean} isFigure
 */
function field([text, value, , , note], isFigure) {
  if (isFigure && typeof value === "number" && !text.startsWith("≥")) return String(value);
  return text === "–" ? "" : quoted(note ? `${text} ${note}` : text);
}

/**
 * @param {string} name
 * @param {HTMLElement[]} heads
 * @param {Cell[][]} rows
 */
export function download(name, heads, rows) {
  const titles = heads.map(({ textContent, dataset: { unit } }) =>
    quoted(`${textContent}${unit ? ` (${unit})` : ""}`),
  );
  const areFigures = heads.map((head) => head.matches(".number"));
  const lines = rows.map((cells) => cells.map((cell, at) => field(cell, areFigures[at])));
  const text = [titles, ...lines].map((fields) => `${fields.join(",")}\r\n`).join("");
  // The byte-order mark tells Excel that this is UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
  Object.assign(make("a"), { href, download: `${name}.csv` }).click();
}

/**
 * @param {HTMLElement} element
 * @returns {Cell}
 */
function cellOf({ textContent, dataset: { value } }) {
  return [(textContent ?? "").trim().replace(/\s+/g, " "), value ? Number(value) : null];
}

/** @param {HTMLElement} table One that is written into the page. */
export function offerDownload(table) {
  find(table, "[data-csv]").addEventListener("click", () => {
    const rows = findAll(table, "tbody tr").map((row) => findAll(row, "td").map(cellOf));
    download(table.dataset.name ?? "table", findAll(table, "th"), rows);
  });
}
