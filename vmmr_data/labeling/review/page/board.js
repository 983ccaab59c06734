// The cards on screen, the cursor and the selection.

import { load, paintCard, unload } from "./cards.js";
import { byId, toast } from "./dom.js";
import { Grid, range } from "./grid.js";

const LARGEST_SELECTION = 10_000;

export class Board extends EventTarget {
  #fetching = false;
  #anchor = 0;
  deck = null;
  cursor = 0;
  tile = 0; // within a card of several photos
  selected = new Set();
  undoing = 0; // the cursor is about to jump back, so a key would hit the wrong card

  constructor() {
    super();
    this.grid = new Grid(byId("grid"), {
      paint: (cell, index) => this.#paint(cell, index),
      discard: unload,
      arrive: (indexes) => this.#arrive(indexes),
    });
    byId("grid").addEventListener("click", (event) => this.#click(event));
    for (const ending of ["load", "error"]) {
      byId("grid").addEventListener(ending, () => this.isWhole && this.#loadPictures(), true);
    }
  }

  show(deck, view) {
    Object.assign(this, { deck, view, cursor: 0, tile: 0, selected: new Set() });
    this.#anchor = 0;
    this.grid.show(deck.length, view.wide);
    this.changed();
  }

  get card() {
    return this.deck?.card(this.cursor);
  }

  get focus() {
    return this.card?.tiles[this.tile] ?? this.card?.tiles[0];
  }

  get isWhole() {
    return this.grid.onScreen().every((index) => this.seen(index));
  }

  changed() {
    this.grid.draw();
    this.dispatchEvent(new Event("change"));
  }

  moveTo(index, { tile = 0, extend = false, atTop = false } = {}) {
    this.cursor = Math.max(Math.min(index, this.deck.length - 1), 0);
    this.tile = tile;
    if (extend) this.#selectRange(this.#anchor, this.cursor);
    else this.#anchor = this.cursor;
    this.grid.reveal(this.cursor, atTop);
    const figure = this.grid.cells.get(this.cursor)?.querySelector(".cursor");
    if (figure) figure.parentNode.scrollLeft = figure.offsetLeft - figure.offsetWidth;
    this.changed();
  }

  /** Sideways the cursor visits every photo of a card. */
  step(by, extend) {
    if (!extend && this.card?.tiles[this.tile + by]) {
      return this.moveTo(this.cursor, { tile: this.tile + by });
    }
    if (this.cursor + by < 0 || this.cursor + by >= this.deck.length) return;
    const last = Math.max((this.deck.card(this.cursor + by)?.tiles.length ?? 1) - 1, 0);
    this.moveTo(this.cursor + by, { tile: by < 0 ? last : 0, extend });
  }

  turnPage(by, extend) {
    const screen = by * this.grid.rows * this.grid.columns;
    const target = this.cursor + screen;
    this.grid.reveal(Math.max((this.grid.onScreen()[0] ?? 0) + screen, 0), true);
    this.moveTo(target, { extend });
  }

  /** A key must never act on a card that is out of sight. */
  followScroll() {
    const shown = this.grid.onScreen();
    if (!shown.length || shown.includes(this.cursor)) return;
    const [top, height] = [this.grid.top, this.grid.height];
    const rowTop = Math.floor(this.cursor / this.grid.columns) * height;
    if (rowTop > top - height / 2 && rowTop < top + (this.grid.rows - 0.5) * height) return;
    Object.assign(this, { cursor: shown[0], tile: 0 });
    this.changed();
  }

  toggle() {
    if (!this.selected.delete(this.cursor)) this.selected.add(this.cursor);
    this.changed();
  }

  selectAll() {
    this.#selectRange(0, this.deck.length - 1);
    this.changed();
  }

  deselect() {
    this.selected = new Set();
    this.changed();
  }

  /** Fetch again what a decision may have changed. */
  async refresh(indexes = []) {
    const deck = this.deck;
    deck.outdate();
    await deck.fetch([...new Set([...indexes, ...this.grid.nearScreen()])]);
    this.changed();
  }

  /** The card as a person sees it, once its pictures are there. */
  seen(index) {
    const cell = this.grid.cells.get(index);
    return cell && !cell.querySelector("img:not([class])") && cell.card;
  }

  #selectRange(from, to) {
    if (Math.abs(to - from) < LARGEST_SELECTION) {
      this.selected = new Set(range(Math.min(from, to), Math.max(from, to) + 1));
    } else toast(`Select at most ${LARGEST_SELECTION.toLocaleString("en")} at once.`);
  }

  #paint(cell, index) {
    const card = this.deck.card(index);
    if (!cell.firstChild || (card && card !== cell.card)) {
      Object.assign(cell, { card, index });
      paintCard(cell, card, this.view.picture ?? "small");
    }
    cell.classList.toggle("selected", this.selected.has(index));
    const focus = index === this.cursor && this.focus;
    cell.querySelectorAll(".tile").forEach((figure, at) => {
      const atCursor = figure.classList.toggle("cursor", cell.card.tiles[at] === focus);
      const chosen = String(atCursor || this.selected.has(index));
      if (figure.ariaSelected !== chosen) figure.ariaSelected = chosen;
    });
  }

  /** Those of the next screen wait until this one is whole. */
  #loadPictures() {
    const due = this.isWhole ? this.grid.nearScreen() : this.grid.inSight();
    for (const index of due) if (this.grid.cells.has(index)) load(this.grid.cells.get(index));
  }

  async #arrive(indexes) {
    this.#loadPictures();
    this.followScroll();
    if (this.#fetching || !this.deck?.lacks(indexes)) return;
    this.#fetching = true;
    await this.deck.fetch(indexes).finally(() => (this.#fetching = false));
    this.changed();
  }

  #click(event) {
    const figure = event.target.closest(".tile");
    const cell = event.target.closest(".cell");
    if (!cell) return;
    const toggling = event.ctrlKey || event.metaKey;
    if (!toggling) this.selected = new Set();
    else if (!this.selected.size && cell.index !== this.cursor) this.selected.add(this.cursor);
    const tile = figure ? [...figure.parentNode.children].indexOf(figure) : 0;
    this.moveTo(cell.index, { tile, extend: event.shiftKey });
    if (toggling) this.toggle();
  }
}
