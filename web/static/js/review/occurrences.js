// Asking which other occurrences of a name should get the same decision.

import { byId, el, fill } from "../dom.js";
import { excerptView } from "../text.js";

/** Resolves to the chosen occurrences, which is none if the dialog is cancelled. */
export function chooseOccurrences(title, occurrences) {
  const dialog = byId("occurrences");
  const boxes = occurrences.map(() => el("input", { type: "checkbox" }));
  const all = byId("all-occurrences");
  all.checked = false;
  all.onchange = () => boxes.forEach((box) => (box.checked = all.checked));
  byId("occurrences-title").textContent = title;
  fill(
    dialog.querySelector("ul"),
    occurrences.map(({ excerpt, document_name: name, place }, index) =>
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
