// Turns what a person asks for into saves. They run one after another, in the order of the keys.

import { post } from "./api.js";
import { byId, h, toast } from "./dom.js";

const UNREADABLE = ["corrupt", "too_large", "missing"];

export class Decisions extends EventTarget {
  #last = Promise.resolve();
  #waiting = 0;
  #places = new Map(); // of each step, for undo to return to

  constructor(board, zoom) {
    super();
    Object.assign(this, { board, zoom });
    addEventListener("beforeunload", (event) => this.#waiting && event.preventDefault());
  }

  /** What a key acts on: the zoomed photo, else the selection, else the photo at the cursor. */
  async aim() {
    const { deck, cursor, selected, focus } = this.board;
    if (this.zoom.sibling) return { deck, indexes: [cursor], tiles: [this.zoom.sibling] };
    if (this.zoom.isOpen || !selected.size) {
      return { deck, indexes: [cursor], tiles: focus ? [focus] : [], advance: true };
    }
    const indexes = [...selected].sort((a, b) => a - b);
    const tiles = [];
    for (let at = 0; at < indexes.length; at += 500) {
      const batch = indexes.slice(at, at + 500);
      await deck.fetch(batch);
      tiles.push(...batch.flatMap((index) => deck.card(index).tiles.slice(0, 1)));
    }
    return { deck, indexes, tiles };
  }

  /** `kind` is "accept" or "decline": one of the answers that the card came with. */
  async answer(kind, whole) {
    const aim = await this.aim();
    const changes = aim.tiles.map((tile) => tile[kind]).filter(Boolean);
    if (changes.length) this.#save(aim, () => changes.map((change) => ({ ...change, whole })));
    else if (kind === "accept" && this.board.card?.done) this.board.moveTo(aim.indexes[0] + 1);
    else toast("There is no such answer here. Press C for a color, or E to edit.");
  }

  /** Labels go to what the card stands for; a view or a verdict goes to the photo in sight. */
  set(aim, change, whole, narrow = false) {
    const own = ["view", "status"].some((field) => field in (change.values ?? {}));
    const subject = (tile) =>
      own || (narrow && tile.subject.listings) ? { photos: [tile.photo.id] } : tile.subject;
    const all = (kind) => [kind, aim.tiles.flatMap((tile) => subject(tile)[kind] ?? [])];
    const subjects = Object.fromEntries(["photos", "listings", "names"].map(all));
    if (aim.tiles.length) this.#save(aim, () => [{ ...subjects, ...change, whole }]);
  }

  /** Copies are spared: `clean` would take that as a word on the picture, and drop the best too. */
  async reject(whole) {
    const aim = await this.aim();
    const tiles = aim.tiles.filter((tile) => whole || tile.photo.reason !== "duplicate");
    if (tiles.length) this.set({ ...aim, tiles }, { values: { status: "rejected" } }, whole);
    else toast("A copy is left out already. To drop the picture, reject its best copy.");
  }

  async restore() {
    const aim = await this.aim();
    const rejected = aim.tiles.filter((tile) => tile.photo.status === "rejected");
    const tiles = rejected.filter((tile) => !UNREADABLE.includes(tile.photo.reason));
    if (tiles.length) this.set({ ...aim, tiles }, { values: { status: "kept" } }, false);
    else
      toast(rejected.length ? "An unreadable file cannot be restored." : "This is not rejected.");
  }

  acceptScreenful() {
    const { board } = this;
    const { deck } = board;
    const indexes = board.grid.onScreen();
    if (!board.isWhole) return toast("Photos are still loading.");
    const shown = indexes.filter((index) => !board.grid.cells.get(index).querySelector(".broken"));
    const seen = shown.map((index) => [index, board.seen(index).tiles[0]?.accept]);
    // Asked when its turn comes, since a correction that is still on its way must stand.
    const changes = () => seen.filter(([i, it]) => it && !deck.done.has(i)).map(([, it]) => it);
    this.#save({ deck, indexes }, changes);
    if (indexes.at(-1) + 1 < deck.length) board.moveTo(indexes.at(-1) + 1, { atTop: true });
  }

  undo() {
    this.board.undoing++;
    const undone = this.#inTurn(async () => {
      const { step, said } = await post("undo", null);
      const { deck, indexes } = this.#places.get(step) ?? {};
      if (deck === this.board.deck) {
        this.board.moveTo(indexes[0]);
        await this.board.refresh(indexes);
      } else this.dispatchEvent(new Event("reopen"));
      toast(`Undone: ${said[0].toLowerCase()}${said.slice(1)}.`);
    });
    undone.then(() => this.board.undoing--);
  }

  #save({ deck, indexes, advance }, changesNow) {
    const { board } = this;
    if (board.selected.size && !this.zoom.isOpen) board.deselect();
    if (advance) board.moveTo(indexes[0] + 1);
    this.#inTurn(async () => {
      const changes = changesNow();
      if (!changes.length) return;
      const { step, said } = await post("save", changes).catch((error) => {
        if (deck === board.deck) board.moveTo(indexes[0]);
        throw new Error(`Not saved: ${error.message}`);
      });
      this.#places.set(step, { deck, indexes });
      const action = h("button", { onclick: () => this.undo() }, "Undo", h("kbd", {}, "U"));
      if (deck !== board.deck) {
        deck.outdate();
        await deck.fetch(indexes);
      }
      await board.refresh(deck === board.deck ? indexes : []);
      toast(`${said}.`, { action });
    });
  }

  #inTurn(work) {
    const status = byId("saving");
    this.#waiting++;
    status.className = status.textContent = "Saving";
    this.#last = this.#last.then(async () => {
      const failure = await work().catch((error) => error);
      if (failure) toast(failure.message, { error: true });
      if (--this.#waiting) return;
      status.className = status.textContent = failure ? "" : "Saved";
      this.dispatchEvent(new Event("saved"));
    });
    return this.#last;
  }
}
