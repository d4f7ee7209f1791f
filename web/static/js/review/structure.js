// Editing mentions and clusters. Each control turns into one action for `onEdit`.

import { mergedRows } from "../clusters.js";
import { byId, el, fill, onSubmit } from "../dom.js";

export class StructureEditor {
  #onEdit;
  #types = [...byId("add-mention").type.options].map(({ value }) => value);
  #cluster;
  #drawn;

  constructor(onEdit) {
    this.#onEdit = onEdit;
    onSubmit(byId("merge"), (fields) =>
      onEdit({ do: "merge", cluster: this.#cluster.id, other: fields.get("other") }),
    );
    byId("split").onclick = () => {
      const mentions = [...byId("mentions").querySelectorAll("[name=split]:checked")].map(
        ({ value }) => value,
      );
      onEdit({ do: "split", cluster: this.#cluster.id, mentions });
    };
  }

  /** `mentions` are those of `cluster`, or one that is in no cluster. `doc` is null in a frozen project. */
  show(doc, cluster, mentions) {
    this.#cluster = cluster;
    byId("structure").hidden = !doc || !(cluster || mentions.length);
    if (!cluster && mentions.length) byId("structure").open = true;
    if (!doc || !byId("structure").open) return;
    const others = doc.clusters
      .filter((other) => other !== cluster)
      .map(({ id, letter, label }) => [id, `${letter} · ${label}`]);
    const rows = mergedRows(cluster);
    const state = JSON.stringify([others, rows, mentions.map(({ cluster: _, ...mention }) => mention)]);
    if (state === this.#drawn) return;
    this.#drawn = state;
    fill(
      byId("mentions"),
      mentions.map((mention) => this.#row(mention, mentions.length > 1)),
      rows.map(mergedRowView),
    );
    byId("split").hidden = mentions.length < 2 && !rows.length;
    byId("merge").hidden = !cluster || !others.length;
    fill(
      byId("merge").other,
      el("option", { value: "" }, "Another cluster…"),
      others.map(([value, label]) => el("option", { value }, label)),
    );
  }

  /** Draw from the stored state at the next `show`, as is needed after a refused edit. */
  forget() {
    this.#drawn = null;
  }

  #row(mention, canSplit) {
    const choice = (label, none, values, chosen) =>
      el(
        "select",
        { "aria-label": `${label} of ${mention.words}`, onchange: change },
        el("option", { value: "" }, none),
        values.map((value) => el("option", { selected: value === chosen }, value)),
      );
    const change = () =>
      this.#onEdit({
        do: "change_mention",
        mention: mention.id,
        type: type.value || null,
        specificity: specificity.value || null,
        attributive: attributive.checked,
      });
    const type = choice("Type", "No type", this.#types, mention.type);
    const specificity = choice(
      "Specificity",
      "Specific",
      ["GENERIC", "SPEC_AMB", "HIE_AMB"],
      mention.specificity,
    );
    const attributive = el("input", { type: "checkbox", checked: mention.attributive, onchange: change });
    const remove = () => this.#onEdit({ do: "delete_mention", mention: mention.id });
    const words = el("strong", {}, mention.words || mention.id);
    return el(
      "li",
      {},
      el(
        "div",
        { class: "row" },
        canSplit
          ? el(
              "label",
              { class: "check grow" },
              el("input", { type: "checkbox", name: "split", value: mention.id }),
              words,
            )
          : el("span", { class: "grow" }, words),
        el("button", { class: "compact quiet danger", onclick: remove }, "Delete"),
      ),
      el(
        "div",
        { class: "row" },
        type,
        specificity,
        el("label", { class: "check" }, attributive, "COREF_ATTR"),
      ),
    );
  }
}

function mergedRowView({ id, names }) {
  const box = el("input", { type: "checkbox", name: "split", value: id });
  return el("li", {}, el("label", { class: "check" }, box, el("strong", {}, names?.[0]), id));
}
