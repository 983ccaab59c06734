// The photo at the cursor, large, with all that is known of it and the rest of its listing.

import { get, photoPath } from "./api.js";
import { caption, load, picture, swatch, unload, verdict } from "./cards.js";
import { byId, fill, h, number, spoken } from "./dom.js";

const AUTHORS = { person: "set by you", source: "stated", model: "predicted" };

export class Zoom {
  #dialog = byId("zoom");
  #listing = [];
  #focus = null; // the id of the photo at the board's cursor
  #asked = 0;
  sibling = null; // another photo of that listing, while it is shown in its place

  constructor(board) {
    this.board = board;
    board.addEventListener("change", () => this.isOpen && this.#show());
    this.#dialog.oncancel = (event) => {
      event.preventDefault();
      this.toggle();
    };
  }

  get isOpen() {
    return this.#dialog.open;
  }

  toggle() {
    if (this.isOpen) this.#dialog.close();
    else if (this.board.focus) this.#dialog.showModal();
    this.sibling = null;
    this.board.changed();
  }

  stepInListing(by) {
    const shown = (this.sibling ?? this.board.focus).photo.id;
    const next = this.#listing[this.#listing.findIndex((tile) => tile.photo.id === shown) + by];
    if (next) this.#pick(next);
  }

  #pick(tile) {
    this.sibling = tile.photo.id === this.#focus ? null : tile;
    this.board.changed();
  }

  async #show() {
    const { focus, card } = this.board;
    if (focus?.photo.id !== this.#focus) this.sibling = null;
    this.#focus = focus?.photo.id;
    const tile = this.sibling ?? focus;
    if (!tile) return fill(byId("stage"));
    const beside = card.tiles[Math.max(this.board.tile, 1)];
    this.#stage(!this.sibling && beside ? [card.tiles[0], beside] : [tile], tile);
    const asked = ++this.#asked;
    const facts = await get(photoPath(tile.photo, "facts"));
    if (asked !== this.#asked || !facts) return;
    this.#listing = facts.listing;
    const fresh = facts.listing.find(({ photo }) => photo.id === tile.photo.id);
    this.#facts(fresh.photo, facts);
    this.#strip(tile);
    if (this.sibling && JSON.stringify(fresh) !== JSON.stringify(tile)) this.#pick(fresh);
  }

  #stage(tiles, current) {
    const stage = byId("stage");
    const shown = new Map([...stage.querySelectorAll(".frame")].map((old) => [old.photo, old]));
    const frame = ({ photo }) => {
      const onclick = (event) => magnify(event.currentTarget, event);
      const made = () => h("div.frame", { photo: photo.id, onclick }, picture(photo, "large"));
      return shown.get(photo.id) ?? made();
    };
    const figure = (tile) => {
      const marked = tile === current && tiles.length > 1;
      return h(marked ? "figure.cursor" : "figure", {}, frame(tile), caption(tile));
    };
    load(fill(stage, tiles.map(figure)));
  }

  #facts(photo, { authors, source }) {
    const row = (name, ...value) => [h("dt", {}, name), h("dd", {}, value)];
    const label = (field, before) => {
      const author = photo[field] && h(`small.${authors[field]}`, {}, AUTHORS[authors[field]]);
      return row(spoken(field), before, String(photo[field] ?? "–"), author);
    };
    const { cursor, deck, card } = this.board;
    const close = h("button.quiet", { onclick: () => this.toggle() }, h("kbd", {}, "Esc"), "Close");
    const place = `${number(cursor + 1)} of ${number(deck.length)}${card.done ? " · answered" : ""}`;
    fill(
      byId("facts"),
      h("header", {}, h("span", {}, place), close),
      h(
        "dl",
        {},
        row("Status", verdict(photo) ?? h("span.badge.kept", {}, "Kept")),
        ["make", "model", "year"].map((field) => label(field)),
        label("color", photo.color && swatch(photo.color)),
        label("view"),
      ),
      h(
        "dl.origin",
        {},
        photo.title && row("Title", photo.title),
        row("Listing", photo.listing),
        row("Source", source),
        row("Photo", photo.id),
      ),
    );
  }

  #strip(current) {
    const strip = byId("strip");
    // A listing can be a whole folder, so only the photos around this one are shown.
    const at = this.#listing.findIndex(({ photo }) => photo.id === current.photo.id);
    const start = Math.floor(at / 60) * 60;
    const shown = new Map([...strip.children].map((old) => [old.photo, old.firstChild]));
    const frames = this.#listing.slice(start, start + 60).map((tile) => {
      const { id, status } = tile.photo;
      const image = shown.get(id) ?? picture(tile.photo, "small");
      return h(`div.frame.${status}`, { photo: id, onclick: () => this.#pick(tile) }, image);
    });
    unload(strip);
    load(fill(strip, frames));
    frames[at - start].classList.add("cursor");
    frames[at - start].scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}

/** A click enlarges the picture about that point, and it then follows the pointer. */
function magnify(frame, click) {
  const follow = (event) => {
    const { left, top } = frame.getBoundingClientRect();
    frame.firstChild.style.transformOrigin = `${event.clientX - left}px ${event.clientY - top}px`;
  };
  frame.onpointermove = frame.classList.toggle("magnified") ? follow : null;
  follow(click);
}
