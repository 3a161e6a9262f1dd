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
  ["main.trace", startTrace],
  ["main.conversation", startConversation],
  [".grid", startGrid],
  [".table:not(.grid)", offerDownload],
  [".rate", startRate],
  [".search", startSearch],
];

// After a new deploy, an open page may ask for a piece that is gone.
addEventListener("unhandledrejection", ({ reason }) => {
  const notice = Object.assign(make("p.notice.bad", reason.message), { role: "alert" });
  document.querySelector("main")?.prepend(notice);
});

findAll(document, "main.pack").forEach(unpack);
findAll(document, "main.go").forEach(startGo);
afterFirstPaint(() => {
  for (const [selector, start] of PARTS) findAll(document, selector).forEach(start);
  startKeys();
});

/**
 * The page is worth reading as it came, so it is shown first. A hidden tab does not wait.
 * @param {() => void} act
 */
function afterFirstPaint(act) {
  if (document.hidden) return act();
  const observer = new PerformanceObserver(() => {
    observer.disconnect();
    act();
  });
  observer.observe({ type: "paint", buffered: true });
}
