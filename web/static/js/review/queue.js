// The open document's clusters, least certain first.

import { confidenceView, doneMark, letterChip, tagBadge } from "../cards.js";
import { el, fill } from "../dom.js";
import { reveal } from "../highlight.js";
import { mentionKey } from "../text.js";

/** Undecided clusters by rising confidence, then decided ones. Ties stay in the order of the text. */
export function inQueueOrder(clusters, isDecided) {
  const rank = (cluster) => (isDecided(cluster) ? 2 : (cluster.link?.confidence ?? 0));
  return [...clusters].sort((a, b) => rank(a) - rank(b));
}

export class QueueView {
  #list;
  #rows = new Map(); // kept between draws, since a decision changes few of a long document's rows

  constructor(list, onPick) {
    this.#list = list;
    list.addEventListener("click", (event) => {
      const key = event.target.closest("[data-key]")?.dataset.key;
      if (key) onPick(key);
    });
  }

  show(queue, looseMentions, isDecided) {
    const rows = new Map();
    const row = (key, state, content) => {
      const id = JSON.stringify([key, state]);
      rows.set(
        id,
        this.#rows.get(id) ?? el("li", { "data-key": key }, el("button", { class: "summary" }, content())),
      );
    };
    for (const cluster of queue) {
      const { key, letter, label, link } = cluster;
      const done = isDecided(cluster);
      row(key, [letter, label, done, link?.tag, link?.confidence], () => [
        letterChip(cluster),
        el("span", { class: "grow" }, label),
        link && link.tag !== "MATCH" && tagBadge(link.tag),
        done ? doneMark() : confidenceView(link?.confidence),
      ]);
    }
    for (const mention of looseMentions) {
      const why = mention.specificity ?? mention.type;
      row(mentionKey(mention), [mention.words, why], () => [
        el("span", { class: "grow muted" }, mention.words || mention.id),
        why && el("span", { class: "badge" }, why),
      ]);
    }
    const isSame = [...rows.values()].every((node, index) => this.#list.children[index] === node);
    if (!isSame || rows.size !== this.#rows.size) fill(this.#list, [...rows.values()]);
    this.#rows = rows;
  }

  reveal(key) {
    reveal(this.#list.closest(".scroll"), this.#list.querySelector(`[data-key="${CSS.escape(key)}"]`));
  }
}
