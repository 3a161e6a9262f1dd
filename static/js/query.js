// Filters and sorts a grid's rows. Nothing here touches the page.

/** @typedef {[text: string, sort?: number | null, href?: string, tone?: string, note?: string]} Cell */
/** @typedef {[cells: Cell[], tags: string[], words: string]} Row */
/** @typedef {{indexes: Uint32Array, valued: number}} Order Rows with no value come last. */

/** Collating is slow, so past this many different texts they sort by code unit. */
const MOST_COLLATED = 4000;

/** @param {string} text */
export function terms(text) {
  return text.toLowerCase().split(/\s+/).filter(Boolean);
}

export class Query {
  /** @type {Map<number, Order>} */
  #orders = new Map();

  /** @param {Row[]} rows */
  constructor(rows) {
    this.rows = rows;
    this.haystacks = rows.map(([cells, , words]) => {
      const texts = cells.filter(([text, sort]) => sort === null && text !== "–");
      return [...texts.flatMap((cell) => [cell[0], cell[4]]), words].join(" ").toLowerCase();
    });
    // Each column is sorted ahead of need, in a task of its own.
    for (const column of rows[0]?.[0].keys() ?? []) setTimeout(() => this.#order(column), 50);
  }

  /**
   * @param {string} text Every word of it must be in the row.
   * @param {[string, string][]} facets A value that starts with "!" must be absent.
   * @param {number} column Negative for the order that the build gave.
   * @param {boolean} isDescending
   * @returns {Uint32Array} The rows' indexes.
   */
  run(text, facets, column, isDescending) {
    const { rows, haystacks } = this;
    const passes = new Uint8Array(rows.length).fill(1);
    for (const [key, value] of facets) {
      const [tag, isHeld] = [`${key}=${value.replace(/^!/, "")}`, !value.startsWith("!")];
      for (let at = 0; at < rows.length; at++) {
        if (passes[at] && rows[at][1].includes(tag) !== isHeld) passes[at] = 0;
      }
    }
    for (const word of terms(text)) {
      for (let at = 0; at < rows.length; at++) {
        if (passes[at] && !haystacks[at].includes(word)) passes[at] = 0;
      }
    }
    const { indexes, valued } = this.#order(column);
    const ordered = indexes.slice();
    if (isDescending) ordered.subarray(0, valued).reverse();
    return ordered.filter((index) => passes[index]);
  }

  /** @param {number} column */
  #order(column) {
    const { rows } = this;
    const keys = () =>
      column < 0 ? [...rows.keys()] : sortKeys(rows.map((row) => row[0][column]));
    const order = this.#orders.get(column) ?? ascending(keys());
    this.#orders.set(column, order);
    return order;
  }
}

/**
 * A number for each cell, and NaN for one with no value.
 * @param {Cell[]} cells
 */
function sortKeys(cells) {
  if (cells.some((cell) => typeof cell[1] === "number")) {
    return cells.map((cell) => cell[1] ?? Number.NaN);
  }
  const texts = [...new Set(cells.map((cell) => cell[0]))];
  texts.sort(
    texts.length > MOST_COLLATED ? undefined : new Intl.Collator("en", { numeric: true }).compare,
  );
  const ranks = new Map(texts.map((text, rank) => [text, text ? rank : Number.NaN]));
  return cells.map((cell) => ranks.get(cell[0]) ?? Number.NaN);
}

/**
 * @param {number[]} keys
 * @returns {Order}
 */
function ascending(keys) {
  const [valued, valueless] = /** @type {number[][]} */ ([[], []]);
  for (const [index, key] of keys.entries()) (Number.isNaN(key) ? valueless : valued).push(index);
  valued.sort((a, b) => keys[a] - keys[b]);
  return { indexes: Uint32Array.from(valued.concat(valueless)), valued: valued.length };
}
