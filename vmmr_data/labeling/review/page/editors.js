// The color palette and the label editor.

import { choices, modelsOf } from "./choices.js";
import { load, picture, swatch } from "./cards.js";
import { byId, counted, fill, h, spoken } from "./dom.js";
import { keyName } from "./keys.js";
import { COLORS } from "./views.js";

function describe(tiles, whole) {
  if (tiles.length > 1) return `${counted(tiles.length, "card")}${whole ? ", whole listings" : ""}`;
  const [{ subject, count }] = tiles;
  if (subject.names) return `All ${counted(count, "photo")} with this name`;
  if (whole) return "The whole listing";
  return subject.photos?.length > 1 ? `These ${subject.photos.length} photos` : "This photo";
}

/** The sheet covers the grid, so it shows the car again. */
function showSheet(dialog, [{ photo }], ...content) {
  const preview = h(
    "figure",
    {},
    h("div.frame", {}, picture(photo, "vehicle")),
    h("p", {}, photo.title ?? photo.listing),
  );
  load(fill(dialog, preview, h("div", {}, content)));
  dialog.showModal();
}

export function chooseColor(aim, save, whole) {
  const dialog = byId("palette");
  const choose = (color, event) => {
    dialog.close();
    save({ values: { color } }, whole || event.shiftKey);
  };
  dialog.onkeydown = (event) => {
    const color = Object.keys(COLORS).find((name) => COLORS[name][0] === keyName(event));
    if (color) choose(color, event);
    event.stopPropagation();
  };
  const button = ([color, [key]]) => {
    const onclick = (event) => choose(color, event);
    return h("button", { onclick, name: color }, swatch(color), spoken(color), h("kbd", {}, key));
  };
  const wide = whole || aim.tiles.every((tile) => !tile.subject.photos);
  const hint = !wide && " Hold Shift for the whole listing.";
  showSheet(
    dialog,
    aim.tiles,
    h("h2", {}, "Color"),
    h("p", {}, `${describe(aim.tiles, wide)}.`, hint),
    h("div.paints", {}, Object.entries(COLORS).map(button)),
  );
  // Enter takes the color that the card shows, and never simply the first.
  (dialog.querySelector(".paints").children.namedItem(aim.tiles[0].swatch) ?? dialog).focus();
}

export function editLabels({ tiles }, save, whole) {
  const dialog = byId("editor");
  const shared = (field) => {
    const values = new Set(tiles.map((tile) => tile.photo[field]));
    return values.size === 1 ? String([...values][0] ?? "") : "";
  };
  const byName = tiles.some((tile) => tile.subject.names);
  const inputs = {};
  const lists = {};
  const field = (name) => {
    const placeholder = tiles.length > 1 ? "unchanged" : "";
    inputs[name] = h("input", { name, placeholder, defaultValue: shared(name), maxLength: 300 });
    inputs[name].setAttribute("list", `${name}-list`);
    lists[name] = h("datalist", { id: `${name}-list` });
    return h("label", {}, h("span", {}, spoken(name)), inputs[name], lists[name]);
  };
  const offer = (name, values) =>
    fill(
      lists[name],
      values.map((value) => h("option", { value })),
    );
  const offerNames = async () => {
    const known = await choices();
    offer("make", [...new Set([...known.known, ...known.vehicles].map(([make]) => make))]);
    offer("model", modelsOf(known, inputs.make.value, true));
  };
  const wholeBox = h("input", { type: "checkbox", name: "whole" });
  wholeBox.checked = !byName && (whole || tiles.every((tile) => tile.subject.listings));
  const finish = (change) => {
    dialog.close();
    if (change) save(change, wholeBox.checked, !wholeBox.checked && !byName);
  };
  const onsubmit = (event) => {
    event.preventDefault();
    const edited = (name) => inputs[name].value.trim() !== inputs[name].defaultValue;
    // A make and its model are one name, so they are saved together.
    const due = (name) =>
      edited(name) || (/make|model/.test(name) && ["make", "model"].some(edited));
    // With nothing edited, Save confirms what the form shows.
    const names = Object.keys(inputs);
    const given = (names.some(edited) ? names.filter(due) : names).filter((name) =>
      inputs[name].value.trim(),
    );
    const values = Object.fromEntries(given.map((name) => [name, inputs[name].value]));
    finish(given.length > 0 && { values });
  };
  const form = h(
    "form",
    { onsubmit, autocomplete: "off" },
    // The cars under one name share nothing else.
    ["make", "model", ...(byName ? [] : ["year", "color"])].map(field),
    !byName && h("label.check", {}, wholeBox, "Apply to the whole listing"),
    h(
      "div.buttons",
      {},
      h(
        "button.quiet",
        { type: "button", onclick: () => finish({ reset: true }) },
        "Withdraw my decisions",
      ),
      h("button", { type: "button", onclick: () => finish() }, "Cancel"),
      h("button.primary", {}, "Save", h("kbd", {}, "Enter")),
    ),
  );
  const subtitle = h("p");
  wholeBox.onchange = () => fill(subtitle, describe(tiles, wholeBox.checked));
  wholeBox.onchange();
  inputs.make.onchange = offerNames;
  if (!byName) offer("color", Object.keys(COLORS));
  showSheet(dialog, tiles, h("h2", {}, "Edit labels"), subtitle, form);
  const first = inputs[inputs.make.value && tiles.length === 1 ? "model" : "make"];
  first.focus();
  first.select();
  offerNames();
}
