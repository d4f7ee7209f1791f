// The agreement page: the scores, and the disagreements to settle.

import { byId, el, fill, onKeys, onSubmit, reporting, toast } from "../dom.js";
import { markSelected, reveal } from "../highlight.js";
import { get, post } from "../http.js";
import { PlaceMap } from "../map/map.js";
import { cellViews, excerptView } from "../text.js";
import { answersIn, answerView, sideViews } from "./sides.js";
import { tableView } from "./tables.js";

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
  fill(
    byId("link-tables"),
    report.link_tables.length
      ? report.link_tables.map(tableView)
      : el("p", { class: "muted" }, "No cluster has been decided by two annotators yet."),
  );
  fill(byId("other-tables"), report.other_tables.map(tableView)).parentNode.hidden =
    !report.other_tables.length;
  select(cases.findIndex(({ ruling }) => !ruling));
  byId("cases").closest(".scroll").scrollTop = 0;
}

function select(index) {
  selected = index;
  const open = cases.filter(({ ruling }) => !ruling).length;
  byId("open-count").textContent = cases.length ? `${open} of ${cases.length} to settle` : "None";
  fill(byId("cases"), cases.map(caseView));
  const stops = cases.map((dispute, id) => ({
    id,
    key: `case:${id}`,
    letter: dispute.ruling ? "✓" : "?",
    hue: dispute.ruling ? "hue-0" : "hue-1",
    label: dispute.excerpt.words,
    link: answersIn(dispute)[0],
  }));
  map.showJourney(stops, select);
  map.showCandidates(index < 0 ? [] : answersIn(cases[index]), { onPick: (pin) => map.locate(pin) });
  markSelected(`case:${index}`);
  if (index < 0) map.fitJourney();
  else reveal(byId("cases").closest(".scroll"), byId("cases").children[index]);
}

function caseView(dispute, index) {
  const { ruling, excerpt } = dispute;
  const isOpen = index === selected;
  const title = isOpen
    ? el("strong", {}, `${dispute.document_name}: ${excerpt.words}`)
    : excerptView(excerpt);
  const status = ruling ? `gold: ${ruling.follows ?? `${ruling.who}'s own`}` : dispute.state;
  const summary = el(
    "button",
    { class: "summary", "aria-expanded": String(isOpen), onclick: () => select(index) },
    el("span", { class: "grow" }, title),
    el("span", { class: `badge ${ruling ? "good" : "warn"}` }, status),
  );
  return el("li", { class: "case", "data-key": `case:${index}` }, summary, isOpen && openedView(dispute));
}

function openedView(dispute) {
  const { context, ruling } = dispute;
  const row = Object.values(dispute.sides)[0].clusters[0]?.extra?.row;
  const onTake = reporting((annotator) => rule({ annotator }));
  return el(
    "div",
    { class: "stack opened" },
    (context.before || context.after) && el("p", { class: "small" }, excerptView(context)),
    row && el("dl", { class: "facts" }, cellViews(row)),
    el("div", { class: "columns" }, sideViews(dispute, onTake)),
    ruling && !ruling.follows && el("div", { class: "side best" }, answerView(ruling.side.clusters[0].link)),
    ownAnswerForm(dispute),
  );
}

function ownAnswerForm(dispute) {
  const annotator = Object.keys(dispute.sides).find((name) => dispute.sides[name].clusters.length === 1);
  const form = el(
    "form",
    { class: "row" },
    annotator && [
      el(
        "select",
        { name: "tag", "aria-label": "Tag" },
        ["MATCH", "PART_OF", "NOT_FOUND"].map((tag) => el("option", {}, tag)),
      ),
      el("input", { name: "url", class: "grow", "aria-label": "URL", placeholder: "Neither: paste a URL" }),
      el("button", {}, "Set gold"),
    ],
    dispute.ruling &&
      el("button", { type: "button", class: "quiet", onclick: reporting(() => rule({})) }, "Withdraw"),
  );
  onSubmit(form, (fields) =>
    rule({ annotator, answer: { tag: fields.get("tag"), url: fields.get("url") || null } }),
  );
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
