// The search box in the header. Its index loads on first use.
import { findAll, findInput, link, make, showControls } from "./dom.js";
import { count } from "./numbers.js";
import { terms } from "./query.js";
import { load, Shelf } from "./shelf.js";

/** @typedef {[title: string, context: string, href: string, words: string]} Hit */

const MOST_HITS = 12;

async function loadIndex() {
  /** @type {Hit[]} */
  const hits = await new Shelf(await load("search.js")).all();
  return hits.map((hit) => ({ hit, text: `${hit[0]} ${hit[1]} ${hit[3]}`.toLowerCase() }));
}

/** @param {HTMLElement} box */
export function startSearch(box) {
  showControls(box);
  const input = findInput(box, "input");
  const list = Object.assign(make("div.hits"), { hidden: true, ariaLive: "polite" });
  box.append(list);
  /** @type {ReturnType<typeof loadIndex> | undefined} */
  let index;

  async function search() {
    index ??= loadIndex();
    const entries = await index;
    const words = terms(input.value);
    const found = entries.filter(({ text }) => words.every((word) => text.includes(word)));
    const exact = found.filter(({ hit }) => hit[0] === input.value.trim());
    const shown = [...new Set([...exact.slice(0, MOST_HITS), ...found.slice(0, MOST_HITS)])];
    const links = shown.slice(0, MOST_HITS).map(({ hit: [title, context, href] }) => {
      return link(href, title, make("small", ` ${context}`));
    });
    const more = found.length - links.length;
    list.replaceChildren(...links);
    if (more || !links.length) {
      list.append(make("small", more ? `and ${count(more)} more` : "Nothing found"));
    }
    list.hidden = !words.length;
  }

  input.addEventListener("focus", search);
  input.addEventListener("input", search);
  box.addEventListener("keydown", async (event) => {
    if (event.isComposing) return; // These keys then belong to the input method.
    const stops = [input, ...findAll(list, "a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      stops[stops.indexOf(/** @type {HTMLElement} */ (event.target)) + step]?.focus();
    } else if (event.key === "Escape") {
      list.hidden = true;
    } else if (event.key === "Enter" && event.target === input && input.value) {
      await search();
      list.querySelector("a")?.click();
    }
  });
  for (const type of ["click", "focusin"]) {
    document.addEventListener(type, ({ target }) => {
      if (!box.contains(/** @type {Node} */ (target))) list.hidden = true;
    });
  }
}
