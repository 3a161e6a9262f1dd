// Keys that work on the whole page, and the list that "?" shows.
import { button, findAll, isShortcut, make, showControls } from "./dom.js";

/** @type {[key: string, does: string, selector: string][]} Each key works where its control is. */
const SHORTCUTS = [
  ["/", "Search the site", ".search input"],
  ["f", "Find in this trace or table", "[data-find], .filters input"],
  ["e", "Next error", "[data-do=trouble]"],
  ["+", "Expand all", "[data-do=expand]"],
  ["-", "Collapse all", "[data-do=collapse]"],
  ["c", "Critical path", "[data-do=critical]"],
  ["z", "Zoom to the selected span, and back", "[data-do=zoom]"],
  ["r", "Replay", "[data-do=replay]"],
  ["t", "Transcript", "[data-do=transcript]"],
  ["[", "Previous case", "[rel=prev]"],
  ["]", "Next case", "[rel=next]"],
  ["?", "This list", "[data-keys]"],
];

const IN_THE_TREE = [
  ["↑ ↓", "Move through the spans"],
  ["← →", "Collapse, expand"],
  ["Home End", "First span, last span"],
  ["Enter", "Go to the span's details"],
  ["*", "Expand the siblings"],
  ["A–Z", "With Shift: the next span that starts so"],
];

function showKeys() {
  const offered = SHORTCUTS.filter(([, , selector]) => document.querySelector(selector));
  const keys = [...offered, ...(document.querySelector("[role=tree]") ? IN_THE_TREE : [])];
  const dialog = document.createElement("dialog");
  dialog.ariaLabel = "Keys";
  dialog.append(
    make("h2", "Keys"),
    make(
      "dl.fields",
      ...keys.flatMap(([key, does]) => [make("dt", make("kbd", key)), make("dd", does)]),
    ),
    button("Close", () => dialog.close()),
  );
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

/** A site's own footer may lack the button. */
export function startKeys() {
  findAll(document, ".colophon").forEach(showControls);
  document.querySelector("[data-keys]")?.addEventListener("click", showKeys);
  document.addEventListener("keydown", (event) => {
    const selector = SHORTCUTS.find(([key]) => key === event.key)?.[2];
    const control = selector && document.querySelector(selector);
    if (control instanceof HTMLElement && isShortcut(event) && !document.querySelector("dialog")) {
      event.preventDefault();
      if (control instanceof HTMLInputElement) control.focus();
      else control.click();
    }
  });
}
