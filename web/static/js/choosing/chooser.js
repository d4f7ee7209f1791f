// Choosing a cluster's link, on the desk and in the form: from its suggestions, a search, a point on the
// map or a pasted URL. Its markup is `chooser.html`.

import { candidateCards } from "../cards.js";
import { asCandidate, candidatesOf } from "../clusters.js";
import { byId, el, fill, ignoreDoubleClicks, onSubmit, reporting } from "../dom.js";
import { showCard } from "../highlight.js";
import { get, post } from "../http.js";
import { pointOf } from "../places.js";
import { verdictView } from "./verdict.js";

const LISTED = 9; // one for each digit
const LOOKS_LIKE_URL = /^(https?:\/\/|www\.|(node|way|relation)\/\d+$)/i;
const HINTS = {
  PART_OF: "PART_OF: choose the entry that contains the place.",
  other: "OTHER_URLS: choose another possible place.",
  point: "Click the map, or press Enter for its centre.",
};

/** A key that is held down would otherwise decide clusters that nobody has seen. */
export const once = (action) => (event) => event.repeat || action();

export class Chooser {
  #map;
  #page;
  #cluster = null;
  #canDismiss = false;
  #found = null; // {title, candidates, words} of a search, in place of the suggestions
  #others = null; // OTHER_URLS as the person has set them, before deciding
  #mode = null; // a key of HINTS
  #drawn;
  #search = byId("search");

