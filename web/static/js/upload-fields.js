// The fields of `import.html`: the files, how to read them, and a preview of the result.

import { byId, el, fill, signInIfEnded } from "./dom.js";
import { jsonWithProgress } from "./progress.js";

const COLUMN_FIELDS = ["column", "within_column", "type_column", "group_by"];
const LINE_CHARACTERS = 50;

const option = (value, label) => el("option", { value }, label);

/** Offer other options, keeping the choice if it is still among them. */
function offer(select, options) {
  const chosen = select.value;
  fill(select, options).value = chosen;
  if (select.selectedIndex < 0) select.selectedIndex = 0;
}

export class UploadFields {
  #fields = byId("upload").elements;
  #asked = 0;
  /** Settles with the latest preview, or with null if there is none. */
  previewed = Promise.resolve(null);

  constructor() {
    byId("upload").addEventListener("change", ({ target }) => {
      if (target.name === "files") this.#startAnew();
      else if (target.name !== "links") this.previewed = this.#preview();
    });
    this.#startAnew(); // a browser may have kept the files over a reload
  }

  get files() {
    return [...this.#fields.files.files];
  }

  set files(list) {
    this.#fields.files.files = list;
    this.#startAnew();
  }

  /** The fields that are set, but for the files. */
  get choice() {
    const isSet = (field) => field.matches("select") && field.value;
    return Object.fromEntries([...this.#fields].filter(isSet).map(({ name, value }) => [name, value]));
  }

  /** The files and the choice, with any `others`, as the body of a request. */
  body(others = {}) {
    return multipart(this.files, { ...others, ...this.choice });
  }

  #startAnew() {
    for (const name of [...COLUMN_FIELDS, "sheet", "header_row", "encoding"]) this.#fields[name].value = "";
    this.#show(null);
    this.previewed = this.#preview();
  }

  async #preview() {
    const asked = ++this.#asked;
    byId("reading").hidden = !this.files.length;
    if (!this.files.length) return null;
    try {
      const answer = await jsonWithProgress("/api/preview", { method: "POST", body: this.body() });
      if (asked === this.#asked) this.#show(answer.preview, answer.notices);
      return answer.preview;
    } catch (error) {
      // The fields stay as they are, so that another choice can mend it.
      if (asked === this.#asked && !signInIfEnded(error))
        fill(byId("preview"), el("p", { class: "notice bad", role: "alert" }, error.message));
      return null;
    }
  }

  #show(preview, notices = []) {
    const isTable = Boolean(preview?.is_table);
    byId("columns").hidden = byId("columns").disabled = byId("header-field").hidden = !isTable;
    byId("links-field").hidden = isTable;
    byId("sheet-field").hidden = !(preview?.sheets.length > 1);
    if (isTable) this.#offerTable(preview);
    fill(
      byId("preview"),
      notices.map((notice) => el("p", { class: "notice warn small" }, notice)),
      isTable && tableView(preview),
      preview?.text && el("p", { class: "opening small", dir: "auto" }, preview.text),
    );
  }

  #offerTable({ sheets, top, header, place_column: obvious }) {
    const { sheet, header_row: headerRow, column } = this.#fields;
    offer(sheet, [option("", "All that have the columns"), sheets.map((name) => option(name, name))]);
    const lineOption = ({ number, cells }) =>
      option(number, `Line ${number}: ${cells.filter(Boolean).join(", ").slice(0, LINE_CHARACTERS)}`);
    offer(headerRow, [option("", "Find it"), option("0", "None"), top.map(lineOption)]);
    // A column with no title of its own goes by its number.
    const isTitled = (title) => title.trim() && header.indexOf(title) === header.lastIndexOf(title);
    for (const select of COLUMN_FIELDS.map((name) => this.#fields[name])) {
      offer(select, [
        option("", select.required ? "Choose…" : "None"),
        header.map((title, index) =>
          isTitled(title) ? option(title, title) : option(index + 1, `Column ${index + 1}`),
        ),
      ]);
    }
    column.value ||= obvious ?? "";
  }
}

export function multipart(files, fields) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.set(name, value);
  for (const file of files) body.append("files", file);
  return body;
}

function tableView({ header, rows }) {
  const cells = (tag, texts) => texts.map((text) => el(text ? tag : "td", {}, text));
  const rowView = (row) => el("tr", {}, el("td", { class: "muted" }, row.number), cells("td", row.cells));
  return el(
    "div",
    { class: "table-frame", tabindex: 0, role: "group", "aria-label": "The first rows" },
    el(
      "table",
      {},
      el("thead", {}, el("tr", {}, cells("th", ["Line", ...header]))),
      el("tbody", {}, rows.map(rowView)),
    ),
  );
}
