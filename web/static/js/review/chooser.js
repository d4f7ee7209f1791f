// Choosing a cluster's link: from its suggestions, a search, a point on the map or a pasted URL.

import { candidateCards, confidenceView, kindAndDivisions, linkFacts, tagBadge } from "../cards.js";
import { candidatesOf } from "../clusters.js";
import { byId, el, fill, onSubmit, reporting } from "../dom.js";
import { get } from "../http.js";

const LISTED = 9; // one for each digit
const LOOKS_LIKE_URL = /^(https?:\/\/|www\.|(node|way|relation)\/\d+$)/i;
const HINTS = {
  PART_OF: "PART_OF: choose the entry that contains the place.",
  other: "OTHER_URLS: choose another possible place.",
  point: "Click the map, or press Enter for its centre.",
};

export class Chooser {
  #map;
  #onAnswer;
  #within;
  #cluster = null;
  #found = null; // {title, candidates} of a search, in place of the suggestions
  #others = null; // OTHER_URLS as the person has set them, before deciding
  #mode = null; // a key of HINTS
  #drawn;

  constructor(map, within, onAnswer) {
    this.#map = map;
    this.#within = within;
    this.#onAnswer = onAnswer;
    onSubmit(byId("search"), (fields) => this.#search(fields.get("q").trim() || this.#cluster.label));
    byId("accept").onclick = () => this.accept();
    byId("not-found").onclick = () => this.notFound();
    byId("around").onclick = () => this.toggleMode("point");
    byId("back").onclick = () => this.cancel();
  }

  /** `isNew` is false where the same cluster only has fresh suggestions. */
  show(cluster, isNew) {
    if (isNew) {
      this.#found = this.#others = this.#drawn = null;
      this.#setMode(null);
      byId("search").reset();
    }
    this.#cluster = cluster;
    this.#draw();
  }

  accept() {
    const link = this.#cluster?.link;
    if (this.#mode === "point") return this.#around(this.#map.centre);
    if (!link || link.review || this.#found) return;
    if (link.tag === "NOT_FOUND") return this.#mode ? undefined : this.notFound();
    this.#answer(this.#mode === "PART_OF" ? "PART_OF" : link.tag, link.best_url, link.place);
  }

  notFound() {
    if (this.#cluster) this.#onAnswer({ tag: "NOT_FOUND" });
  }

  pick(index, mode = this.#mode) {
    const candidate = this.#candidates()[index];
    if (!candidate) return;
    if (mode === "other") return this.#toggleOther(candidate.url);
    this.#answer(mode === "PART_OF" ? mode : (candidate.tag ?? "MATCH"), candidate.url, candidate.place);
  }

  toggleMode(mode) {
    if (this.#cluster) this.#setMode(this.#mode === mode ? null : mode);
  }

  cancel() {
    if (!this.#mode) this.#found = null;
    this.#setMode(null);
    this.#draw();
  }

  #answer(tag, url, place) {
    const { link } = this.#cluster;
    // The linker's OTHER_URLS were alternatives to its own answer, so they go only with that answer.
    const others = this.#others ?? (link?.review || url === link?.best_url ? this.#otherUrls() : []);
    this.#onAnswer({ tag, url, other_urls: others.filter((other) => other !== url) }, place);
  }

  #toggleOther(url) {
    const now = this.#otherUrls();
    const others = now.includes(url) ? now.filter((other) => other !== url) : [...now, url];
    this.#setMode(null);
    if (others.length > 2) throw new Error("There can be two OTHER_URLS at most. Take one off first.");
    this.#others = others;
    const { link } = this.#cluster;
    if (!link?.review || !link.best_url) return this.#draw();
    this.#onAnswer({ tag: link.tag, url: link.best_url, other_urls: others }, link.place, { stay: true });
  }

  #otherUrls() {
    return this.#others ?? this.#cluster.link?.other_urls ?? [];
  }

  #candidates() {
    if (!this.#cluster) return [];
    const link = { ...this.#cluster.link, other_urls: this.#otherUrls() };
    return this.#found?.candidates ?? candidatesOf(link);
  }

  #setMode(mode) {
    this.#mode = mode;
    byId("hint").textContent = HINTS[mode] ?? "";
    byId("around").ariaPressed = mode === "point";
    this.#map.awaitPoint(mode === "point" ? reporting((point) => this.#around(point)) : null);
  }

  async #search(words) {
    if (LOOKS_LIKE_URL.test(words)) return this.#list("The address", async () => [{ url: fullUrl(words) }]);
    const { lat, lon } = this.#map.centre;
    const query = {
      q: words,
      near: `${lat.toFixed(4)},${lon.toFixed(4)}`,
      within: this.#within,
      limit: LISTED,
    };
    await this.#list(`Results for ${words}`, async () => (await get("/api/search", query)).candidates);
  }

  async #around(point) {
    this.#setMode(null);
    const find = async () => (await get("/api/around", { ...point, km: 50, limit: 20 })).candidates;
    await this.#list("Around that point", find, true);
  }

  async #list(title, find, stay = false) {
    const { key } = this.#cluster;
    const candidates = await find();
    if (key !== this.#cluster?.key) return;
    // A search knows nothing of the text, so its scores and tags are no suggestion and are left out.
    const bare = ({ url, lat, lon, place, reason, score }) => ({
      url,
      lat,
      lon,
      place,
      reason: score == null && reason,
    });
    this.#found = { title, candidates: candidates.map(bare), stay };
    this.#draw();
    byId("inspector").focus({ preventScroll: true });
  }

  #draw() {
    const link = this.#cluster?.link;
    const candidates = this.#candidates();
    const onLocate = (index) => this.#map.locate(index);
    this.#map.showCandidates(candidates, { best: link?.best_url, onPick: onLocate, stay: this.#found?.stay });
    const state = JSON.stringify([link, candidates, this.#others, this.#found?.title]);
    if (!this.#cluster || state === this.#drawn) return;
    this.#drawn = state;
    fill(byId("verdict"), verdictView(link, this.#otherUrls()));
    byId("accept").hidden = !link || Boolean(link.review || this.#found);
    byId("reopen").hidden = byId("spread-this").hidden = !link?.review;
    byId("back").hidden = !this.#found;
    byId("candidates-title").textContent = this.#found?.title ?? "Candidates";
    const extras = (candidate, index) => this.#buttons(candidate, index);
    fill(
      byId("candidates"),
      candidates.length
        ? candidateCards(candidates, { best: link?.best_url, onLocate, extras })
        : el("p", { class: "muted small" }, "None. Search by name, look around a point, or paste a URL."),
    );
  }

  #buttons({ url, tag }, index) {
    const button = (label, mode, attributes) =>
      el(
        "button",
        { class: "compact", onclick: reporting(() => this.pick(index, mode)), ...attributes },
        label,
      );
    return el(
      "div",
      { class: "row" },
      button(["Choose", index < LISTED && el("kbd", {}, index + 1)], undefined),
      tag !== "PART_OF" && button("Part of it", "PART_OF"),
      url !== this.#cluster.link?.best_url &&
        button("Also possible", "other", { "aria-pressed": String(this.#otherUrls().includes(url)) }),
    );
  }
}

const fullUrl = (typed) =>
  /^http/i.test(typed) ? typed : `https://${/^www/i.test(typed) ? "" : "www.openstreetmap.org/"}${typed}`;

function verdictView(link, others) {
  if (!link) return el("p", { class: "muted small" }, "Undecided, with no suggestion.");
  const when =
    link.review?.when &&
    new Date(link.review.when).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return [
    el(
      "p",
      { class: "row" },
      el(
        "span",
        { class: "eyebrow grow" },
        link.review ? `Decided by ${link.review.who ?? "a person"} · ${when ?? ""}` : "Suggestion",
      ),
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
    linkFacts({ ...link, other_urls: others }),
  ];
}
