// The WAI-ARIA tree keys. The selection follows the focus.
import { isShortcut } from "./dom.js";

/**
 * @param {import("./tree.js").Tree} tree
 * @param {() => void} activate
 */
export function startTreeKeys(tree, activate) {
  const { outline } = tree;

  /** @param {number} steps */
  function move(steps) {
    const place = tree.visible.indexOf(tree.selected) + steps;
    const row = tree.visible[Math.max(0, Math.min(place, tree.visible.length - 1))];
    if (row !== undefined) tree.select(row);
  }

  function open() {
    if (!outline.hasChildren(tree.selected)) return;
    if (outline.collapsed[tree.selected]) tree.fold(tree.selected, false);
    else move(1);
  }

  function close() {
    const row = tree.selected;
    if (outline.hasChildren(row) && !outline.collapsed[row]) tree.fold(row, true);
    else if (outline.parents[row] >= 0) tree.select(outline.parents[row]);
  }

  function openSiblings() {
    outline.parents.forEach((parent, row) => {
      if (parent === outline.parents[tree.selected]) outline.collapsed[row] = 0;
    });
    tree.refold();
  }

  /** @param {string} letter */
  function seek(letter) {
    const named = tree.visible.filter((row) => tree.rows[row][2][0].toUpperCase() === letter);
    const row = named.find((each) => each > tree.selected) ?? named[0];
    if (row !== undefined) tree.select(row);
  }

  const pageRows = () => Math.floor(tree.element.clientHeight / tree.rowHeight);

  /** @type {Record<string, () => void>} */
  const keys = {
    ArrowDown: () => move(1),
    ArrowUp: () => move(-1),
    PageDown: () => move(pageRows()),
    PageUp: () => move(-pageRows()),
    End: () => move(Infinity),
    Home: () => move(-Infinity),
    ArrowRight: open,
    ArrowLeft: close,
    Enter: activate,
    "*": openSiblings,
  };

  tree.element.addEventListener("keydown", (event) => {
    // Small letters are the page's shortcuts, so type-ahead takes capitals.
    const act = /^[A-Z]$/.test(event.key) ? () => seek(event.key) : keys[event.key];
    if (act && isShortcut(event)) {
      event.preventDefault();
      act();
    }
  });
}
