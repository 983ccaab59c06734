// Elements are made here and from nodes alone, so no text is ever read as markup.

export const byId = (id) => document.getElementById(id);

/** `h("p.note.small", {title: "…"}, "text", child)`. Children that are false or null are left out. */
export function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(2).filter(Boolean));
  return element;
}

export const number = (value) => value.toLocaleString("en");
export const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const spoken = (word) => word[0].toUpperCase() + word.slice(1).replaceAll("_", " ");

let fading;

/** An error stays until it is clicked or the next message comes. */
export function toast(message, { error = false, action = null } = {}) {
  const element = fill(byId("toast"), h("span", {}, message), action);
  element.className = error ? "error" : "";
  element.onclick = () => element.togglePopover(false);
  element.togglePopover(false); // shown anew, it lies above any dialog
  element.togglePopover(true);
  clearTimeout(fading);
  if (!error) fading = setTimeout(() => element.togglePopover(false), 3000);
}
