// Typed clusters: a row for each place, with an empty one always waiting at the end.

import { splitNames } from "../clusters.js";
import { el } from "../dom.js";

const TYPES = { "": "Any type", LOC: "LOC: an area", FAC: "FAC: a facility", LINE: "LINE: a road or river" };
const COLUMNS = 3; // names, area and type

const cellsOf = (row) => [...row.children].map(({ value }) => value.trim());

export class NameRows {
  #list;
  #onChange;

  /** `onTable(text)` gets a paste that has more in it than the rows can take. */
  constructor(list, { onChange, onTable }) {
    this.#list = list;
    this.#onChange = onChange;
    this.rows = [];
    list.addEventListener("input", ({ target }) => (fitHeight(target), this.#keepOneEmpty()));
    list.addEventListener("keydown", (event) => this.#onKey(event));
    list.addEventListener("paste", (event) => this.#paste(event, onTable));
    new ResizeObserver(() => requestAnimationFrame(() => this.#fitHeights())).observe(list);
  }

  /** The cells of each row that is not empty. */
  get rows() {
    return [...this.#list.children].map(cellsOf).filter((cells) => cells.some(Boolean));
  }

  set rows(rows) {
    this.#list.replaceChildren(...[...rows, []].map(rowView));
  }

  clusters() {
    return this.rows
      .filter(([names]) => splitNames(names).length)
      .map(([names, area, type], index) => ({
        id: `c${index + 1}`,
        names: splitNames(names),
        ...(area && { within: [area], extra: { row: { area } } }),
        ...(type && (type in TYPES ? { type } : { kind: type })),
      }));
  }

  #keepOneEmpty() {
    if (cellsOf(this.#list.lastChild).some(Boolean)) this.#list.append(rowView([]));
  }

  /** Enter starts a new row. Ctrl+Enter is left to link them. */
  #onKey(event) {
    if (event.key !== "Enter" || event.ctrlKey || event.metaKey || event.isComposing) return;
    if (event.target.matches("select")) return;
    event.preventDefault();
    const row = event.target.closest("li");
    if (!cellsOf(row).some(Boolean)) return;
    if (!row.nextSibling || cellsOf(row.nextSibling).some(Boolean)) row.after(rowView([]));
    row.nextSibling.firstChild.focus();
  }

  /** Lines go into rows and tabs into columns, from the field in hand on, as in a spreadsheet. */
  #paste(event, onTable) {
    const text = event.clipboardData.getData("text").replace(/[\r\n]+$/, "");
    if (!/[\t\n]/.test(text)) return;
    event.preventDefault();
    const lines = text.split(/\r?\n/).map((line) => line.split("\t").map((cell) => cell.trim()));
    let row = event.target.closest("li");
    const first = [...row.children].indexOf(event.target);
    const startsWithCodes =
      !first && lines.slice(1).length && lines.slice(1).every(([cell]) => !/\p{L}/u.test(cell));
    if (startsWithCodes || lines.some((cells) => first + cells.length > COLUMNS)) return onTable(text);
    if (!first) {
      row.before(...lines.filter((cells) => cells.some(Boolean)).map(rowView));
    } else {
      for (const cells of lines) {
        const filled = rowView(
          Object.assign(cellsOf(row), Object.fromEntries(cells.map((cell, at) => [first + at, cell]))),
        );
        row.replaceWith(filled);
        row = filled.nextSibling ?? this.#list.appendChild(rowView([]));
      }
    }
    this.#keepOneEmpty();
    this.#onChange();
  }

  /** All are measured before any is changed, since a long list is slow to lay out. */
  #fitHeights() {
    const cut = [...this.#list.querySelectorAll("textarea")].filter(
      (each) => each.scrollHeight > each.clientHeight,
    );
    const heights = cut.map(neededHeight);
    cut.forEach((field, index) => (field.style.height = heights[index]));
  }
}

const neededHeight = (field) => `${field.scrollHeight + field.offsetHeight - field.clientHeight}px`;

/** The field grows with its names, so that all of them can be read. */
function fitHeight(field) {
  if (!field.matches("textarea")) return;
  field.style.height = "";
  field.style.height = neededHeight(field);
}

function rowView([names = "", area = "", type = ""]) {
  const chosen = type.toUpperCase() in TYPES ? type.toUpperCase() : type;
  const types = { ...TYPES, ...(chosen in TYPES ? {} : { [chosen]: chosen }) };
  return el(
    "li",
    {},
    el("textarea", { rows: 1, "aria-label": "Names of one place", placeholder: "Name; another name" }, names),
    el("input", { value: area, "aria-label": "Country or region", placeholder: "Country or region" }),
    el(
      "select",
      { "aria-label": "Type" },
      Object.entries(types).map(([value, label]) =>
        el("option", { value, selected: value === chosen }, label),
      ),
    ),
  );
}
