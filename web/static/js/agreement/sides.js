// What each annotator made of a disputed case.

import { kindAndDivisions, linkFacts, tagBadge } from "../cards.js";
import { asCandidate } from "../clusters.js";
import { el } from "../dom.js";

/** The links that have a place, each numbered like its annotator. */
export const answersIn = ({ sides }) =>
  Object.values(sides).flatMap(({ clusters }, position) =>
    clusters
      .filter(({ link }) => link?.best_url)
      .map(({ link }) => ({ ...asCandidate(link), link, number: position + 1 })),
  );

/** A card for each annotator. `onTake(name)` makes that side gold. */
export function sideViews(dispute, onTake) {
  const pinned = answersIn(dispute).map(({ link }) => link);
  return Object.entries(dispute.sides).map(([name, { mentions, clusters }], position) => {
    const take = { class: "compact", "aria-label": `Take ${name}'s answer`, onclick: () => onTake(name) };
    const number = position + 1;
    const listed = dispute.state === "mentions differ" ? mentions : [];
    const isIn = (cluster, mention) => cluster.mentions?.includes(mention.id);
    const isGold = dispute.ruling?.follows === name && !dispute.is_ruling_outdated;
    return el(
      "div",
      { class: `side stack${isGold ? " best" : ""}` },
      el(
        "div",
        { class: "row" },
        el("strong", { class: "grow" }, name),
        el("button", take, "Take", el("kbd", {}, number)),
      ),
      clusters.map((cluster) => [
        mentionsView(listed.filter((mention) => isIn(cluster, mention))),
        cluster.link && answerView(cluster.link, pinned.indexOf(cluster.link), number),
      ]),
      mentionsView(listed.filter((mention) => !clusters.some((cluster) => isIn(cluster, mention)))),
      !mentions.length && !clusters.length && el("p", { class: "muted small" }, "No mention here."),
    );
  });
}

/** The ruling, where it is not one of the sides as they now stand. */
export function goldView({ ruling, is_ruling_outdated: isOutdated }) {
  if (!ruling || (ruling.follows && !isOutdated)) return null;
  const title = isOutdated ? `Gold is still ${ruling.follows}'s earlier answer` : "Gold";
  const { clusters, mentions } = ruling.side;
  return el(
    "div",
    { class: "side stack best" },
    el("strong", {}, title),
    isOutdated && mentionsView(mentions),
    clusters.map(({ link }) => answerView(link)),
  );
}

/** `pin` is the link's place among the map's candidates, or -1. */
function answerView(link, pin = -1, number = null) {
  return el(
    "div",
    { "data-key": pin >= 0 && `candidate:${pin}` },
    el(
      "p",
      { class: "row" },
      pin >= 0 && el("span", { class: "pin" }, number),
      link.place?.name,
      tagBadge(link.tag),
    ),
    el("p", { class: "muted small" }, kindAndDivisions(link.place)),
    linkFacts(link),
  );
}

function mentionsView(mentions) {
  const described = mentions.map(({ id, text, type, specificity, attributive }) => {
    const marks = [type, specificity, attributive && "COREF_ATTR"].filter(Boolean);
    return `${text ?? id} (${marks.join(", ")})`;
  });
  return described.length > 0 && el("p", { class: "small" }, described.join("; "));
}
