// Lists that are either in the page or in pieces. A piece loads as a script, which works from disk.
import { root } from "./dom.js";

/** @typedef {[start: number, files: string[], key: string]} Piece */
/** @typedef {{length: number, items?: any[], pieces?: Piece[]}} Shelved */

/**
 * @param {string} path
 * @returns {Promise<any>} What the script hands to its element.
 */
export function load(path) {
  return new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { data: null });
    script.onload = () => {
      resolve(script.data);
      script.remove();
    };
    script.onerror = () => reject(new Error(`Could not load ${path}. Reload the page.`));
    script.src = root + path;
    document.head.append(script);
  });
}

/** @template T */
export class Shelf {
  /** @type {Map<Piece, Promise<T[]>>} */
  #loading = new Map();

  /** @param {Shelved} shelved */
  constructor({ length, items, pieces = [] }) {
    this.length = length;
    this.pieces = pieces;
    /** @type {T[] | undefined} */
    this.items = items;
  }

  /** @returns {Promise<T[]>} */
  async all() {
    this.items ??= await this.slice(0, this.length);
    return this.items;
  }

  /**
   * @param {number} start
   * @param {number} stop
   * @returns {Promise<T[]>}
   */
  async slice(start, stop) {
    if (this.items) return this.items.slice(start, stop);
    const pieces = this.pieces.filter(
      ([first], at) => first < stop && (this.pieces[at + 1]?.[0] ?? this.length) > start,
    );
    const loaded = await Promise.all(pieces.map((piece) => this.#piece(piece)));
    const offset = pieces[0]?.[0] ?? 0;
    return /** @type {T[]} */ ([]).concat(...loaded).slice(start - offset, stop - offset);
  }

  /** @param {number} index */
  async at(index) {
    return (await this.slice(index, index + 1))[0];
  }

  /**
   * In a sorted list, the items among which a key would be.
   * @param {string} key
   * @returns {Promise<T[]>}
   */
  async around(key) {
    const piece = this.pieces.findLast(([, , first]) => first <= key);
    return piece ? this.#piece(piece) : (this.items ?? []);
  }

  /** @param {Piece} piece */
  #piece(piece) {
    const items =
      this.#loading.get(piece) ??
      Promise.all(piece[1].map(load)).then((parts) => JSON.parse(parts.join("")));
    this.#loading.set(piece, items);
    return items;
  }
}
