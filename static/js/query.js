// Filters and sorts a grid's rows. Nothing here touches the page.

/** @typedef {[text: string, sort?: number | null, href?: string, tone?: string, note?: string]} Cell */
/** @typedef {[cells: Cell[], tags: string[], words: string]} Row */

const collator = new Intl.Collator("en", { numeric: true });

/** Collating is slow, so past this many different texts they sort by code unit. */
const MOST_COLLATED = 4000;

/** @param {string} text */
export function terms(text) {
  return text.toLowerCase().split(/\s+/).filter(Boolean);
}

export class Query {
  /** @type {Map<string, Uint32Array>} */
  #orders = new Map();

  /** @param {Row[]} rows */
  constructor(rows) {
    this.rows = rows;
    this.haystacks = rows.map(([cells, , words]) =>
      `${cells.map(([text, , , , note = ""]) => `${text} ${note}`).join(" ")} ${words}`.toLowerCase(),
    );
  }

  /**
   * @param {string} text Every word of it must be in the row.
   * @param {[string, string][]} facets A value that starts with "!" must be absent.
   * @param {number} column Negative for the order that the build gave.
   * @param {boolean} isDescending
   */
  run(text, facets, column, isDescending) {
    const words = terms(text);
    const wanted = facets.map(([key, value]) => ({
      tag: `${key}=${value.replace(/^!/, "")}`,
      isHeld: !value.startsWith("!"),
    }));
    const found = [];
    for (const index of this.#order(column, isDescending)) {
      const row = this.rows[index];
      if (
        wanted.every(({ tag, isHeld }) => row[1].includes(tag) === isHeld) &&
        words.every((word) => this.haystacks[index].includes(word))
      ) {
        found.push(row);
      }
    }
    return found;
  }

  /**
   * @param {number} column
   * @param {boolean} isDescending
   */
  #order(column, isDescending) {
    if (column < 0) return this.rows.keys();
    const name = `${column} ${isDescending}`;
    const cells = () => this.rows.map((row) => row[0][column]);
    const order = this.#orders.get(name) ?? sorted(sortKeys(cells()), isDescending);
    this.#orders.set(name, order);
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
  texts.sort(texts.length > MOST_COLLATED ? undefined : collator.compare);
  const ranks = new Map(texts.map((text, rank) => [text, text ? rank : Number.NaN]));
  return cells.map((cell) => ranks.get(cell[0]) ?? Number.NaN);
}

/**
 * Indexes in order, with the valueless last either way.
 * @param {number[]} keys
 * @param {boolean} isDescending
 */
function sorted(keys, isDescending) {
  const sign = isDescending ? -1 : 1;
  const signed = Float64Array.from(keys.map((key) => (Number.isNaN(key) ? Infinity : key * sign)));
  return Uint32Array.from(keys.keys()).sort((a, b) => signed[a] - signed[b] || (a - b) * sign);
}
