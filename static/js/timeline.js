// The time axis. Zooming moves every bar at once, through two CSS variables.
// Times are microseconds into the trace.
import { remember, setting } from "./address.js";
import { find, findAll } from "./dom.js";

/** @type {[unit: string, size: number][]} */
const UNITS = [
  ["minute", 60e6],
  ["second", 1e6],
  ["millisecond", 1e3],
];

/**
 * A moment, with enough digits to tell it from others in a stretch of time.
 * @param {number} time
 * @param {number} stretch
 */
export function moment(time, stretch) {
  const [unit, size] = UNITS.find(([, each]) => stretch >= 2 * each) ?? UNITS[2];
  const maximumFractionDigits = stretch / size < 20 ? 2 : 0;
  return (time / size).toLocaleString("en", {
    style: "unit",
    unit,
    unitDisplay: "narrow",
    maximumFractionDigits,
  });
}

export class Timeline {
  from = 0;
  /** @type {number | null} */
  #playhead = null;

  /**
   * @param {HTMLElement} page
   * @param {import("./tree.js").Tree} tree
   * @param {number} extent The trace's length.
   */
  constructor(page, tree, extent) {
    this.tree = tree;
    this.extent = this.to = extent;
    this.axis = find(page, ".ticks");
    this.ticks = findAll(this.axis, "span").map((element) => ({
      element,
      whole: element.textContent,
    }));
    this.toggle = find(page, "[data-do=zoom]");
    this.toggle.hidden = !extent;
    this.toggle.addEventListener("click", () => this.#toggle());
    this.axis.addEventListener("pointerdown", (event) => this.#drag(event));
    const [from, to] = setting("zoom").split("-").map(Number);
    if (to > from) this.zoom(from, to);
  }

  get isZoomed() {
    return this.to - this.from < this.extent;
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  zoom(from, to) {
    if (to <= 0 || from >= this.extent) return;
    [this.from, this.to] = [Math.max(0, from), Math.min(this.extent, to)];
    const stretch = this.to - this.from;
    const { style } = this.tree.element;
    style.setProperty("--zoom", String(this.extent / stretch));
    style.setProperty("--pan", `${(-100 * this.from) / this.extent}%`);
    this.ticks.forEach(({ element, whole }, at) => {
      const time = this.from + (stretch * at) / (this.ticks.length - 1);
      element.textContent = this.isZoomed ? moment(time, stretch) : whole;
    });
    this.toggle.ariaPressed = String(this.isZoomed);
    this.showPlayhead(this.#playhead);
    remember({ zoom: this.isZoomed ? `${this.from.toFixed()}-${this.to.toFixed()}` : "" });
  }

  /** @param {number | null} time */
  showPlayhead(time) {
    this.#playhead = time;
    const place = time === null ? "" : `${(100 * (time - this.from)) / (this.to - this.from)}%`;
    this.tree.element.style.setProperty("--playhead", place);
  }

  /** Zooms to the selected span, or to the first half if that is the whole trace. */
  #toggle() {
    const [, , , start, end] = this.tree.rows[this.tree.selected];
    const length = start === null || end === null ? this.extent : end - start;
    const margin = Math.max(length / 20, 1);
    if (this.isZoomed) this.zoom(0, this.extent);
    else if (length + 2 * margin >= this.extent) this.zoom(0, this.extent / 2);
    else this.zoom((start ?? 0) - margin, (start ?? 0) + Math.max(length, 0) + margin);
  }

  /** @param {PointerEvent} down */
  #drag(down) {
    const { axis } = this;
    const { left, width } = axis.getBoundingClientRect();
    /** @param {PointerEvent} now */
    const covered = (now) =>
      [down, now]
        .map(({ clientX }) => Math.max(0, Math.min(1, (clientX - left) / width)))
        .sort((a, b) => a - b);
    /** @param {number[]} shares */
    const shade = ([from, to]) => {
      axis.style.setProperty("--drag-from", `${from * 100}%`);
      axis.style.setProperty("--drag-to", `${to * 100}%`);
    };
    axis.setPointerCapture(down.pointerId);
    axis.onpointermove = (move) => shade(covered(move));
    axis.onpointerup = (up) => {
      axis.onpointermove = axis.onpointerup = null;
      shade([0, 0]);
      const [from, to] = covered(up);
      const stretch = this.to - this.from;
      if ((to - from) * width > 4) this.zoom(this.from + from * stretch, this.from + to * stretch);
    };
  }
}
