// The keyboard, the buttons and the help, all made from the commands.

import { byId, fill, h } from "./dom.js";
import { keyName } from "./keys.js";

function run(command, board, shift) {
  if (!board.deck || ((!board.deck.length || board.undoing) && !command.anywhere)) return;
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
  const hint = h("span", {}, h("kbd", {}, "← →"), " cards ", h("kbd", {}, "↑ ↓"), " listing");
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
