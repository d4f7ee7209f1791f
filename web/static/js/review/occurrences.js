// Asking which other occurrences of a name should get the same decision.

import { byId, el, fill } from "../dom.js";
import { excerptView } from "../text.js";

/** Resolves to the chosen occurrences, which is none if the dialog is cancelled. `row` is the decided one's. */
export function chooseOccurrences({ text: title, row: decidedRow }, occurrences) {
  const dialog = byId("occurrences");
  const boxes = occurrences.map(() => el("input", { type: "checkbox" }));
  const all = byId("all-occurrences");
  all.checked = false;
  all.onchange = () => boxes.forEach((box) => (box.checked = all.checked));
  byId("occurrences-title").textContent = title;
  fill(
    dialog.querySelector("ul"),
    occurrences.map(({ excerpt, document_name: name, place, row }, index) =>
      el(
        "li",
        {},
        el(
          "label",
          { class: "check" },
          boxes[index],
          el(
            "span",
            {},
            excerptView(excerpt),
            row && el("span", { class: "row-cells" }, cellsView(row, decidedRow)),
            el(
              "small",
              {},
              name,
              place && ` · suggested: ${[place.name, ...(place.divisions ?? [])].join(", ")}`,
            ),
          ),
        ),
      ),
    ),
  );
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () =>
      resolve(occurrences.filter((_, index) => dialog.returnValue === "apply" && boxes[index].checked));
  });
}

/** The cells that differ from the decided row's come first, and stand out. */
function cellsView(row, decidedRow) {
  const differs = ([title, cell]) => cell !== decidedRow?.[title];
  return Object.entries(row)
    .filter((entry) => entry[1] !== "" || differs(entry))
    .sort((a, b) => differs(b) - differs(a))
    .map((entry) =>
      el(differs(entry) ? "b" : "span", {}, `${entry[0]}: ${entry[1] === "" ? "(empty)" : entry[1]}`),
    );
}
