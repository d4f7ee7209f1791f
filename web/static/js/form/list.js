// The form's list of places. The one in hand opens, and holds the chooser.

import { confidenceView, doneMark, kindAndDivisions, letterChip, linkFacts, tagBadge } from "../cards.js";
import { el, fill } from "../dom.js";
import { reveal } from "../highlight.js";

export class ClusterList {
  #list;
  #chooser;
  #onToggle;
  #items = new Map(); // kept between draws, since a correction changes few of a table's rows

  constructor(list, chooser, onToggle) {
    [this.#list, this.#chooser, this.#onToggle] = [list, chooser, onToggle];
  }

  show(clusters, lang) {
    const items = new Map();
    for (const cluster of clusters) {
      const { key, letter, label, names, link } = cluster;
      const state = JSON.stringify([key, letter, label, names, { ...link, candidates: null }]);
      items.set(state, this.#items.get(state) ?? this.#itemView(cluster));
    }
    this.#items = items;
    this.#list.before(this.#chooser); // so that it stays in the page if its item goes
    this.#list.lang = lang;
    const [shown, fresh] = [[...this.#list.children], [...items.values()]];
    if (shown.length !== fresh.length) return void fill(this.#list, fresh);
    fresh.forEach((item, index) => item === shown[index] || shown[index].replaceWith(item));
  }

  /** A null key closes the open one. */
  open(key) {
    this.#list.querySelector("[aria-expanded=true]")?.setAttribute("aria-expanded", "false");
    const item = this.#itemOf(key);
    this.#chooser.hidden = !item;
    if (!item) return;
    item.firstChild.ariaExpanded = true;
    if (this.#chooser.parentNode !== item) item.append(this.#chooser);
  }

  reveal(key) {
    reveal(this.#list.closest(".scroll"), this.#itemOf(key));
  }

  #itemOf(key) {
    return key && this.#list.querySelector(`:scope > [data-key="${CSS.escape(key)}"]`);
  }

  #itemView(cluster) {
    const { key, label, names, link } = cluster;
    const aliases = names.filter((name) => name !== label);
    return el(
      "li",
      { class: `cluster ${cluster.hue}`, "data-key": key },
      el(
        "button",
        { class: "summary", "aria-expanded": "false", onclick: () => this.#onToggle(key) },
        letterChip(cluster),
        el("strong", {}, label),
        tagBadge(link.tag),
        link.review ? doneMark() : confidenceView(link.confidence),
      ),
      aliases.length > 0 && el("p", { class: "aliases muted small" }, `Also: ${aliases.join("; ")}`),
      link.place &&
        el(
          "p",
          { class: "where" },
          [link.place.name, kindAndDivisions(link.place)].filter(Boolean).join(" · "),
        ),
      linkFacts(link),
    );
  }
}
