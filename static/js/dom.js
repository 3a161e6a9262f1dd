// Small helpers for finding and making elements. Text always goes in as text.

/** The way from this page up to the site's root. */
export const root = document.documentElement.dataset.root ?? "";

/**
 * @param {ParentNode} parent
 * @param {string} selector
 * @returns {HTMLElement}
 */
export function find(parent, selector) {
  const found = parent.querySelector(selector);
  if (!found) throw new Error(`The page has no ${selector}`);
  return /** @type {HTMLElement} */ (found);
}

/**
 * @param {ParentNode} parent
 * @param {string} selector
 */
export function findAll(parent, selector) {
  return /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);
}

/**
 * @param {ParentNode} parent
 * @param {string} selector
 */
export function findInput(parent, selector) {
  return /** @type {HTMLInputElement} */ (find(parent, selector));
}

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @param {string} spec A tag and its classes, such as "p.notice.warn".
 * @param {...Child} children Empty ones are passed over.
 */
export function make(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @param {string} href From the site's root.
 * @param {...Child} children
 */
export function link(href, ...children) {
  return Object.assign(make("a", ...children), { href: root + href });
}

/**
 * @param {string} label
 * @param {(button: HTMLElement) => void} act
 */
export function button(label, act) {
  const element = make("button.plain", label);
  element.addEventListener("click", () => act(element));
  return element;
}

/**
 * Markup that the build drew, or rendered from Markdown without raw HTML.
 * @param {string} html
 */
export function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

/**
 * Controls wait in a template until they work. That also spares the first paint their cost.
 * @param {Element} parent
 */
export function showControls(parent) {
  const template = parent.querySelector(":scope > template");
  if (template instanceof HTMLTemplateElement) template.replaceWith(template.content);
}

/**
 * The JSON that the build left in an element.
 * @param {Element} element
 */
export function dataOf(element) {
  return JSON.parse(find(element, ":scope > script").textContent ?? "");
}

/** @param {KeyboardEvent} event */
export function isShortcut(event) {
  const isTyping = event.target instanceof Element && event.target.matches("input, select");
  return !(isTyping || event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented);
}
