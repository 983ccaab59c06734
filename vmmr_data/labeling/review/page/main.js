// Opens the list that the address names, and keeps the frame around it true.

import { Board } from "./board.js";
import { forgetChoices } from "./choices.js";
import { makeCommands } from "./commands.js";
import { enableButtons, listen, showButtons } from "./controls.js";
import { Decisions } from "./decisions.js";
import { Deck } from "./deck.js";
import { byId, counted, fill, h, number, toast } from "./dom.js";
import { showFilters } from "./filters.js";
import { Sidebar } from "./sidebar.js";
import { PHOTOS, QUEUES } from "./views.js";
import { Zoom } from "./zoom.js";

const board = new Board();
const zoom = new Zoom(board);
const decisions = new Decisions(board, zoom);
const sidebar = new Sidebar();
const commands = makeCommands({ board, zoom, decisions, sidebar });
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
let openings = 0;

/** With no list named, the first queue that holds anything, or else the browser. */
async function openDeck(name, filters) {
  if (name === "photos" || Object.hasOwn(QUEUES, name)) return Deck.open(name, filters);
  for (const queue in QUEUES) {
    const deck = await Deck.open(queue, "");
    if (deck.length) return deck;
  }
  return Deck.open("photos", "");
}

async function open() {
  const opening = ++openings;
  const isCurrent = () => opening === openings;
  const [, name, query] = /^#?([^?]*)\??(.*)/.exec(location.hash);
  const filters = new URLSearchParams(query);
  document.body.ariaBusy = "true";
  const deck = await openDeck(name, filters).finally(() => {
    if (isCurrent()) document.body.ariaBusy = null;
  });
  if (!isCurrent()) return;
  if (deck.name !== name) history.replaceState(null, "", `#${deck.name}`);
  const view = QUEUES[deck.name] ?? PHOTOS;
  const addChoices = view === PHOTOS && showFilters(filters);
  if (zoom.isOpen) zoom.toggle();
  byId("filters").hidden = view !== PHOTOS;
  byId("title").textContent = view.title;
  byId("about").textContent = view.about;
  sidebar.mark(location.hash.slice(1));
  showButtons(commands, board, view);
  showEmpty(deck, view);
  board.show(deck, view);
  if (!document.activeElement.closest("#filters:not([hidden])")) byId("grid").focus();
  // The photos on the screen come first.
  for (let waits = 0; waits < 20 && !board.isWhole; waits++) await pause(50);
  if (!sidebar.hasCounted) sidebar.recount(0);
  if (addChoices && isCurrent()) await addChoices(isCurrent);
}

function showEmpty(deck, view) {
  const [command, rest] = view.empty ?? [];
  const text = command
    ? [
        h("i.tick"),
        h("h2", {}, "Nothing to review"),
        h("p", {}, h("code", {}, command), ` ${rest}`),
      ]
    : [
        h("h2", {}, "No photo matches"),
        h("a", { href: "#photos", onclick: () => byId("grid").focus() }, "Clear the filters"),
      ];
  fill(byId("empty"), text).hidden = deck.length > 0;
}

function showTally() {
  const { deck, view, selected } = board;
  const left = deck.length - deck.done.size;
  const inQueue = view !== PHOTOS;
  let tally = inQueue ? `${number(left)} left` : counted(deck.length, "photo");
  if (inQueue && !left) tally = deck.length ? ["All done. Next queue", h("kbd", {}, "]")] : "";
  fill(byId("tally"), selected.size > 0 && h("b", {}, `${number(selected.size)} selected`), tally);
  byId("progress").hidden = !inQueue || !deck.length;
  byId("progress").value = deck.done.size / (deck.length || 1);
  if (inQueue) sidebar.setCount(deck.name, left);
}

function recount(delay) {
  forgetChoices();
  sidebar.recount(delay);
}

board.addEventListener("change", showTally);
board.addEventListener("change", () => enableButtons(board, zoom));
decisions.addEventListener("reopen", open);
decisions.addEventListener("saved", () => recount(1500));
addEventListener("hashchange", open);
// A stage may have run while the person was away.
addEventListener("focus", () => sidebar.hasCounted && recount(0));
addEventListener("unhandledrejection", ({ reason }) => toast(reason.message, { error: true }));
listen(commands, board);
open();
