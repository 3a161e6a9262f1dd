// Cards for messages, payloads and documents.
import { button, make, parse } from "./dom.js";

/** @typedef {string | {size: string}} Text Shown, or withheld. */
/** @typedef {{type: string, text?: Text, name?: string, call?: string, image?: string, html?: string}} Part */
/** @typedef {{role: string, parts: Part[], source: number}} Message */
/** @typedef {{id: Text, score?: string, text?: Text, is_expected?: boolean}} Doc */

const LONG_TEXT = 1200;

/** @param {Text} value */
export function drawText(value) {
  if (typeof value === "string") return value;
  const title = "Build with --show-content to publish it";
  return Object.assign(make("span.withheld", `withheld, ${value.size}`), { title });
}

/**
 * Long text shows its start until asked for the rest.
 * @param {HTMLElement} element
 */
export function clamp(element) {
  if ((element.textContent?.length ?? 0) < LONG_TEXT) return element;
  const clamped = make("div.clamped", element);
  const showAll = button("Show all", (self) => {
    clamped.classList.remove("clamped");
    self.remove();
  });
  return make("div", clamped, showAll);
}

/** @param {Text} value */
function drawBlock(value) {
  const isData = typeof value === "string" && /^[[{]/.test(value);
  return clamp(make(isData ? "pre" : "div.said", drawText(value)));
}

/** @param {Text} value */
export function drawPayload(value) {
  return make("div.item", drawBlock(value));
}

/**
 * @param {Part} part
 * @param {boolean} isRaw
 */
function drawPart({ type, text = "", name, call, image, html }, isRaw) {
  const callId = call && make("small", ` ${call}`);
  switch (type) {
    case "tool_call":
      return make("div.call", make("b", `→ ${name ?? "tool"}`), callId, drawBlock(text));
    case "tool_result":
      return make("div", (name || call) && make("b", `← ${name ?? ""}`), callId, drawBlock(text));
    case "image":
      return image
        ? Object.assign(make("img"), { src: image, alt: "An image in the message" })
        : make("p.quiet.said", "Image, not loaded: ", drawText(text));
    default: {
      const body = html && !isRaw ? clamp(make("div.prose", parse(html))) : drawBlock(text);
      return type === "reasoning" ? make("div.reasoning", make("small", "Reasoning"), body) : body;
    }
  }
}

/**
 * @param {Message} message
 * @param {...HTMLElement} actions
 */
export function drawMessage({ role, parts }, ...actions) {
  const aside = make("span.aside", ...actions);
  const header = make("header", make("b", role), aside);
  const card = make(`div.item.${role}`);
  let isRaw = false;
  const draw = () => {
    while (header.nextSibling) header.nextSibling.remove();
    card.append(...parts.map((part) => drawPart(part, isRaw)));
  };
  if (parts.some((part) => part.html)) {
    const toggle = button("Raw", (self) => {
      isRaw = !isRaw;
      self.textContent = isRaw ? "Markdown" : "Raw";
      draw();
    });
    aside.prepend(toggle);
  }
  card.append(header);
  draw();
  return card;
}

/**
 * @param {Doc} document
 * @param {number} index
 */
export function drawDocument({ id, score, text, is_expected }, index) {
  const header = make(
    "header",
    String(index + 1),
    make("b", drawText(id)),
    is_expected && make("span.badge.good", "expected"),
    score && make("span.aside", `score ${score}`),
  );
  return make("div.item", header, text && drawBlock(text));
}
