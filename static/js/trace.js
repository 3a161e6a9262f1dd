// A trace's page: ties the tree to the address, the panel, the verdict and the toolbar.
import { fragment, remember, setting } from "./address.js";
import { button, dataOf, find, make, parse, showControls } from "./dom.js";
import { startFind } from "./find.js";
import { highlight } from "./highlight.js";
import { drawMessage } from "./messages.js";
import { drawSpan, gradually } from "./panel.js";
import { Replay } from "./replay.js";
import { Shelf } from "./shelf.js";
import { Timeline } from "./timeline.js";
import { Tree } from "./tree.js";
import { startTreeKeys } from "./tree-keys.js";

/** @import { Shelves } from "./panel.js" */
/** @typedef {[row: number, answers: string[], html: string]} Verdict */

/** @param {HTMLElement} page */
export async function startTrace(page) {
  const data = dataOf(page);
  /** @type {Shelves} */
  const shelves = {
    spans: new Shelf(data.spans),
    messages: new Shelf(data.messages),
    keys: new Shelf(data.keys),
    resources: new Shelf(data.resources),
  };
  const [rows, verdicts] = await Promise.all([
    new Shelf(data.rows).all(),
    new Shelf(data.verdicts).all(),
  ]);
  showControls(find(page, ".spans"));
  const tree = new Tree(find(page, "[role=tree]"), rows);
  const panel = find(page, ".panel");
  const pin = verdicts.length ? followVerdicts(page, tree, verdicts) : () => data.answers;
  const sought = startFind(page, tree, shelves);

  tree.addEventListener("select", async () => {
    const row = tree.selected;
    const parts = await drawSpan(shelves, row, rows[row][2], pin());
    if (row !== tree.selected) return;
    panel.replaceChildren(...parts);
    panel.scrollTop = 0;
    highlight(panel, sought.value);
  });

  // With no span in the address, the page opens on the one that its finding names.
  const finding = page.querySelector(".finding a")?.getAttribute("href")?.slice(1) ?? "";
  const addressed = () => rowAt(tree, fragment() || decodeURIComponent(finding));
  tree.select(addressed() ?? 0);
  tree.addEventListener("select", () => remember({}, rows[tree.selected][0]));
  addEventListener("hashchange", () => tree.select(addressed() ?? 0));

  startTreeKeys(tree, () => panel.focus());
  startToolbar(page, tree, data.extent, () => shelves.messages.slice(0, data.spoken));
  // The keys work at once. Going to a fragment takes the focus away, so it is taken back.
  const takeFocus = () => {
    if (document.activeElement !== document.body) return;
    tree.element.focus({ preventScroll: true, focusVisible: false });
  };
  for (const type of ["pageshow", "hashchange"]) addEventListener(type, takeFocus);
  takeFocus();
}

/**
 * A span that shares its id has its place after a "~", and hex ids come in either case.
 * @param {Tree} tree
 * @param {string} anchor
 */
function rowAt({ rows }, anchor) {
  const exact = rows.findIndex((row) => row[0] === anchor);
  const alike = () =>
    rows.findIndex((row) => row[0].toLowerCase().replace(/~\d+$/, "") === anchor.toLowerCase());
  const found = exact >= 0 || !anchor ? exact : alike();
  return found < 0 ? undefined : found;
}

/**
 * Where many cases share a trace, the pinned verdict is that of the selected span's case.
 * @param {HTMLElement} page
 * @param {Tree} tree
 * @param {Verdict[]} verdicts
 * @returns {() => string[]} Pins it, and gives the answers that it expected.
 */
function followVerdicts(page, tree, verdicts) {
  const byRow = Map.groupBy(verdicts, ([row]) => row);
  const hint = `This trace holds ${verdicts.length} results. Select a span of a case to see its verdict.`;
  return () => {
    let row = tree.selected;
    while (row >= 0 && !byRow.has(row)) row = tree.outline.parents[row];
    const shown = byRow.get(row) ?? [];
    const drawn = gradually(shown, ([, , html]) => make("div", parse(html)));
    find(page, ".verdicts").replaceChildren(
      ...(drawn.length ? drawn : [make("p.verdict.muted.quiet", hint)]),
    );
    return shown[0]?.[1] ?? [];
  };
}

/**
 * @param {HTMLElement} page
 * @param {Tree} tree
 * @param {number} extent
 * @param {() => Promise<import("./messages.js").Message[]>} spoken
 */
function startToolbar(page, tree, extent, spoken) {
  const replay = new Replay(page, tree, new Timeline(page, tree, extent));
  const note = find(page, ".critical-note");
  const transcript = find(page, ".transcript");
  const troubled = [...tree.rows.keys()].filter((row) => tree.rows[row][6]);

  tree.decorators.push((row, element) => {
    element.classList.toggle("dimmed", replay.isToCome(row) || !(note.hidden || tree.rows[row][5]));
  });

  /** @param {string} name */
  const control = (name) => page.querySelector(`[data-do=${name}]`);

  /**
   * @param {string} name
   * @param {(isOn: boolean) => unknown} show
   */
  function toggle(name, show) {
    const element = control(name);
    if (!element) return;
    const flip = () => {
      const isOn = element.ariaPressed !== "true";
      element.ariaPressed = String(isOn);
      remember({ [name]: isOn ? "1" : "" });
      show(isOn);
      tree.draw();
    };
    element.addEventListener("click", flip);
    if (setting(name)) flip();
  }

  control("expand")?.addEventListener("click", () => tree.foldAll(false));
  control("collapse")?.addEventListener("click", () => tree.foldAll(true));
  control("trouble")?.toggleAttribute("disabled", !troubled.length);
  control("trouble")?.addEventListener("click", () => {
    tree.select(troubled.find((row) => row > tree.selected) ?? troubled[0]);
  });
  toggle("critical", (isOn) => {
    note.hidden = !isOn;
  });
  const linked = fragment() ? tree.selected : null;
  toggle("replay", (isOn) => replay.show(isOn));
  if (setting("replay") && linked !== null) replay.seekStartOf(linked);
  toggle("transcript", async (isOn) => {
    transcript.hidden = !isOn;
    if (transcript.hasChildNodes()) return;
    const cards = gradually(await spoken(), (message) =>
      drawMessage(
        message,
        button(tree.rows[message.source][2], () => tree.select(message.source)),
      ),
    );
    transcript.replaceChildren(...cards);
  });
}
