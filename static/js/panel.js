// Draws the selected span's details.
import { button, link, make } from "./dom.js";
import { highlight } from "./highlight.js";
import { clamp, drawDocument, drawMessage, drawPayload, drawText } from "./messages.js";
import { count, dollars } from "./numbers.js";

/** @import { Doc, Message, Text } from "./messages.js" */
/** @import { Shelf } from "./shelf.js" */

/** @typedef {[keys: string[], values: Text[]]} Pairs */
/** @typedef {[start: number, stop: number][]} Ranges */
/** @typedef {{name: string, note?: string, href?: string, attributes?: Pairs}} Entry */
/**
 * @typedef {object} Detail
 * @property {string} kind
 * @property {number} keys
 * @property {Text[]} values
 * @property {number} resource
 * @property {string} [otel_kind]
 * @property {string} [finish]
 * @property {{input?: number, output?: number, cache_read?: number, reasoning?: number}} [usage]
 * @property {[tone: string, title: string, text: Text][]} [notices]
 * @property {[usd: number, source: string, lines: [string, number, number][]]} [cost]
 * @property {Ranges} [input_messages]
 * @property {Ranges} [output_messages]
 * @property {Text} [input]
 * @property {Text} [output]
 * @property {Doc[]} [input_documents]
 * @property {Doc[]} [documents]
 * @property {Entry[]} [events]
 * @property {Entry[]} [links]
 */
/** @typedef {{spans: Shelf<Detail>, messages: Shelf<Message>, keys: Shelf<string[]>, resources: Shelf<Pairs>}} Shelves */

const MOST_RECENT = 4;
const LONG_VALUE = 80;
const AT_ONCE = 100;

/** @type {Record<string, [input: string, output: string]>} */
const PAYLOADS = { tool: ["Arguments", "Result"], retrieval: ["Query", "Result"] };

/**
 * Draws a long list a hundred at a time.
 * @template T
 * @param {T[]} items
 * @param {(item: T, index: number) => HTMLElement} draw
 * @returns {HTMLElement[]}
 */
export function gradually(items, draw, from = 0) {
  const stop = from + AT_ONCE;
  const drawn = items.slice(from, stop).map((item, at) => draw(item, from + at));
  if (stop >= items.length) return drawn;
  const more = button(`Show more (${items.length - stop} left)`, (self) => {
    self.replaceWith(...gradually(items, draw, stop));
  });
  return [...drawn, more];
}

/**
 * @param {string} title
 * @param {(HTMLElement | "" | undefined)[]} children
 */
function section(title, children, open = true) {
  if (!children.some(Boolean)) return null;
  return Object.assign(make("details", make("summary", title), ...children), { open });
}

/** @param {Pairs} [pairs] */
function drawPairs([keys, values] = [[], []]) {
  if (!keys.length) return undefined;
  const list = make("dl.fields.attributes");
  for (const [at, key] of keys.entries()) {
    const value = values[at];
    const steps = key.split(/(?<=\.)/).flatMap((step) => [step, make("wbr")]);
    const style = typeof value === "string" && value.length > LONG_VALUE ? "long" : "";
    list.append(
      make(`dt.${style}`, ...steps),
      make(`dd.${style}`, clamp(make("span", drawText(value)))),
    );
  }
  return list;
}

/** @param {Entry} entry */
function drawEntry({ name, note, href, attributes }) {
  const title = make("b", href ? link(href, name) : name);
  return make("div.item", make("header", title, make("span.aside", note)), drawPairs(attributes));
}

/** @param {Message[]} messages The history that each call repeats starts out folded. */
function drawHistory(messages) {
  const answered = messages.findLastIndex(({ role }) => role === "assistant") + 1;
  const known = Math.max(Math.min(answered, messages.length - 1), messages.length - MOST_RECENT);
  const earlier = known > 1 ? messages.slice(0, known) : [];
  const recent = messages.slice(earlier.length).map((message) => drawMessage(message));
  if (!earlier.length) return recent;
  const unfold = button(`Show ${earlier.length} earlier messages`, (self) => {
    self.replaceWith(...gradually(earlier, (message) => drawMessage(message)));
  });
  return [unfold, ...recent];
}

