// One list of cards: all its keys, and the cards that have been fetched.

import { get, post } from "./api.js";

const CARDS_A_REQUEST = 250;
const CARDS_KEPT = 3000;

export class Deck {
  #cards = new Map();
  #fresh = new Set();
  #changes = 0;
  done = new Set();

  static async open(name, filters) {
    return Object.assign(new Deck(), { name, keys: await get(`${name}/keys?${filters}`) });
  }

  get length() {
    return this.keys.length;
  }

  /** It may be stale: an old card is shown until the new one is there. */
  card(index) {
    return this.#cards.get(index);
  }

  lacks(indexes) {
    return indexes.some((index) => !this.#fresh.has(index));
  }

  /** One decision can change any card, since cards share listings. */
  outdate() {
    this.#fresh.clear();
    this.#changes++;
  }

  async fetch(indexes) {
    if (this.#cards.size > CARDS_KEPT) this.#keepOnly(new Set(indexes));
    const due = indexes.filter((index) => !this.#fresh.has(index));
    while (due.length) {
      const batch = due.splice(0, CARDS_A_REQUEST);
      const changes = this.#changes;
      const cards = await post(
        `${this.name}/cards`,
        batch.map((index) => this.keys[index]),
      );
      if (changes === this.#changes) batch.forEach((index, at) => this.#store(index, cards[at]));
      else due.push(...batch);
    }
  }

  #store(index, card) {
    const same = JSON.stringify(card) === JSON.stringify(this.#cards.get(index));
    if (!same) this.#cards.set(index, card);
    this.#fresh.add(index);
    if (card.done || !card.tiles.length) this.done.add(index);
    else this.done.delete(index);
  }

  #keepOnly(indexes) {
    const oldest = [...this.#cards.keys()].slice(0, CARDS_KEPT / 2);
    for (const index of oldest.filter((index) => !indexes.has(index))) {
      this.#cards.delete(index);
      this.#fresh.delete(index);
    }
  }
}
