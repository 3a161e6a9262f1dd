// The shape of a tree whose rows are in pre-order: folding and filtering are linear scans.

export class Outline {
  /** @type {Uint8Array | null} The rows that a search leaves. */
  #kept = null;

  /** @param {number[]} levels */
  constructor(levels) {
    this.length = levels.length;
    this.parents = new Int32Array(this.length);
    /** Where each row's subtree ends. */
    this.stops = new Int32Array(this.length).fill(this.length);
    this.collapsed = new Uint8Array(this.length);
    /** Each row's place among its siblings, and the children of each row, with the roots first. */
    this.positions = new Int32Array(this.length);
    this.families = new Int32Array(this.length + 1);
    /** @type {number[]} */
    const path = [];
    levels.forEach((level, row) => {
      while (path.length >= level) this.stops[path.pop() ?? 0] = row;
      this.parents[row] = path.at(-1) ?? -1;
      this.positions[row] = ++this.families[this.parents[row] + 1];
      path.push(row);
    });
  }

  /** @param {number} row */
  hasChildren(row) {
    return this.stops[row] > row + 1;
  }

  visible() {
    const rows = [];
    for (let row = 0; row < this.length; ) {
      const isKept = !this.#kept || this.#kept[row];
      if (isKept) rows.push(row);
      row = isKept && !this.collapsed[row] ? row + 1 : this.stops[row];
    }
    return rows;
  }

  /**
   * @param {number} row
   * @returns {boolean} Whether it was out of sight.
   */
  reveal(row) {
    const wasHidden = this.standIn(row) !== row || this.#kept?.[row] === 0;
    if (this.#kept) this.#keep(this.#kept, row);
    for (let above = this.parents[row]; above >= 0; above = this.parents[above]) {
      this.collapsed[above] = 0;
    }
    return wasHidden;
  }

  /**
   * The row itself if it is not folded away, else the ancestor that stands for it.
   * @param {number} row
   */
  standIn(row) {
    let shown = row;
    for (let above = this.parents[row]; above >= 0; above = this.parents[above]) {
      if (this.collapsed[above]) shown = above;
    }
    return shown;
  }

  /** @param {number[] | null} rows These and their ancestors stay; null keeps every row. */
  filter(rows) {
    const kept = rows && new Uint8Array(this.length);
    this.#kept = kept;
    if (!kept) return;
    for (const row of rows) this.#keep(kept, row);
    this.collapsed.fill(0);
  }

  /**
   * @param {Uint8Array} kept
   * @param {number} row
   */
  #keep(kept, row) {
    for (let at = row; at >= 0 && !kept[at]; at = this.parents[at]) kept[at] = 1;
  }
}
