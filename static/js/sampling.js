// The sampling rate's slider. The build worked out the figures for each of its positions.
import { remember, setting } from "./address.js";
import { find, findAll, findInput } from "./dom.js";

/** @param {HTMLElement} control */
export function startRate(control) {
  const slider = findInput(control, "input");
  const steps = findAll(control, "[data-percent]");
  const percents = steps.map((step) => step.dataset.percent ?? "");

  function draw() {
    const chosen = slider.valueAsNumber;
    for (const [at, step] of steps.entries()) step.hidden = at !== chosen;
    slider.ariaValueText = `${percents[chosen]}%`;
    find(control, "label b").textContent = slider.ariaValueText;
  }

  const asked = percents.indexOf(setting("rate"));
  if (asked >= 0) slider.valueAsNumber = asked;
  slider.addEventListener("input", () => {
    remember({ rate: slider.value === slider.defaultValue ? "" : percents[slider.valueAsNumber] });
    draw();
  });
  draw();
}
