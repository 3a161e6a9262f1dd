// Marks a phrase wherever an element shows it.
import { make } from "./dom.js";

const MOST_MARKS = 200;

/**
 * @param {HTMLElement} element
 * @param {string} phrase
 */
export function highlight(element, phrase) {
  if (!phrase.trim()) return;
  const words = phrase.trim().split(/\s+/);
  const escaped = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const pattern = new RegExp(escaped.join("\\s+"), "gi");
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const ranges = [];
  while (ranges.length < MOST_MARKS && walker.nextNode()) {
    const node = walker.currentNode;
    for (const match of [...(node.textContent ?? "").matchAll(pattern)].slice(0, MOST_MARKS)) {
      const range = new Range();
      range.setStart(node, match.index);
      range.setEnd(node, match.index + match[0].length);
      ranges.push(range);
    }
  }
  for (const range of ranges.reverse()) {
    range.commonAncestorContainer.parentElement?.closest(".clamped")?.classList.remove("clamped");
    range.surroundContents(make("mark"));
  }
}
