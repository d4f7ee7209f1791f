// How a link and its candidates are shown, wherever they appear.

import { SURE } from "./clusters.js";
import { el, fill, webLink } from "./dom.js";
import { isSamePlace, placesAt } from "./places.js";

const OSM = "https://www.openstreetmap.org/";
const TONES = { MATCH: "good", PART_OF: "warn", NOT_FOUND: "" };
const MAIN_TAGS = 3;
const MINOR_TAG = /name|^wiki|^addr:|^(boundary|type|website|ref|public_transport|start_date)$/;
const GROUP_SHOWN = 60;

export const percent = (share) => `${Math.min(99, Math.round(share * 100))}%`;
export const tagBadge = (tag) => el("span", { class: `badge ${TONES[tag]}` }, tag);
export const letterChip = (cluster) => el("span", { class: `chip ${cluster.hue}` }, cluster.letter);
export const urlLink = (url) => webLink(url, url.replace(OSM, "").replace(/^https?:\/\/(www\.)?/, ""));

export const kindAndDivisions = (place) =>
  [place?.kind?.replaceAll("_", " "), place?.divisions?.join(", ")].filter(Boolean).join(" · ");

export const confidenceView = (share) =>
  share != null && el("span", { class: `confidence${share < SURE ? " low" : ""}` }, percent(share));

export const doneMark = () => el("span", { class: "done", role: "img", "aria-label": "decided" }, "✓");

const distanceText = (metres) =>
  metres < 1000 ? `${Math.round(metres)} m` : `${+(metres / 1000).toFixed(1)} km`;

/** BEST_URL, OTHER_URLS and the reason. */
export function linkFacts(link) {
  const fact = (name, value) => value && [el("dt", {}, name), el("dd", {}, value)];
  const links = (urls) => urls?.length > 0 && urls.map((url) => [urlLink(url), " "]);
  return el(
    "dl",
    { class: "facts" },
    fact("BEST_URL", link.best_url && links([link.best_url, ...(link.joint_urls ?? [])])),
    fact("OTHER_URLS", links(link.other_urls)),
    fact("Precision", link.radius_m > 0 && `within ${distanceText(link.radius_m)} of the point`),
    fact("Reason", link.reason),
  );
}

/** Numbered cards. `extras(candidate, index)` adds a page's own buttons to each. */
export function candidateCards(candidates, { best, onLocate, extras = () => null }) {
  const cards = candidates.map((candidate, index) => {
    const title = el(
      "button",
      { class: "title", title: "Show on the map", onclick: () => onLocate(index) },
      candidate.place?.name ?? "Another page",
    );
    const where = el("p", { class: "muted" }, kindAndDivisions(candidate.place));
    const details = el("div", { class: "details" }, urlLink(candidate.url));
    const card = el(
      "li",
      { class: `candidate${isSamePlace(candidate, best) ? " best" : ""}`, "data-key": `candidate:${index}` },
      el("span", { class: "pin" }, index + 1),
      el(
        "div",
        { class: "head" },
        title,
        candidate.tag === "PART_OF" && tagBadge("PART_OF"),
        candidate.score != null && el("span", { class: "confidence" }, percent(candidate.score)),
      ),
      where,
      details,
      extras(candidate, index),
    );
    return { card, title, where, details };
  });
  placesAt(candidates).then(
    (features) =>
      features.forEach((feature, index) => complete(cards[index], candidates[index], feature?.properties)),
    () => {}, // the map asks for the same, and says if it fails
  );
  return el(
    "ol",
    { class: "candidates" },
    cards.map(({ card }) => card),
  );
}

function complete({ title, where, details }, candidate, properties) {
  if (!properties) {
    if (candidate.url.startsWith(OSM))
      details.append(el("span", { class: "badge warn" }, "not in the gazetteer"));
    return;
  }
  const english = properties.tags["name:en"];
  fill(
    title,
    properties.place.name,
    english !== properties.place.name && english && el("span", { class: "muted" }, english),
  );
  const { place, lat, lon } = properties;
  const isUnplaced = !place.divisions?.length && !place.wikidata; // as a user's own namesakes may be
  where.textContent = [
    kindAndDivisions(place),
    isUnplaced && `${lat.toFixed(4)}, ${lon.toFixed(4)}`,
    candidate.score == null && candidate.reason,
  ]
    .filter(Boolean)
    .join(" · ");
  const tags = Object.entries(properties.tags);
  const main = tags.filter(([key]) => !MINOR_TAG.test(key)).slice(0, MAIN_TAGS);
  const group = [properties.url, ...properties.same_urls];
  fill(
    details,
    el("p", { class: "tags" }, tagViews(main)),
    urlLink(candidate.url),
    tags.length > 0 &&
      folded(tags.length === 1 ? "1 tag" : `${tags.length} tags`, () =>
        el("p", { class: "tags" }, tagViews(tags)),
      ),
    group.length > 1 &&
      folded(`URL group of ${group.length}`, () =>
        el(
          "p",
          {},
          group.slice(0, GROUP_SHOWN).map((url) => [urlLink(url), " "]),
          group.length > GROUP_SHOWN && "…",
        ),
      ),
  );
}

const tagViews = (tags) => tags.map(([key, value]) => el("span", {}, `${key}=${value}`));

function folded(summary, content) {
  const node = el("details", {}, el("summary", {}, summary));
  node.addEventListener("toggle", () => node.append(content()), { once: true });
  return node;
}
