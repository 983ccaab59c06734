// Every command once: its keys, its button and its line in the help.

import { byId, fill, h, spoken } from "./dom.js";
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
    reject: command("X", "Reject", set({ status: "rejected" }), "Reject the photo"),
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

/** Digits go by their place, since Shift changes them; so do letters on a non-Latin layout. */
function keyName(event) {
  const placed = /^(?:Digit|Key)(.)$/.exec(event.code)?.[1];
  const byPlace = /^Digit[123]$/.test(event.code) || /^[^\0-\x7f]$/.test(event.key);
  const key = byPlace && placed ? placed : event.key === " " ? "Space" : event.key;
  const altGraph = event.getModifierState("AltGraph") || (event.altKey && /^[[\]]$/.test(key));
  const held = altGraph
    ? ""
    : (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + (event.altKey ? "Alt+" : "");
  return held + (key.length === 1 ? key.toUpperCase() : key);
}

function run(command, board, shift) {
  if (!board.deck || (!board.deck.length && !command.anywhere)) return;
  board.followScroll();
  command.run(shift);
}

export function listen(commands, board) {
  const byKey = new Map(Object.values(commands).map((command) => [command.key, command]));
  addEventListener("keydown", (event) => {
    const name = keyName(event);
    if (name === "?" && byId("help").open) return byId("help").close();
    if (event.target.closest(".sheet") || document.querySelector(".sheet[open]")) return;
    if (event.target.closest("#filters")) return name === "Escape" && byId("grid").focus();
    if (event.target.closest("a, button") && ["Enter", "Space"].includes(name)) return;
    const command = byKey.get(name);
    if (!command || (name === "Ctrl+Z" && event.shiftKey)) return;
    event.preventDefault();
    if (command.repeats || !event.repeat) run(command, board, event.shiftKey);
  });
  // A clicked button must not take the focus, or Enter would press it again.
  addEventListener("mousedown", (event) => {
    if (event.target.closest("a, button") && !event.target.closest(".sheet"))
      event.preventDefault();
  });
  for (const sheet of document.querySelectorAll(".sheet")) {
    sheet.addEventListener("mousedown", ({ clientX: x, clientY: y, target }) => {
      const { left, right, top, bottom } = sheet.getBoundingClientRect();
      if (target === sheet && (x < left || x > right || y < top || y > bottom)) sheet.close();
    });
  }
  byId("grid").ondblclick = (event) => event.target.closest(".tile") && commands.zoom.run();
  byId("show-help").onclick = commands.help.run;
  fillHelp(commands);
}

export function showButtons(commands, board, view) {
  const answers = ["accept", "decline"].filter((name) => view[name]);
  const button = (name) => {
    const command = commands[name];
    const onclick = (event) => run(command, board, event.shiftKey);
    const kind = name === (view.accept ? "screenful" : "restore") ? "button.primary" : "button";
    const label = view[name] ?? command.label;
    return h(kind, { onclick, name, title: command.help }, label, h("kbd", {}, command.key));
  };
  const shared = [...answers, ...view.offers, "reject"];
  fill(
    byId("actions"),
    [...(view.accept ? ["screenful"] : []), ...shared, "zoom", "undo"].map(button),
  );
  const hint = h(
    "span",
    {},
    h("kbd", {}, "←"),
    h("kbd", {}, "→"),
    " cards ",
    h("kbd", {}, "↑"),
    h("kbd", {}, "↓"),
    " listing",
  );
  fill(byId("zoom-actions"), [...shared, "undo"].map(button), hint);
}

/** A button is greyed out where it would do nothing. */
export function enableButtons({ deck, selected, focus }, zoom) {
  const tile = zoom.sibling ?? focus;
  const applies = {
    screenful: deck.done.size < deck.length,
    accept: tile?.accept,
    decline: tile?.decline,
    restore: tile?.photo.status === "rejected",
  };
  for (const button of document.querySelectorAll("footer button")) {
    const useless = button.name in applies && !applies[button.name] && !selected.size;
    button.disabled = button.name !== "undo" && (useless || !deck.length);
  }
}

function fillHelp(commands) {
  const line = (key, text) => [h("dt", {}, h("kbd", {}, key)), h("dd", {}, text)];
  const told = Object.values(commands).filter((command) => command.help);
  fill(
    byId("help"),
    h("h2", {}, "Keys"),
    h("p", {}, "Every decision is saved at once, and no rerun overwrites it. Esc closes this."),
    h(
      "dl",
      {},
      line("← ↑ → ↓", "Move; also Page Up, Page Down, Home and End"),
      line("Shift", "With Enter, C, E, 1, 2, 3 or X: for the photo's whole listing"),
      told.map((command) => line(command.key, command.help)),
    ),
  );
}