  /**
   * `page` has `decide(answer, place, {stay})`, `edit(action)`, and `limits()` for searches: its own `within`, and
   * the `frames` by which a row's region is read.
   */
  constructor(map, page) {
    this.#map = map;
    this.#page = page;
    onSubmit(this.#search, () => this.#searchTyped());
    this.#search.region.onchange = reporting(() => this.#found?.words && this.#searchFor(this.#found.words));
    byId("accept").onclick = reporting(() => this.accept());
    byId("not-found").onclick = reporting(() => this.notFound());
    byId("dismiss").onclick = reporting(() => this.dismiss());
    byId("reopen").onclick = reporting(() => page.edit({ do: "reopen", cluster: this.#cluster.id }));
    byId("around").onclick = () => this.toggleMode("point");
    byId("back").onclick = () => this.cancel();
    ignoreDoubleClicks(byId("cluster"));
  }

  /** For `onKeys`. */
  get keys() {
    const digits = Array.from({ length: LISTED }, (_, index) => [index + 1, once(() => this.pick(index))]);
    return {
      ...Object.fromEntries(digits),
      Enter: once(() => this.accept()),
      n: once(() => this.notFound()),
      x: once(() => this.dismiss()),
      p: () => this.toggleMode("PART_OF"),
      o: () => this.toggleMode("other"),
      r: () => this.toggleMode("point"),
      Escape: () => this.cancel(),
      "/": () => this.#search.q.focus(),
    };
  }

  /** `isNew` is false where the same cluster only has fresh suggestions. */
  show(cluster, isNew, { frozen = false } = {}) {
    if (isNew) {
      this.#found = this.#others = this.#drawn = null;
      this.#setMode(null);
      this.#search.reset();
    }
    this.#cluster = cluster;
    this.#canDismiss = !frozen && cluster?.members.length > 0;
    byId("dismiss").hidden = !this.#canDismiss;
    byId("region-field").hidden = !cluster?.within?.length;
    byId("region-name").textContent = cluster?.within?.join(", ") ?? "";
    this.#draw();
  }

  accept() {
    const link = this.#cluster?.link;
    if (this.#mode === "point") return this.#around(this.#map.centre);
    if (!link || link.review || this.#found) return;
    // Whoever typed a name or a URL has not seen what it finds yet.
    if (this.#search.q.value.trim()) return this.#searchTyped();
    if (link.tag === "NOT_FOUND") return this.#mode ? undefined : this.notFound();
    this.#answer(this.#mode === "PART_OF" ? "PART_OF" : link.tag, asCandidate(link));
  }

  notFound() {
    if (!this.#cluster) return;
    if (this.#others?.length && !this.#cluster.link?.review) {
      throw new Error(
        "NOT_FOUND can have no OTHER_URLS. Choose the likeliest place, or take off “Also possible”.",
      );
    }
    return this.#page.decide({ tag: "NOT_FOUND" });
  }

  dismiss() {
    if (this.#canDismiss) return this.#page.edit({ do: "dismiss", cluster: this.#cluster.id });
  }

  pick(index, mode = this.#mode) {
    const candidate = this.#candidates()[index];
    if (!candidate) return;
    if (mode === "other") return this.#toggleOther(candidate.url);
    this.#answer(mode === "PART_OF" ? mode : (candidate.tag ?? "MATCH"), candidate);
  }

  toggleMode(mode) {
    if (this.#cluster) this.#setMode(this.#mode === mode ? null : mode);
  }

  cancel() {
    if (!this.#mode) {
      this.#found = null;
      this.#search.q.value = "";
    }
    this.#setMode(null);
    this.#draw();
  }

  #answer(tag, chosen) {
    const { link } = this.#cluster;
    const { url, place } = chosen;
    // The linker's OTHER_URLS were alternatives to its own answer, so they go only with that answer.
    const others = this.#others ?? (link?.review || url === link?.best_url ? this.#otherUrls() : []);
    const answer = { tag, url, point: pointOf(chosen), other_urls: others.filter((other) => other !== url) };
    this.#page.decide(answer, place);
  }

  #toggleOther(url) {
    const now = this.#otherUrls();
    const others = now.includes(url) ? now.filter((other) => other !== url) : [...now, url];
    this.#setMode(null);
    if (others.length > 2) throw new Error("There can be two OTHER_URLS at most. Take one off first.");
    this.#others = others;
    const { link } = this.#cluster;
    if (!link?.review || !link.best_url) return this.#draw();
    this.#page.decide({ tag: link.tag, url: link.best_url, other_urls: others }, link.place, { stay: true });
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

  #searchTyped() {
    return this.#searchFor(this.#search.q.value.trim() || this.#cluster.label);
  }

  #searchFor(words) {
    if (LOOKS_LIKE_URL.test(words))
      return this.#list({ title: "The address" }, { candidates: [{ url: fullUrl(words) }] });
    const { lat, lon } = this.#map.centre;
    const region = this.#search.region.checked ? (this.#cluster.within ?? []) : [];
    const limits = { ...this.#page.limits(), region };
    const areas = [limits.within, ...region].filter(Boolean);
    const finding = post("/api/candidates", {
      name: words,
      near: `${lat.toFixed(4)},${lon.toFixed(4)}`,
      ...limits,
    });
    return this.#list(
      { title: [`Results for ${words}`, areas.join(", ")].filter(Boolean).join(" in "), words },
      finding,
    );
  }

  #around(point) {
    this.#setMode(null);
    return this.#list(
      { title: "Around that point", stay: true },
      get("/api/around", { ...point, km: 50, limit: 20 }),
    );
  }

  /** `finding` settles with {candidates}, and with a `reason` where there are none. */
  async #list(search, finding) {
    const { key } = this.#cluster;
    const { candidates, reason: whyNone } = await finding;
    if (key !== this.#cluster?.key) return;
    // A search knows nothing of the text, so its scores and tags are no suggestion and are left out.
    const bare = ({ url, lat, lon, place, reason, score }) => ({
      url,
      lat,
      lon,
      place,
      reason: score == null && reason,
    });
    this.#found = { ...search, candidates: (candidates ?? []).map(bare), whyNone };
    this.#draw();
    byId("cluster").focus({ preventScroll: true });
  }

  #draw() {
    const link = this.#cluster?.link;
    const candidates = this.#candidates();
    const best = link?.best_url ? asCandidate(link) : undefined;
    // The candidates of a word that was not found are rejected ones, and no reason to move the map.
    const stay = this.#found ? this.#found.stay : link?.tag === "NOT_FOUND";
    this.#map.showCandidates(candidates, { best, onPick: (index) => showCard(`candidate:${index}`), stay });
    const state = JSON.stringify([link, candidates, this.#others, this.#found?.title]);
    if (!this.#cluster || state === this.#drawn) return;
    this.#drawn = state;
    fill(byId("verdict"), verdictView(link, this.#otherUrls()));
    byId("accept").hidden = !link || Boolean(link.review || this.#found);
    for (const button of byId("cluster").querySelectorAll(".once-decided")) button.hidden = !link?.review;
    byId("back").hidden = !this.#found;
    byId("candidates-title").textContent = this.#found?.title ?? "Candidates";
    const onLocate = (index) => this.#map.locate(index);
    const extras = (candidate, index) => this.#buttons(candidate, index, best);
    const none = this.#found?.whyNone ? `Nothing found (${this.#found.whyNone}).` : "None.";
    fill(
      byId("candidates"),
      candidates.length
        ? candidateCards(candidates, { best, onLocate, extras })
        : el("p", { class: "muted small" }, `${none} Search by name, look around a point, or paste a URL.`),
    );
  }

  #buttons(candidate, index, best) {
    const button = (label, mode, attributes) =>
      el(
        "button",
        { class: "compact", onclick: reporting(() => this.pick(index, mode)), ...attributes },
        label,
      );
    const isOther = this.#otherUrls().includes(candidate.url);
    return el(
      "div",
      { class: "row" },
      button(["Choose", index < LISTED && el("kbd", {}, index + 1)], undefined),
      candidate.tag !== "PART_OF" && button("Part of it", "PART_OF"),
      candidate.url !== best?.url && button("Also possible", "other", { "aria-pressed": String(isOther) }),
    );
  }
}

const fullUrl = (typed) =>
  /^http/i.test(typed) ? typed : `https://${/^www/i.test(typed) ? "" : "www.openstreetmap.org/"}${typed}`;
