// A table of scores, as `geolinker agree` prints it.

import { el } from "../dom.js";

export function tableView([title, headers, rows, notes]) {
  const rowView = (cells) =>
    el(
      "tr",
      { class: cells[0] === "grouped" && "grouped" },
      cells.map((text) => el("td", {}, text)),
    );
  return [
    el("h2", {}, title),
    el(
      "div",
      { class: "table-frame", tabindex: 0, role: "group", "aria-label": title },
      el(
        "table",
        {},
        el(
          "thead",
          {},
          el(
            "tr",
            {},
            headers.map((header) => el(header ? "th" : "td", {}, header)),
          ),
        ),
        el("tbody", {}, rows.map(rowView)),
      ),
    ),
    notes.map((note) => el("p", { class: "muted small" }, note)),
  ];
}
