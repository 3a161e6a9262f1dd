// The page's state lives in its address, so that any view can be shared.

/** @param {string} name */
export function setting(name) {
  return new URLSearchParams(location.search).get(name) ?? "";
}

/** The fragment, decoded. */
export function fragment() {
  const encoded = location.hash.slice(1);
  try {
    return decodeURIComponent(encoded);
  } catch {
    return encoded;
  }
}

/** Browsers refuse a flood of history changes, such as a held arrow key would make. */
const PAUSE_MS = 120;
let latest = 0;
let timer = 0;
/** @type {URL | null} */
let waiting = null;
/** The settings that the page shows. */
let shown = location.search;

/**
 * @param {Record<string, string>} settings An empty value removes the setting.
 * @param {string} [newFragment]
 */
export function remember(settings, newFragment) {
  const url = waiting ?? new URL(location.href);
  for (const [name, value] of Object.entries(settings)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  if (newFragment !== undefined) url.hash = encodeURIComponent(newFragment);
  waiting = url;
  clearTimeout(timer);
  if (performance.now() - latest > PAUSE_MS) commit();
  else timer = setTimeout(commit, PAUSE_MS);
}

function commit() {
  if (waiting) history.replaceState(null, "", waiting);
  waiting = null;
  shown = location.search;
  latest = performance.now();
}

// After a jump within the page, Back may lead to other settings, and those are read on loading.
addEventListener("popstate", () => {
  waiting = null;
  if (location.search !== shown) location.reload();
});