/** @param {NonNullable<Detail["cost"]>} cost */
function drawCost([, source, lines]) {
  const rows = lines.map(([label, tokens, usd]) => {
    const rate = tokens ? `${count(tokens)} × ${dollars((usd / tokens) * 1e6)} a million` : "";
    return make("tr", make("td", label), make("td", rate), make("td", dollars(usd)));
  });
  return [rows.length ? make("table.costs", ...rows) : undefined, make("small", source)];
}

/** @param {Detail} span */
function factsOf({ kind, otel_kind, finish, usage }) {
  const cached = usage?.cache_read ? ` (${count(usage.cache_read)} cached)` : "";
  const reasoning = usage?.reasoning ? ` (${count(usage.reasoning)} reasoning)` : "";
  return [
    kind,
    otel_kind?.toUpperCase(),
    usage && `${count(usage.input ?? 0)} in${cached}, ${count(usage.output ?? 0)} out${reasoning}`,
    finish && `finish: ${finish}`,
  ].filter(Boolean);
}

/**
 * @param {string} name
 * @param {Detail} span
 */
function drawHeader(name, span) {
  const copy = button("Copy link", async (self) => {
    await navigator.clipboard.writeText(location.href);
    self.textContent = "Copied";
  });
  return make(
    "header",
    make(
      `div.label.kind-${span.kind}`,
      make("i"),
      make("h2", make("bdi", name)),
      navigator.clipboard && copy,
    ),
    make("p.quiet", factsOf(span).join(" · ")),
  );
}

/**
 * @param {Shelves} shelves
 * @param {number} row
 * @param {string} name
 * @param {string[]} answers What the eval expected, to mark in what the span returned.
 */
export async function drawSpan({ spans, messages, keys, resources }, row, name, answers) {
  const span = await spans.at(row);
  /** @param {Ranges} [ranges] */
  const said = async (ranges = []) =>
    (await Promise.all(ranges.map(([start, stop]) => messages.slice(start, stop)))).flat();
  const [heard, spoke, names, resource] = await Promise.all([
    said(span.input_messages),
    said(span.output_messages),
    keys.at(span.keys),
    resources.at(span.resource),
  ]);
  const [inputTitle, outputTitle] = PAYLOADS[span.kind] ?? ["Input", "Output"];
  const { cost, documents = [], input_documents: given = [], events = [], links = [] } = span;

  const returned = [
    section(outputTitle, [
      ...spoke.map((m) => drawMessage(m)),
      span.output && drawPayload(span.output),
    ]),
    section(`Documents (${documents.length})`, gradually(documents, drawDocument)),
  ];
  for (const part of returned) for (const answer of answers) if (part) highlight(part, answer);
  const isWithheld = span.values.some((value) => typeof value !== "string");
  return [
    drawHeader(name, span),
    ...(span.notices ?? []).map(([tone, title, text]) =>
      make(`p.notice.${tone}`, make("b", title), drawText(text ?? "")),
    ),
    section(inputTitle, [...drawHistory(heard), span.input && drawPayload(span.input)]),
    section(`Documents given (${given.length})`, gradually(given, drawDocument), false),
    ...returned,
    cost && section(`Cost ${dollars(cost[0])}`, drawCost(cost)),
    section(`Events (${events.length})`, gradually(events, drawEntry)),
    section(`Links (${links.length})`, gradually(links, drawEntry)),
    section("Attributes", [
      drawPairs([names, span.values]),
      isWithheld
        ? make("p", make("small", "Build with --show-content to publish withheld values."))
        : "",
    ]),
    section("Resource", [drawPairs(resource)], false),
  ].filter((part) => part instanceof HTMLElement);
}
