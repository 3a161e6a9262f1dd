// The span tree on the page. Only the rows near the viewport are in the DOM.
import { findAll, make, parse } from "./dom.js";
import { Outline } from "./outline.js";

/**
 * @typedef {[anchor: string, level: number, name: string, start: number | null, end: number | null,
 *   isCritical: boolean, isTrouble?: boolean, tokens?: number, usd?: number | null, html?: string]} RowData
 */

const SPARE_ROWS = 4;

export class Tree extends EventTarget {
  selected = 0;
  /** The rows that are not drawn still take up their room. */
  #spacers = [make("div"), make("div")];
  /** @type {((row: number, element: HTMLElement) => void)[]} Each may restyle a drawn row. */
  decorators = [];

  /**
   * @param {HTMLElement} element
   * @param {RowData[]} rows
   */
  constructor(element, rows) {
    super();
    this.element = element;
    this.rows = rows;
    this.outline = new Outline(rows.map((row) => row[1]));
    this.visible = this.outline.visible();
    /** @type {Map<number, HTMLElement>} */
    this.elements = new Map(findAll(element, "[role=treeitem]").entries());
    this.rowHeight = this.elements.get(0)?.offsetHeight || 26;
    // A tree that came whole stays whole, so that it prints and the browser's own find works.
    this.isWindowed = this.elements.size < rows.length;
    if (this.isWindowed) {
      element.addEventListener("scroll", () => this.draw());
      new ResizeObserver(() => this.draw()).observe(element);
    }
    element.addEventListener("click", (event) => this.#click(event));
  }

  /** @param {number} row */
  select(row) {
    this.selected = row;
    if (this.outline.reveal(row)) this.visible = this.outline.visible();
    const { element, rowHeight } = this;
    const top = this.visible.indexOf(row) * rowHeight;
    const [scrolled, lowest] = [element.scrollTop, top + rowHeight - element.clientHeight];
    const isFar = top < scrolled - rowHeight || lowest > scrolled + rowHeight;
    const target = isFar ? (top + lowest) / 2 : Math.max(lowest, Math.min(top, scrolled));
    this.draw(target);
    if (target !== scrolled) element.scrollTop = target;
    this.dispatchEvent(new Event("select"));
  }

  /**
   * @param {number} row
   * @param {boolean} isCollapsed
   */
  fold(row, isCollapsed) {
    this.outline.collapsed[row] = Number(isCollapsed);
    this.#refoldKeepingSelection();
  }

  /** @param {boolean} isCollapsed A lone root stays open, since one row would show nothing. */
  foldAll(isCollapsed) {
    const { outline } = this;
    outline.collapsed.fill(Number(isCollapsed));
    if (outline.stops[0] === outline.length) outline.collapsed[0] = 0;
    this.#refoldKeepingSelection();
  }

  /** @param {number[] | null} rows The ones to keep. The next selection draws them. */
  filter(rows) {
    this.outline.filter(rows);
    this.visible = this.outline.visible();
  }

  refold() {
    this.visible = this.outline.visible();
    this.draw();
  }

  /** @param {number} scrolled Where the viewport is, or is about to be. */
  draw(scrolled = this.element.scrollTop) {
    const { element, visible, rowHeight } = this;
    let [first, stop] = [0, visible.length];
    if (this.isWindowed) {
      const room = Math.ceil(innerHeight / rowHeight) + 2 * SPARE_ROWS;
      const top = Math.floor(scrolled / rowHeight) - SPARE_ROWS;
      first = Math.max(0, Math.min(top, visible.length - room));
      stop = Math.min(visible.length, first + room);
      this.#spacers[0].style.height = `${first * rowHeight}px`;
      this.#spacers[1].style.height = `${(visible.length - stop) * rowHeight}px`;
    }
    const drawn = visible.slice(first, stop).map((row) => this.#drawRow(row));
    const wanted = [this.#spacers[0], ...drawn, this.#spacers[1]];
    const keep = new Set(wanted);
    for (const child of findAll(element, ":scope > *")) if (!keep.has(child)) child.remove();
    let next = element.firstElementChild;
    for (const row of wanted) {
      if (row === next) next = next.nextElementSibling;
      else element.insertBefore(row, next);
    }
    const active = this.elements.get(this.selected);
    if (active?.isConnected) element.setAttribute("aria-activedescendant", active.id);
    else element.removeAttribute("aria-activedescendant");
  }

  /** @param {number} row */
  #drawRow(row) {
    const element =
      this.elements.get(row) ??
      /** @type {HTMLElement} */ (parse(this.rows[row][9] ?? "").firstChild);
    this.elements.set(row, element);
    element.dataset.row = String(row);
    element.ariaPosInSet = String(this.outline.positions[row]);
    element.ariaSetSize = String(this.outline.families[this.outline.parents[row] + 1]);
    element.ariaSelected = String(row === this.selected);
    if (this.outline.hasChildren(row)) element.ariaExpanded = String(!this.outline.collapsed[row]);
    for (const decorate of this.decorators) decorate(row, element);
    return element;
  }

  #refoldKeepingSelection() {
    const shown = this.outline.standIn(this.selected);
    this.visible = this.outline.visible();
    if (shown === this.selected) this.draw();
    else this.select(shown);
  }

  /** @param {MouseEvent} event A click left of the icon, or a double click, folds. */
  #click(event) {
    const item = /** @type {Element} */ (event.target).closest("[role=treeitem]");
    if (!(item instanceof HTMLElement)) return;
    const row = Number(item.dataset.row);
    const isOnChevron =
      event.clientX < (item.querySelector("i")?.getBoundingClientRect().left ?? 0);
    if (this.outline.hasChildren(row) && (isOnChevron || event.detail === 2)) {
      this.fold(row, !this.outline.collapsed[row]);
    } else {
      this.select(row);
    }
  }
}
