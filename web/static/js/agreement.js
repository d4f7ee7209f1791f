// The agreement page: the scores, and the disagreements to settle.

import { kindAndDivisions, linkFacts, tagBadge } from "./cards.js";
import { asCandidate } from "./clusters.js";
import { byId, el, fill, onKeys, onSubmit, reporting, toast } from "./dom.js";
import { markSelected, reveal } from "./highlight.js";
import { get, post } from "./http.js";
import { PlaceMap } from "./map/map.js";
import { excerptView } from "./text.js";

const api = `/api/projects/${byId("agreement").dataset.project}`;
const map = new PlaceMap(byId("map"));
let cases = [];
let selected = -1;
let isRuling = false;

async function load() {
  const report = await get(`${api}/agreement`);
  cases = report.cases;
  const { agreed = 0, pending = 0 } = report.counts;
  byId("counts").textContent = `${agreed} agreed · ${pending} waiting for an annotator`;
  fill(byId("link-tables"), report.link_tables.length
    ? report.link_tables.map(tableView)
    : el("p", { class: "muted" }, "No cluster has been decided by two annotators yet."));
  fill(byId("other-tables"), report.other_tables.map(tableView)).parentNode.hidden = !report.other_tables.length;
  select(cases.findIndex(({ ruling }) => !ruling));
  byId("cases").closest(".scroll").scrollTop = 0;
}

function tableView([title, headers, rows, notes]) {
  const rowView = (cells) => el("tr", { class: cells[0] === "grouped" && "grouped" }, cells.map((text) => el("td", {}, text)));
  return [
    el("h2", {}, title),
    el("div", { class: "table-frame", tabindex: 0, role: "group", "aria-label": title },
      el("table", {},
        el("thead", {}, el("tr", {}, headers.map((header) => el(header ? "th" : "td", {}, header)))),
        el("tbody", {}, rows.map(rowView)))),
    notes.map((note) => el("p", { class: "muted small" }, note)),
  ];
}

/** The links that have a place, each numbered like its annotator. */
const answersIn = ({ sides }) =>
  Object.values(sides).flatMap(({ clusters }, position) =>
    clusters.filter(({ link }) => link?.best_url).map(({ link }) => ({ ...asCandidate(link), link, number: position + 1 })));

function select(index) {
  selected = index;
  const open = cases.filter(({ ruling }) => !ruling).length;
  byId("open-count").textContent = cases.length ? `${open} of ${cases.length} to settle` : "None";
  fill(byId("cases"), cases.map(caseView));
  const stops = cases.map((each, id) => ({
    id, key: `case:${id}`, letter: each.ruling ? "✓" : "?", hue: each.ruling ? "hue-0" : "hue-1",
    label: each.excerpt.words, link: answersIn(each)[0],
  }));
  map.showJourney(stops, select);
  map.showCandidates(index < 0 ? [] : answersIn(cases[index]), { onPick: (pin) => map.locate(pin) });
  markSelected(`case:${index}`);
  if (index < 0) map.fitJourney();
  else reveal(byId("cases").closest(".scroll"), byId("cases").children[index]);
}

function caseView(each, index) {
  const status = each.ruling ? `gold: ${each.ruling.follows ?? `${each.ruling.who}'s own`}` : each.state;
  return el(
    "li",
    { class: "case", "data-key": `case:${index}` },
    el("button", { class: "summary", "aria-expanded": String(index === selected), onclick: () => select(index) },
      el("span", { class: "grow" }, index === selected ? el("strong", {}, each.document_name, ": ", each.excerpt.words) : excerptView(each.excerpt)),
      el("span", { class: `badge ${each.ruling ? "good" : "warn"}` }, status)),
    index === selected && el("div", { class: "stack opened" },
      each.context.before + each.context.after && el("p", { class: "small" }, excerptView(each.context)),
      el("div", { class: "columns" }, Object.keys(each.sides).map((name, position) => sideView(each, name, position))),
      each.ruling && !each.ruling.follows && each.ruling.side.clusters.map(({ link }) => [el("p", {}, "Gold: ", tagBadge(link.tag)), linkFacts(link)]),
      ownAnswerForm(each)),
  );
}

function sideView(each, name, position) {
  const { mentions, clusters } = each.sides[name];
  const pins = answersIn(each).map(({ link }) => link);
  const describe = (mention) =>
    `${mention.text ?? mention.id} (${[mention.type, mention.specificity, mention.attributive && "COREF_ATTR"].filter(Boolean).join(", ")})`;
  const members = (ids) => each.state !== "links differ" && ids.length > 0 &&
    el("p", { class: "small" }, mentions.filter(({ id }) => ids.includes(id)).map(describe).join("; "));
  const loose = mentions.map(({ id }) => id).filter((id) => !clusters.some((cluster) => cluster.mentions?.includes(id)));
  return el(
    "div",
    { class: `side stack${each.ruling?.follows === name ? " best" : ""}` },
    el("div", { class: "row" }, el("strong", { class: "grow" }, name),
      el("button", { class: "compact", "aria-label": `Take ${name}'s answer`, onclick: reporting(() => rule({ annotator: name })) },
        "Take", el("kbd", {}, position + 1))),
    clusters.map(({ link, mentions: ids = [] }) => el("div", { "data-key": pins.includes(link) && `candidate:${pins.indexOf(link)}` },
      members(ids),
      link && el("p", { class: "row" }, pins.includes(link) && el("span", { class: "pin" }, position + 1), link.place?.name, tagBadge(link.tag)),
      link && [el("p", { class: "muted small" }, kindAndDivisions(link.place)), linkFacts(link)])),
    members(loose),
    !mentions.length && !clusters.length && el("p", { class: "muted small" }, "No mention here."),
  );
}

function ownAnswerForm(each) {
  const annotator = Object.keys(each.sides).find((name) => each.sides[name].clusters.length === 1);
  const form = el(
    "form",
    { class: "row" },
    annotator && [
      el("select", { name: "tag", "aria-label": "Tag" }, ["MATCH", "PART_OF", "NOT_FOUND"].map((tag) => el("option", {}, tag))),
      el("input", { name: "url", class: "grow", "aria-label": "URL", placeholder: "Neither: paste a URL" }),
      el("button", {}, "Set gold"),
    ],
    each.ruling && el("button", { type: "button", class: "quiet", onclick: reporting(() => rule({})) }, "Withdraw"),
  );
  onSubmit(form, (fields) => rule({ annotator, answer: { tag: fields.get("tag"), url: fields.get("url") || null } }));
  return form;
}

async function rule(choice) {
  if (isRuling) return;
  isRuling = true;
  const index = selected;
  const { document, key, version } = cases[index];
  try {
    cases[index] = await post(`${api}/rulings`, { document, key, version, ...choice });
  } catch (error) {
    if (error.status === 409) await load();
    throw error;
  } finally {
    isRuling = false;
  }
  const next = cases.findIndex(({ ruling }, position) => !ruling && position >= index);
  select(next < 0 ? index : next);
  toast(choice.annotator ? "Saved as gold." : "The ruling is withdrawn.");
}

const take = (position) => (event) => {
  const annotator = Object.keys(cases[selected]?.sides ?? {})[position];
  return annotator && !event.repeat && rule({ annotator });
};
onKeys({
  ...Object.fromEntries(Array.from({ length: 9 }, (_, position) => [position + 1, take(position)])),
  j: () => select(Math.min(selected + 1, cases.length - 1)),
  k: () => selected > 0 && select(selected - 1),
});
await reporting(load)();
