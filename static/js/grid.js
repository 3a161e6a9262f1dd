// A long table: sorted, filtered and paged in the browser, with its state in the address.
import { remember, setting } from "./address.js";
import { download } from "./csv.js";
import { dataOf, find, findAll, findInput, link, make } from "./dom.js";
import { count } from "./numbers.js";
import { Query } from "./query.js";
import { Shelf } from "./shelf.js";

/** @import { Cell, Row } from "./query.js" */

/** @param {HTMLElement} grid */
export function startGrid(grid) {
  /** @type {{rows: import("./shelf.js").Shelved, size: number, preview: Row[] | null}} */
  const { rows: shelved, size: pageSize, preview } = dataOf(grid);
  /** @type {Shelf<Row>} */
  const shelf = new Shelf(shelved);
  const heads = findAll(grid, "th");
  const text = findInput(grid, "input");
  const selects = /** @type {HTMLSelectElement[]} */ (findAll(grid, "select"));
  const usualSort = grid.dataset.sort ?? "";
  let sort = setting("sort") || usualSort;
  let start = Number(setting("from")) || 0;
  /** @type {Promise<Query> | undefined} */
  let query;

  const facets = () => selects.filter((select) => select.value);
  const isFiltered = () => Boolean(text.value) || facets().length > 0;
  const column = () => heads.findIndex((head) => head.dataset.key === sort.replace(/^-/, ""));

  function load() {
    query ??= shelf.all().then((rows) => new Query(rows));
    return query;
  }

  /** The rows that pass the filters, as a count and a way to get some of them. */
  async function matching() {
    const loaded = await load();
    /** @type {[string, string][]} */
    const chosen = facets().map((select) => [select.name, select.value]);
    const found = loaded.run(text.value, chosen, column(), sort.startsWith("-"));
    /** @type {(from?: number, to?: number) => Row[]} */
    const slice = (from, to) => Array.from(found.subarray(from, to), (at) => loaded.rows[at]);
    return { length: found.length, slice };
  }

  async function draw() {
    const isUntouched = preview && !query && !isFiltered() && !start && sort === usualSort;
    const rows = isUntouched ? preview : await matching();
    const matches = isUntouched ? shelf.length : rows.length;
    if (start < 0 || start >= matches) start = 0;
    find(grid, "tbody").replaceChildren(...rows.slice(start, start + pageSize).map(drawRow));
    drawControls(matches);
  }

  /** @param {Row} row */
  function drawRow([cells]) {
    return make("tr", ...cells.map((cell, at) => drawCell(cell, heads[at].className)));
  }

  /** @param {number} matches */
  function drawControls(matches) {
    const stop = Math.min(start + pageSize, matches);
    const [first, last, all, total] = [start + 1, stop, matches, shelf.length].map(count);
    const range = matches > pageSize ? `${first}–${last} of ` : "";
    find(grid, "output").textContent = isFiltered()
      ? `${range}${all} matching, of ${total}`
      : `${range}${all} ${matches === 1 ? "row" : "rows"}`;
    find(grid, "[data-page='-1']").hidden = start === 0;
    find(grid, "[data-page='1']").hidden = stop === matches;
    find(grid, "[data-clear]").hidden = !isFiltered();
    for (const select of selects) {
      select.toggleAttribute("data-active", Boolean(select.value));
      select.hidden = "secondary" in select.dataset && !select.value;
    }
    for (const head of heads) head.ariaSort = null;
    if (column() >= 0) heads[column()].ariaSort = sort.startsWith("-") ? "descending" : "ascending";
  }

  function change(newStart = 0) {
    start = newStart;
    remember({
      ...Object.fromEntries([text, ...selects].map(({ name, value }) => [name, value])),
      sort: sort === usualSort ? "" : sort,
      from: start ? String(start) : "",
    });
    draw();
  }

  text.value = setting("q");
  for (const select of selects) choose(select, setting(select.name));
  grid.addEventListener("input", () => change());
  grid.addEventListener("focusin", load);
  for (const head of heads) {
    head.addEventListener("click", () => {
      const key = head.dataset.key ?? "";
      const [first, second] = head.matches(".number") ? [`-${key}`, key] : [key, `-${key}`];
      sort = sort === first ? second : first;
      change();
    });
  }
  for (const pager of findAll(grid, "[data-page]")) {
    pager.addEventListener("click", () => {
      change(Math.max(0, start + Number(pager.dataset.page) * pageSize));
      grid.scrollIntoView();
    });
  }
  find(grid, "[data-clear]").addEventListener("click", () => {
    for (const control of [text, ...selects]) control.value = "";
    change();
  });
  find(grid, "[data-csv]").addEventListener("click", async () => {
    const rows = (await matching()).slice().map(([cells]) => cells);
    download(grid.id, heads, rows);
  });
  draw();
}

/**
 * A link may ask for what no row has, or for a value's absence. It then gets an option of its own.
 * @param {HTMLSelectElement} select
 * @param {string} value
 */
function choose(select, value) {
  if (![...select.options].some((option) => option.value === value)) {
    select.add(new Option(`${select.name}: ${value.replace(/^!/, "not ")}`, value));
  }
  select.value = value;
}

/**
 * @param {Cell} cell
 * @param {string} style
 */
function drawCell([text, , href, tone = "", note], style) {
  return make(
    `td.${style}.${tone}`,
    href ? link(href, text) : text,
    note && make("small", ` ${note}`),
  );
}
