// The list of queues and how much is open in each.

import { get } from "./api.js";
import { byId, counted, fill, h, number } from "./dom.js";
import { QUEUES } from "./views.js";

const SHELVES = {
  photos: "All photos",
  "photos?status=kept": "Kept",
  "photos?status=rejected": "Rejected",
};

export class Sidebar {
  #links = new Map();
  #current = null;
  #counting = Promise.resolve();
  #pause;
  hasCounted = false;

  constructor() {
    const link = (place, title) => {
      const element = h("a", { href: `#${place}` }, h("span", {}, title), h("output"));
      // Its address does not change, yet a click on the open queue should drop what is answered.
      element.onclick = () => {
        if (element.hash === location.hash) dispatchEvent(new Event("hashchange"));
      };
      this.#links.set(place, element);
      return element;
    };
    fill(
      byId("views"),
      h("h2", {}, "Queues"),
      Object.entries(QUEUES).map(([name, view]) => link(name, view.title)),
      h("h2", {}, "Browse"),
      Object.entries(SHELVES).map(([place, title]) => link(place, title)),
    );
  }

  mark(place) {
    this.#current = this.#links.has(place) ? place : "photos";
    for (const [own, link] of this.#links) link.ariaCurrent = own === this.#current ? "page" : null;
  }

  step(by) {
    const places = [...this.#links.keys()];
    location.hash = places.at((places.indexOf(this.#current) + by) % places.length);
  }

  setCount(place, count) {
    const link = this.#links.get(place);
    link.lastChild.textContent = number(count);
    link.classList.toggle("waiting", count > 0 && place in QUEUES);
  }

  /** Counting reads the whole catalog, so it waits for a pause and takes one queue at a time. */
  recount(delay) {
    this.hasCounted = true;
    clearTimeout(this.#pause);
    const count = () => (this.#counting = this.#counting.then(() => this.#count()).catch(() => {}));
    this.#pause = setTimeout(count, delay);
  }

  async #count() {
    const { name, statuses } = await get("workspace");
    byId("workspace").textContent = byId("workspace").title = name;
    document.title = `Review · ${name}`;
    this.setCount("photos", statuses.new + statuses.kept + statuses.rejected);
    this.setCount("photos?status=kept", statuses.kept);
    this.setCount("photos?status=rejected", statuses.rejected);
    const hint = [
      `${counted(statuses.new, "photo")} to clean. Run `,
      h("code", {}, "vmmr-data clean"),
    ];
    fill(byId("uncleaned"), hint).hidden = !statuses.new;
    for (const queue in QUEUES) {
      if (queue !== this.#current) this.setCount(queue, await get(`${queue}/count`));
    }
  }
}
