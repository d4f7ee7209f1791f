// A document's text with its mentions marked.

import { doubtOf } from "./clusters.js";
import { el, fill } from "./dom.js";
import { reveal } from "./highlight.js";

export const mentionKey = (mention) => mention.cluster?.key ?? `mention:${mention.id}`;

export class TextView {
  #node;
  #mentions = new Map();
  #drawn;

  constructor(node, onPick) {
    this.#node = node;
    node.addEventListener("click", (event) => {
      const mention = this.#mentions.get(event.target.dataset.mention);
      if (mention && getSelection().isCollapsed) onPick(mention);
    });
  }

  show(doc) {
    this.#mentions = new Map(doc.mentions.map((mention) => [mention.id, mention]));
    // Redrawing would drop the reader's selection, so it waits for a real change.
    const state = JSON.stringify([
      doc.text,
      doc.mentions.map((m) => [m.id, m.start, m.end, m.type, mentionKey(m), m.cluster?.hue]),
    ]);
    if (state !== this.#drawn) fill(this.#node, doc.text ? pieces(doc) : mentionsAlone(doc)).lang = doc.lang;
    this.#drawn = state;
    for (const mark of this.#node.children) {
      const doubt = doubtOf(this.#mentions.get(mark.dataset.mention).cluster?.link);
      for (const name of ["doubtful", "unfound"]) mark.classList.toggle(name, name === doubt);
    }
  }

  reveal(key) {
    const first = this.#node.querySelector(`[data-key="${CSS.escape(key)}"]`);
    reveal(this.#node.closest(".scroll"), first);
  }
}

/** Strings and marks. Where mentions overlap, each stretch belongs to the one that started last. */
function pieces(doc) {
  const waiting = doc.mentions.filter((mention) => mention.end > mention.start);
  waiting.sort((a, b) => b.start - a.start || a.end - b.end);
  const cuts = [...new Set([0, ...waiting.flatMap(({ start, end }) => [start, end])])].sort((a, b) => a - b);
  let open = [];
  return cuts.map((cut, index) => {
    open = open.filter((mention) => mention.end > cut);
    while (waiting.at(-1)?.start === cut) open.push(waiting.pop());
    const words = doc.slice(cut, cuts[index + 1]);
    return open.length ? markView(open.at(-1), words) : words;
  });
}

/** Where a corpus withholds its text, the order of the mentions is still some context. */
const mentionsAlone = (doc) =>
  [...doc.mentions]
    .sort((a, b) => a.start - b.start || 0)
    .map((mention) => [
      markView(mention, mention.words || mention.cluster?.label || mention.type || mention.id),
      " … ",
    ]);

function markView(mention, words) {
  const attributes = {
    class: mention.cluster?.hue ?? "loose",
    title: mention.type,
    "data-mention": mention.id,
  };
  return el("mark", { ...attributes, "data-key": mentionKey(mention) }, words);
}

export const excerptView = ({ before, words, after }) =>
  el("span", { class: "excerpt" }, before, el("b", {}, words), after);

/** The cells of a table's row, for a <dl>. Without a text, they are all the context there is. */
export const cellViews = (row) =>
  Object.entries(row ?? {}).map(([title, cell]) => [el("dt", {}, title), el("dd", {}, String(cell))]);
