// A cluster's link as it stands: a suggestion, or who decided it.

import { confidenceView, kindAndDivisions, linkFacts, tagBadge } from "../cards.js";
import { el } from "../dom.js";

const IMPORTED = "(imported)";

export function verdictView(link, otherUrls) {
  if (!link) return el("p", { class: "muted small" }, "Undecided, with no suggestion.");
  return [
    el(
      "p",
      { class: "row" },
      el("span", { class: "eyebrow grow" }, link.review ? decidedBy(link.review) : "Suggestion"),
      tagBadge(link.tag),
      confidenceView(link.confidence),
    ),
    link.place &&
      el(
        "p",
        {},
        el("strong", {}, link.place.name),
        " ",
        el("span", { class: "muted small" }, kindAndDivisions(link.place)),
      ),
    linkFacts({ ...link, other_urls: otherUrls }),
  ];
}

function decidedBy({ who, when }) {
  const time = when && new Date(when).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return [who === IMPORTED ? "From the file" : `Decided by ${who ?? "a person"}`, time]
    .filter(Boolean)
    .join(" · ");
}
