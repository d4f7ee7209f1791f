// Marking words that the linker missed: select them in the text, and say what they are.

import { byId, onSubmit } from "../dom.js";
import { selectedSpan } from "../offsets.js";

export class MentionMarker {
  #doc;
  #cluster;
  #span = null; // the text that is selected

  constructor(onEdit) {
    onSubmit(byId("add-mention"), (fields) => {
      const cluster = fields.has("join") ? this.#cluster?.id : null;
      onEdit({ do: "add_mention", ...this.#span, type: fields.get("type"), cluster });
      getSelection().removeAllRanges();
      this.#offer(null);
    });
    // The offer outlives the selection, which a browser drops when the type is being chosen.
    document.addEventListener("selectionchange", () => this.#offer(selectedSpan(byId("text")) ?? this.#span));
    byId("text").addEventListener("pointerdown", () => this.#offer(null));
    byId("cancel-mention").onclick = () => this.#offer(null);
  }

  /** `doc` is null where mentions cannot be edited, and `cluster` is the one that a new mention may join. */
  show(doc, cluster) {
    if (doc?.text !== this.#doc?.text) this.#offer(null);
    this.#doc = doc;
    this.#cluster = cluster;
    byId("add-mention").join.parentNode.hidden = !cluster;
  }

  #offer(span) {
    this.#span = this.#doc?.text ? span : null;
    byId("add-mention").hidden = !this.#span;
    if (this.#span) byId("selected-words").textContent = this.#doc.slice(span.start, span.end);
  }
}
