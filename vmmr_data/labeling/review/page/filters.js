// The browser's filters. They live in the address, so Back and Reload keep them.

import { choices, modelsOf } from "./choices.js";
import { byId, fill, h, spoken } from "./dom.js";
import { COLORS, VIEWS } from "./views.js";

const MISSING = "?";
const WORDS = ["status", "reason", "view", "color"];
const LABELS = ["view", "make", "model", "year", "color"];

const form = byId("filters");
const search = h("input", { type: "search", name: "search", ariaLabel: "Search" });
const decided = h("input", { type: "checkbox", name: "decided" });
const selects = Object.fromEntries(
  ["status", "reason", ...LABELS, "source"].map((name) => [
    name,
    h("select", { name, ariaLabel: spoken(name) }),
  ]),
);
const listing = h("input", { type: "hidden", name: "listing" });
const chip = h("button.chip", { type: "button", title: "Show all listings" });
const clear = h("a.clear", { href: "#photos", onclick: () => search.blur() }, "Clear");
let clicked = true;

search.placeholder = "Search titles, listings, files";
fill(form, search, Object.values(selects), h("label.check", {}, decided, "Decided by me"));
form.append(listing, chip, clear);
form.onsubmit = (event) => {
  event.preventDefault();
  apply();
  byId("grid").focus();
};
form.onchange = (event) => {
  if (event.target === selects.make) selects.model.value = "";
  if (event.target === selects.reason && selects.status.value) selects.status.value = "rejected";
  if (event.target === selects.status) selects.reason.value = "";
  apply();
  // Only after a click: the rest of a typed name would be taken for commands.
  if (clicked && event.target !== search) byId("grid").focus();
};
form.addEventListener("pointerdown", () => (clicked = true));
form.addEventListener("keydown", () => (clicked = false));
search.oninput = () => search.value || apply();
chip.onclick = () => {
  listing.value = "";
  apply();
};

function apply() {
  const filters = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  location.hash = filters.size ? `photos?${filters}` : "photos";
}

function offer(name, values, chosen) {
  const missing = LABELS.includes(name) ? [MISSING] : [];
  const text = (value) =>
    value === MISSING ? `No ${name}` : WORDS.includes(name) ? spoken(value) : value;
  const all = [...new Set([...values.map(String), ...missing, chosen])].filter(Boolean);
  const options = all.map((value) => h("option", { value }, text(value)));
  fill(selects[name], h("option", { value: "" }, chosen ? `Any ${name}` : spoken(name)), options);
  selects[name].value = chosen ?? "";
  selects[name].classList.toggle("chosen", Boolean(chosen));
}

/** Shows the filters at once, and returns what adds the workspace's own values to them. */
export function showFilters(filters) {
  const offerAll = (values) => {
    for (const name in selects) offer(name, values[name] ?? [], filters.get(name));
  };
  const fixed = { status: ["kept", "rejected", "new"], view: VIEWS, color: Object.keys(COLORS) };
  offerAll(fixed);
  if (document.activeElement !== search) search.value = filters.get("search") ?? "";
  decided.checked = filters.has("decided");
  listing.value = filters.get("listing") ?? "";
  fill(chip, h("span", {}, listing.value), "×").hidden = !listing.value;
  clear.hidden = !filters.size;
  selects.model.disabled = !filters.has("make") && !filters.has("model");
  return async (isCurrent) => {
    const known = await choices();
    const make = [...new Set(known.vehicles.map(([name]) => name))].sort();
    const model = modelsOf(known, filters.get("make") ?? "");
    if (isCurrent()) offerAll({ ...known, ...fixed, make, model });
  };
}

export const focusSearch = () => search.focus();
