// On a large site several pages share a file. This puts the one that was asked for in place.
import { setting } from "./address.js";

/** @param {HTMLElement} pack */
export function unpack(pack) {
  const templates = [...pack.querySelectorAll("template")];
  const wanted = templates.find((template) => template.dataset.page === setting("page"));
  if (wanted) {
    document.title = `${wanted.dataset.title} ${document.title}`;
    pack.replaceWith(wanted.content);
  } else if (pack.dataset.following) {
    location.replace(pack.dataset.following + location.search + location.hash);
  } else {
    pack.classList.remove("pack");
  }
}
