// Typed clusters: a row of names and a type for each, with an empty row always waiting at the end.

import { el } from "./dom.js";

const TYPES = { "": "Any type", LOC: "LOC: an area", FAC: "FAC: a facility", LINE: "LINE: a road or river" };

export const splitNames = (typed) =>
  typed
    .split(/[;；]/)
    .map((name) => name.trim())
    .filter(Boolean);

export class NameRows {
  #list;

  constructor(list) {
    this.#list = list;
    this.#add();
    list.addEventListener("input", () => this.#keepOneEmpty());
    list.addEventListener("paste", (event) => this.#pasteLines(event));
  }

  clusters() {
    return [...this.#list.children]
      .map(({ firstChild, lastChild }) => ({
        names: splitNames(firstChild.value),
        type: lastChild.value || null,
      }))
      .filter(({ names }) => names.length)
      .map((cluster, index) => ({ id: `c${index + 1}`, ...cluster }));
  }

  #add(value = "") {
    const row = el(
      "li",
      { class: "row" },
      el("input", {
        class: "grow",
        value,
        "aria-label": "Names of one place",
        placeholder: "Name; another name",
      }),
      el(
        "select",
        { "aria-label": "Type" },
        Object.entries(TYPES).map(([type, label]) => el("option", { value: type }, label)),
      ),
    );
    this.#list.append(row);
    return row;
  }

  #keepOneEmpty() {
    if (this.#list.lastChild.firstChild.value) this.#add();
  }

  /** A pasted column becomes a row for each line. */
  #pasteLines(event) {
    const lines = event.clipboardData
      .getData("text")
      .split(/\r?\n/)
      .filter((line) => line.trim());
    if (lines.length < 2) return;
    event.preventDefault();
    event.target.closest("li").before(...lines.map((line) => this.#add(line)));
  }
}
