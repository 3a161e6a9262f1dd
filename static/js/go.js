// go.html#ID and go.html#ID/SPAN_ID.
import { fragment } from "./address.js";
import { dataOf, find } from "./dom.js";
import { Shelf } from "./shelf.js";

/** @param {HTMLElement} page */
export function startGo(page) {
  /** @type {Shelf<[id: string, href: string]>} */
  const index = new Shelf(dataOf(page));
  const notice = find(page, ".notice");

  /** @param {string} id */
  async function lookUp(id) {
    return (await index.around(id)).find(([known]) => known === id)?.[1];
  }

  /** @param {string} wanted An id may itself hold slashes, so the longest reading is tried first. */
  async function resolve(wanted) {
    const parts = wanted.split("/");
    for (let cut = parts.length; cut > 0; cut--) {
      const [id, span] = [parts.slice(0, cut).join("/"), parts.slice(cut).join("/")];
      const href = (await lookUp(id)) ?? (await lookUp(id.toLowerCase()));
      if (href && span) return `${href.split("#")[0]}#span-${encodeURIComponent(span)}`;
      if (href !== undefined) return href;
    }
    return undefined;
  }

  async function go() {
    const wanted = fragment();
    const href = await resolve(wanted);
    if (href) return location.replace(href);
    notice.textContent =
      href === ""
        ? `The trace “${wanted}” was sampled out, so it has no page.`
        : `This site has no one trace with the id “${wanted}”.`;
    notice.hidden = !wanted;
  }

  addEventListener("hashchange", go);
  go();
}
