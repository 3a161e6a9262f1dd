// Every page works as plain HTML. This starts whatever the page has that can do more.
import { startConversation } from "./conversation.js";
import { offerDownload } from "./csv.js";
import { findAll, make } from "./dom.js";
import { startGo } from "./go.js";
import { startGrid } from "./grid.js";
import { startKeys } from "./keys.js";
import { unpack } from "./pack.js";
import { startRate } from "./sampling.js";
import { startSearch } from "./search.js";
import { startTrace } from "./trace.js";

/** @type {[selector: string, start: (element: HTMLElement) => unknown][]} */
const PARTS = [
  ["main.pack", unpack],
  ["main.go", startGo],
  ["main.trace", (page) => afterFirstPaint(() => startTrace(page))],
  ["main.conversation", startConversation],
  [".grid", startGrid],
  [".table:not(.grid)", offerDownload],
  [".rate", startRate],
  [".search", (box) => afterFirstPaint(() => startSearch(box))],
];

// After a new deploy, an open page may ask for a piece that is gone.
const notice = Object.assign(make("p.notice.bad"), { role: "alert" });
addEventListener("unhandledrejection", ({ reason }) => {
  notice.textContent = reason.message;
  document.querySelector("main")?.prepend(notice);
});

for (const [selector, start] of PARTS) findAll(document, selector).forEach(start);
afterFirstPaint(startKeys);

/**
 * A page is worth reading as it came, so it is shown first, unless the reader is quicker still.
 * @param {() => void} act
 */
async function afterFirstPaint(act) {
  await new Promise((resolve) => {
    if (document.hidden) resolve(null);
    new PerformanceObserver(resolve).observe({ type: "paint", buffered: true });
    for (const type of ["pointerdown", "keydown", "focusin"]) {
      addEventListener(type, resolve, { capture: true, once: true });
    }
  });
  act();
}
