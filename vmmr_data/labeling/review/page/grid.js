// A scrolling grid of any length, of which only the rows in sight exist. Whole rows fill the screen.

import { h } from "./dom.js";

const CELL_WIDTH = 232;
const CAPTION_HEIGHT = 58;
const PADDING = 14;
// Browsers cut off an element at some millions of pixels. Past this, a pixel scrolls further.
const TALLEST = 8_000_000;

export const range = (start, end) =>
  Array.from({ length: Math.max(end - start, 0) }, (_, at) => start + at);

export class Grid {
  #canvas = h("div.canvas");
  #lastTop = 0;
  #resting;
  cells = new Map();
  length = 0;

  /** `paint(cell, index)` fills a cell; `arrive(indexes)` is told where the scrolling slows. */
  constructor(scroller, { paint, discard, arrive }) {
    Object.assign(this, { scroller, paint, discard, arrive });
    scroller.append(this.#canvas);
    scroller.addEventListener("scroll", () => this.draw(), { passive: true });
    new ResizeObserver(() => this.#resize()).observe(scroller);
  }

  show(length, wide) {
    Object.assign(this, { length, wide });
    this.#keepOnly(new Set());
    this.#measure();
    this.scroller.scrollTop = this.#lastTop = 0;
    this.draw();
  }

  get top() {
    return this.scroller.scrollTop * this.stretch;
  }

  /** The cells that show whole, or all but a sliver. */
  onScreen() {
    const first = Math.ceil(this.top / this.height - 0.1);
    const last = Math.floor(this.top / this.height + this.rows + 0.1);
    return this.#inRows(first, last);
  }

  inSight() {
    const first = this.top / this.height;
    return this.#inRows(Math.floor(first), Math.ceil(first + this.rows));
  }

  nearScreen() {
    const first = Math.floor(this.top / this.height);
    return this.#inRows(first - 1, first + 2 * this.rows + 1);
  }

  /** Scroll no further than it takes to show the cell, or so that its row is the first. */
  reveal(index, atTop = false) {
    const rowTop = Math.floor(index / this.columns) * this.height;
    const least = atTop ? rowTop : rowTop - (this.rows - 1) * this.height;
    this.scroller.scrollTop = Math.min(Math.max(this.top, least), rowTop) / this.stretch;
    this.#lastTop = this.top;
    this.draw();
  }

  draw() {
    // Read once: after a cell is added, each reading would lay out the page again.
    const [top, scrolled] = [this.top, this.scroller.scrollTop];
    const near = this.nearScreen();
    this.#keepOnly(new Set(near));
    for (const index of near) {
      if (!this.cells.has(index)) this.cells.set(index, this.#canvas.appendChild(h("div.cell")));
      const cell = this.cells.get(index);
      const x = PADDING + (index % this.columns) * this.width;
      const y = Math.floor(index / this.columns) * this.height - top + scrolled;
      const place = `${x}px ${Math.round(y)}px`;
      if (cell.place !== place) cell.style.translate = cell.place = place;
      this.paint(cell, index);
    }
    // Nothing is fetched for the screens that a dragged scroll bar flies past.
    clearTimeout(this.#resting);
    if (Math.abs(top - this.#lastTop) < this.rows * this.height) this.arrive(near);
    else this.#resting = setTimeout(() => this.draw(), 50);
    this.#lastTop = top;
  }

  #inRows(first, last) {
    return range(Math.max(first, 0) * this.columns, Math.min(last * this.columns, this.length));
  }

  #keepOnly(indexes) {
    for (const [index, cell] of this.cells) {
      if (indexes.has(index)) continue;
      this.discard(cell);
      cell.remove();
      this.cells.delete(index);
    }
  }

  #measure() {
    const across = this.scroller.clientWidth - 2 * PADDING;
    const down = Math.max(this.scroller.clientHeight, 1);
    const photos = this.wide ? 2 : 1;
    this.columns = Math.max(Math.round(across / (CELL_WIDTH * (this.wide ? 2.4 : 1))), 1);
    this.width = Math.floor(across / this.columns);
    const ideal =
      (this.width / photos) * (this.wide ? 0.66 : 0.72) + CAPTION_HEIGHT + (this.wide ? 28 : 0);
    this.rows = Math.max(Math.round(down / ideal + 0.15), 1);
    this.height = down / this.rows;
    // Whole screens, so that the last one can start with its own first row.
    const screens = Math.ceil(this.length / (this.columns * this.rows));
    const hidden = Math.max(screens - 1, 0) * down;
    this.stretch = Math.max(hidden / TALLEST, 1);
    this.#canvas.style.height = `${down + hidden / this.stretch}px`;
    this.#canvas.style.setProperty("--width", `${this.width}px`);
    this.#canvas.style.setProperty("--height", `${this.height}px`);
  }

  #resize() {
    if (!this.length) return;
    const [first = 0] = this.onScreen();
    this.#measure();
    this.reveal(first, true);
  }
}
