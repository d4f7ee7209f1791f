// The agreement page: the scores, and the disagreements to settle.

import { byId, el, fill, ignoreDoubleClicks, onKeys, onSubmit, reporting, toast } from "../dom.js";
import { markSelected, reveal, showCard } from "../highlight.js";
import { post } from "../http.js";
import { PlaceMap } from "../place-map.js";
import { downloadWithProgress, jsonWithProgress } from "../progress.js";
import { cellViews, excerptView } from "../text.js";
import { answersIn, goldView, sideViews } from "./sides.js";
import { tableView } from "./tables.js";

const CASES_A_PAGE = 100;

const api = `/api/projects/${byId("agreement").dataset.project}`;
const map = new PlaceMap(byId("map"));
let cases = [];
let selected = -1;
let isRuling = false;

const isOpen = ({ ruling, is_ruling_outdated: isOutdated }) => !ruling || isOutdated;
const firstOnPage = () => Math.floor(Math.max(selected, 0) / CASES_A_PAGE) * CASES_A_PAGE;

async function load() {
  const report = await jsonWithProgress(`${api}/agreement`);
  cases = report.cases;
  const { agreed = 0, pending = 0 } = report.counts;
  byId("counts").textContent = `${agreed} agreed · ${pending} waiting for an annotator`;
  byId("lapsed").textContent = report.lapsed_rulings
    ? `Rulings that no longer apply, because an annotator has changed their words: ${report.lapsed_rulings}.`
    : "";
  fill(
    byId("link-tables"),
    report.link_tables.length
      ? report.link_tables.map(tableView)
      : el("p", { class: "muted" }, "No cluster has been decided by two annotators yet."),
  );
  fill(byId("other-tables"), report.other_tables.map(tableView)).parentNode.hidden =
    !report.other_tables.length;
  select(cases.findIndex(isOpen));
  byId("cases").closest(".scroll").scrollTop = document.scrollingElement.scrollTop = 0;
}

function select(index) {
  selected = index;
  const first = firstOnPage();
  const shown = cases.slice(first, first + CASES_A_PAGE);
  byId("open-count").textContent = cases.length
    ? `${cases.filter(isOpen).length} of ${cases.length} to settle`
    : "None";
  byId("paging").hidden = cases.length <= CASES_A_PAGE;
  byId("page").textContent = `${first + 1} to ${first + shown.length}`;
  byId("earlier").disabled = !first;
  byId("later").disabled = first + shown.length === cases.length;
  fill(
    byId("cases"),
    shown.map((dispute, position) => caseView(dispute, first + position)),
  );
  const stops = shown.map((dispute, position) => ({
    key: `case:${first + position}`,
    letter: isOpen(dispute) ? "?" : "✓",
    hue: isOpen(dispute) ? "hue-1" : "hue-0",
    label: dispute.excerpt.words,
    link: answersIn(dispute)[0]?.link,
  }));
  map.showJourney(stops, (key) => select(Number(key.split(":")[1])), { joined: false });
  map.showCandidates(index < 0 ? [] : answersIn(cases[index]), {
    onPick: (pin) => showCard(`candidate:${pin}`),
  });
  markSelected(`case:${index}`);
  if (index < 0) map.fitJourney();
  else reveal(byId("cases").closest(".scroll"), byId("cases").children[index - first]);
}

function statusOf(dispute) {
  const { ruling, state, is_ruling_outdated: isOutdated } = dispute;
  if (isOutdated) return "changed since the ruling";
  return ruling ? `gold: ${ruling.follows ?? `${ruling.who}'s own`}` : state;
}

function caseView(dispute, index) {
  const { excerpt } = dispute;
  const isInHand = index === selected;
  const title = isInHand
    ? el("strong", {}, `${dispute.document_name}: ${excerpt.words}`)
    : excerptView(excerpt);
  const summary = el(
    "button",
    { class: "summary", "aria-expanded": String(isInHand), onclick: () => select(index) },
    el("span", { class: "grow" }, title),
    el("span", { class: `badge ${isOpen(dispute) ? "warn" : "good"}` }, statusOf(dispute)),
  );
  return el("li", { class: "case", "data-key": `case:${index}` }, summary, isInHand && openedView(dispute));
}

function openedView(dispute) {
  const { context } = dispute;
  const row = Object.values(dispute.sides)[0].clusters[0]?.extra?.row;
  const onTake = reporting((annotator) => rule({ annotator }));
  return el(
    "div",
    { class: "stack opened" },
    (context.before || context.after) && el("p", { class: "small" }, excerptView(context)),
    row && el("dl", { class: "facts" }, cellViews(row)),
    el("div", { class: "columns" }, sideViews(dispute, onTake)),
    goldView(dispute),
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
  const next = cases.findIndex((dispute, position) => isOpen(dispute) && position >= index);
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
ignoreDoubleClicks(byId("cases"));
byId("earlier").onclick = () => select(firstOnPage() - CASES_A_PAGE);
byId("later").onclick = () => select(firstOnPage() + CASES_A_PAGE);
byId("gold").onclick = reporting(
  (event) => (event.preventDefault(), downloadWithProgress(byId("gold").href)),
);
await reporting(load)();
