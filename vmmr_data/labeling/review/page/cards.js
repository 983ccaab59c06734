// How a card looks.

import { pictureUrl } from "./api.js";
import { fill, h, number, spoken } from "./dom.js";
import { COLORS } from "./views.js";

export function swatch(color) {
  const element = h("i.swatch", { title: color });
  element.style.background = COLORS[color]?.[1];
  return element;
}

export function verdict(photo) {
  if (photo.status === "new") return h("span.badge", {}, "Not cleaned");
  if (photo.status === "kept") return null;
  return h(
    "span.badge.rejected",
    {},
    photo.reason === "manual" ? "Rejected" : spoken(photo.reason),
  );
}

/** It is fetched once `load` is called on it, or on anything around it. */
export function picture(photo, size) {
  const image = h("img", { alt: "", draggable: false, decoding: "async" });
  image.dataset.src = pictureUrl(photo, size);
  image.onload = () => (image.className = "loaded");
  image.onerror = () => (image.className = "broken");
  return image;
}

export function load(element) {
  for (const image of element.querySelectorAll("img:not([src])")) image.src = image.dataset.src;
}

/** Gives up the requests for pictures that have left the screen. */
export function unload(element) {
  for (const image of element.querySelectorAll("img[src]:not([class])")) {
    image.removeAttribute("src");
  }
}

export function caption(tile) {
  return h(
    "figcaption",
    {},
    h("b", { title: tile.headline }, tile.swatch && swatch(tile.swatch), tile.headline),
    h("span", { className: tile.tone ?? "", title: tile.note }, tile.note),
  );
}

export function paintCard(cell, card, size) {
  const shown = new Map([...cell.querySelectorAll("img")].map((old) => [old.dataset.src, old]));
  const figure = (tile) =>
    h(
      "figure.tile",
      { role: "option" },
      h(
        "div.frame",
        {},
        shown.get(pictureUrl(tile.photo, size)) ?? picture(tile.photo, size),
        // Beside its best copy, that a photo is a duplicate goes without saying.
        !(card.note && tile.photo.reason === "duplicate") && verdict(tile.photo),
        tile.count > 1 && h("span.badge.count", {}, `${number(tile.count)} photos`),
      ),
      caption(tile),
    );
  const content = card?.tiles.length
    ? [card.note && h("p.card-note", {}, card.note), h("div.tiles", {}, card.tiles.map(figure))]
    : card && h("p.gone", {}, "No longer in the workspace");
  fill(cell, h(card?.done ? "div.card.done" : "div.card", {}, content));
}
