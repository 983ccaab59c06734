// Every command once: its keys, its button and its line in the help.

import { byId, spoken } from "./dom.js";
import { chooseColor, editLabels } from "./editors.js";
import { focusSearch } from "./filters.js";
import { VIEWS } from "./views.js";

/** `run` is told whether Shift was held. A command with `repeats` may be held down. */
export function makeCommands({ board, zoom, decisions, sidebar }) {
  const set = (values) => async (whole) => decisions.set(await decisions.aim(), { values }, whole);
  const ask = (open) => async (whole) => {
    const aim = await decisions.aim();
    if (aim.tiles.length) open(aim, (...answer) => decisions.set(aim, ...answer), whole);
  };
  const move = (key, run) => ({ key, run, repeats: true });
  const jump = (rows) => (extend) => {
    const target = board.cursor + rows * board.grid.columns;
    if (zoom.isOpen) zoom.stepInListing(rows);
    else board.moveTo(target < 0 ? board.cursor % board.grid.columns : target, { extend });
  };
  const inQueue = (run) => (whole) => board.view.accept && run(whole);
  const showListing = () => {
    const listing = board.focus?.photo.listing;
    if (listing) location.hash = `photos?${new URLSearchParams({ listing })}`;
  };
  const search = () => {
    if (board.view.accept) location.hash = "photos";
    byId("filters").hidden = false;
    focusSearch();
  };
  const command = (key, label, run, help) => ({ key, label, run, help });
  const anywhere = (...parts) => ({ ...command(...parts), anywhere: true });
  return {
    screenful: command(
      "A",
      "Accept screenful",
      inQueue(() => zoom.isOpen || decisions.acceptScreenful()),
      "Accept all that is open on the screen, and scroll on",
    ),
    accept: command(
      "Enter",
      "Accept",
      (whole) => (board.view.accept ? decisions.answer("accept", whole) : zoom.toggle()),
      "Accept this one",
    ),
    decline: command(
      "N",
      "No",
      inQueue((whole) => decisions.answer("decline", whole)),
      "No: the present label is right, or this is not a copy",
    ),
    color: command("C", "Color", ask(chooseColor), "Choose a color"),
    edit: command("E", "Edit", ask(editLabels), "Edit make, model, year and color"),
    ...Object.fromEntries(
      VIEWS.map((view, at) => [
        view,
        command(String(at + 1), spoken(view), set({ view }), `Set the view to ${view}`),
      ]),
    ),
    reject: command("X", "Reject", (whole) => decisions.reject(whole), "Reject the photo"),
    restore: command("R", "Restore", () => decisions.restore(), "Restore a rejected photo"),
    undo: anywhere("U", "Undo", () => decisions.undo(), "Undo, step by step; also Ctrl+Z"),
    zoom: command(
      "Space",
      "Zoom",
      () => zoom.toggle(),
      "Zoom. There, ↑ ↓ show the rest of the listing",
    ),
    select: command(
      "S",
      "Select",
      () => board.toggle(),
      "Select; also Shift+arrows, Ctrl+click and Ctrl+A",
    ),
    listing: command("L", "Listing", showListing, "Browse this photo's listing"),
    search: anywhere("/", "Search", search, "Search all photos"),
    previous: anywhere("[", "Previous", () => sidebar.step(-1), "Previous queue"),
    next: anywhere("]", "Next", () => sidebar.step(1), "Next queue"),
    help: anywhere("?", "Keys", () => byId("help").showModal()),
    ctrlZ: anywhere("Ctrl+Z", "", () => decisions.undo()),
    all: command("Ctrl+A", "", () => board.selectAll()),
    escape: command("Escape", "", () => (zoom.isOpen ? zoom.toggle() : board.deselect())),
    left: move("ArrowLeft", (extend) => board.step(-1, extend)),
    right: move("ArrowRight", (extend) => board.step(1, extend)),
    up: move("ArrowUp", jump(-1)),
    down: move("ArrowDown", jump(1)),
    pageUp: move("PageUp", (extend) => board.turnPage(-1, extend)),
    pageDown: move("PageDown", (extend) => board.turnPage(1, extend)),
    home: move("Home", (extend) => board.moveTo(0, { extend })),
    end: move("End", (extend) => board.moveTo(Infinity, { extend })),
  };
}
