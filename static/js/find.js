// Finds text in a trace's data rather than in the DOM, so folded and undrawn spans count too.
import { fragment, remember, setting } from "./address.js";
import { find, findInput } from "./dom.js";
import { count } from "./numbers.js";

/** @import { Shelves } from "./panel.js" */
/** @import { Tree } from "./tree.js" */

/**
 * Every string that a value shows.
 * @param {unknown} value
 * @returns {string}
 */
function wordsOf(value) {
  if (typeof value === "string") return value;
  if (Array.isArray(value)) return value.map(wordsOf).join("\n");
  if (!value || typeof value !== "object") return "";
  const { size, href, html, image, type, ...shown } = /** @type {Record<string, unknown>} */ (
    value
  );
  return wordsOf(Object.values(shown));
}

/**
 * A message belongs to the span where it first appears, not to each that resends it.
 * @param {Tree} tree
 * @param {Shelves} shelves
 */
async function indexOf(tree, shelves) {
  const [spans, messages, keys] = await Promise.all([
    shelves.spans.all(),
    shelves.messages.all(),
    shelves.keys.all(),
  ]);
  const texts = spans.map(({ cost, otel_kind, notices, ...span }, row) => {
    const [anchor, , name] = tree.rows[row];
    const said = notices ? wordsOf(notices.map(([, title, text]) => [title, text])) : "";
    return `${name}\n${anchor.slice("span-".length)}\n${wordsOf(span)}\n${said}`.toLowerCase();
  });
  for (const { source, parts } of messages) texts[source] += `\n${wordsOf(parts).toLowerCase()}`;
  const keyTexts = keys.map((names) => names.join("\n").toLowerCase());

  /** @param {string} sought */
  return (sought) => {
    const inKeys = keyTexts.map((text) => text.includes(sought));
    const rows = [];
    for (let row = 0; row < texts.length; row++) {
      if (inKeys[spans[row].keys] || texts[row].includes(sought)) rows.push(row);
    }
    return rows;
  };
}

/**
 * @param {HTMLElement} page
 * @param {Tree} tree
 * @param {Shelves} shelves
 * @returns {HTMLInputElement} The box that holds what is sought.
 */
export function startFind(page, tree, shelves) {
  const input = findInput(page, "[data-find]");
  const tally = find(page, "[data-matches]");
  /** @type {ReturnType<typeof indexOf> | undefined} */
  let index;
  /** @type {number[]} */
  let matches = [];
  let isMatch = new Uint8Array(0);

  function load() {
    index ??= indexOf(tree, shelves);
    return index;
  }

  function report() {
    const place = matches.indexOf(tree.selected) + 1;
    const total = count(matches.length);
    const found = place ? `${place} of ${total}` : `${total} found`;
    tally.textContent = input.value.trim() ? found : "";
  }

  async function search(keepsSelection = false) {
    const rowsWith = await load();
    const sought = input.value.trim().toLowerCase();
    matches = sought ? rowsWith(sought) : [];
    isMatch = new Uint8Array(tree.rows.length);
    for (const row of matches) isMatch[row] = 1;
    // With no match the whole tree stays, since an empty one would be a dead end.
    tree.filter(matches.length ? matches : null);
    const stays = keepsSelection || isMatch[tree.selected] || !matches.length;
    tree.select(stays ? tree.selected : matches[0]);
  }

  tree.decorators.push((row, element) => element.classList.toggle("matches", isMatch[row] === 1));
  tree.addEventListener("select", report);
  input.addEventListener("focus", load);
  input.addEventListener("input", () => {
    remember({ find: input.value });
    search();
  });
  input.addEventListener("keydown", ({ key, shiftKey, isComposing }) => {
    if (key !== "Enter" || isComposing || !matches.length) return;
    const before = matches.findLast((row) => row < tree.selected) ?? matches[matches.length - 1];
    tree.select(shiftKey ? before : (matches.find((row) => row > tree.selected) ?? matches[0]));
  });
  input.value = setting("find");
  if (input.value) search(Boolean(fragment()));
  return input;
}
