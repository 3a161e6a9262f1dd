// A conversation's page: each message goes under the turn where it was first said.
import { dataOf, findAll, make } from "./dom.js";
import { drawMessage } from "./messages.js";
import { Shelf } from "./shelf.js";

/** @param {HTMLElement} page */
export async function startConversation(page) {
  const turns = findAll(page, ".turn");
  /** @type {import("./messages.js").Message[]} */
  const messages = await new Shelf(dataOf(page)).all();
  for (const message of messages) {
    const card = drawMessage(message);
    const folded = () => make("details", make("summary.quiet", "System prompt"), card);
    turns[message.source].append(message.role === "system" ? folded() : card);
  }
}
