// Steps through the recorded run, one start or end of a span at a time. Nothing is run again.
import { find, findAll, findInput } from "./dom.js";
import { count, dollars } from "./numbers.js";
import { moment } from "./timeline.js";

/** @import { RowData, Tree } from "./tree.js" */
/**
 * @typedef {{time: number, row: number, isEnd: boolean, tokens: number, usd: number,
 *   unpriced: number}} Step
 */

const STEP_MS = 450;
const LONGEST_PLAY_MS = 30_000;

/**
 * A span's tokens and cost arrive when it ends, or last of all if it has no times.
 * @param {RowData[]} rows
 * @param {number} extent
 * @returns {Step[]}
 */
function stepsOf(rows, extent) {
  const steps = rows.flatMap(([, , , start, end, , , tokens = 0, usd = 0], row) => [
    { time: start ?? extent, row, isEnd: false, tokens: 0, usd: 0, unpriced: 0 },
    {
      time: Math.max(end ?? extent, start ?? 0),
      row,
      isEnd: true,
      tokens,
      usd: usd ?? 0,
      unpriced: Number(usd === null),
    },
  ]);
  steps.sort((a, b) => a.time - b.time);
  steps.forEach((step, at) => {
    step.tokens += steps[at - 1]?.tokens ?? 0;
    step.usd += steps[at - 1]?.usd ?? 0;
    step.unpriced += steps[at - 1]?.unpriced ?? 0;
  });
  return steps;
}

export class Replay {
  /** @type {Step[]} */
  #steps = [];
  /** @type {number[]} For each row, the step at which it starts. */
  #starts = [];
  #timer = 0;

  /**
   * @param {HTMLElement} page
   * @param {Tree} tree
   * @param {import("./timeline.js").Timeline} timeline
   */
  constructor(page, tree, timeline) {
    this.tree = tree;
    this.timeline = timeline;
    this.bar = find(page, ".replay");
    this.slider = findInput(this.bar, "input");
    this.player = find(this.bar, "[data-play]");
    this.player.addEventListener("click", () => (this.#timer ? this.#pause() : this.#play()));
    this.slider.addEventListener("input", () => this.#scrub(this.slider.valueAsNumber));
    for (const stepper of findAll(this.bar, "[data-step]")) {
      stepper.addEventListener("click", () => {
        this.#scrub(this.slider.valueAsNumber + Number(stepper.dataset.step));
      });
    }
  }

  /** @param {boolean} isOn */
  show(isOn) {
    this.bar.hidden = !isOn;
    this.#pause();
    if (!isOn) return this.timeline.showPlayhead(null);
    this.#steps = stepsOf(this.tree.rows, this.timeline.extent);
    this.#starts = new Array(this.tree.rows.length);
    this.#steps.forEach(({ row, isEnd }, at) => {
      if (!isEnd) this.#starts[row] = at;
    });
    this.slider.max = String(this.#steps.length - 1);
    this.#seek(0);
  }

  /** @param {number} row */
  seekStartOf(row) {
    this.#seek(this.#starts[row]);
  }

  /** @param {number} row */
  isToCome(row) {
    return !this.bar.hidden && this.#starts[row] > this.slider.valueAsNumber;
  }

  /** @param {number} step */
  #seek(step) {
    this.slider.valueAsNumber = step;
    const { time, row, tokens, usd, unpriced } = this.#steps[this.slider.valueAsNumber];
    // With no price in the whole trace, the cost is unknown rather than zero.
    const cost = this.#steps.at(-1)?.usd ? ` · ${unpriced ? "≥ " : ""}${dollars(usd)}` : "";
    const spent = `${count(tokens)} tokens${cost}`;
    find(this.bar, "output").textContent = `${moment(time, this.timeline.extent)} · ${spent}`;
    this.timeline.showPlayhead(time);
    this.tree.select(row);
  }

  /** @param {number} step */
  #scrub(step) {
    this.#pause();
    this.#seek(step);
  }

  #play() {
    const last = this.#steps.length - 1;
    const stride = Math.ceil((last * STEP_MS) / LONGEST_PLAY_MS);
    if (this.slider.valueAsNumber === last) this.#seek(0);
    this.player.textContent = "Pause";
    this.#timer = setInterval(() => {
      this.#seek(this.slider.valueAsNumber + stride);
      if (this.slider.valueAsNumber === last) this.#pause();
    }, STEP_MS);
  }

  #pause() {
    clearInterval(this.#timer);
    this.#timer = 0;
    this.player.textContent = "Play";
  }
}
