// The form: link a text or a list of names, and explore the result.

import {
  candidateCards,
  confidenceView,
  kindAndDivisions,
  letterChip,
  linkFacts,
  tagBadge,
} from "./cards.js";
import { candidatesOf, outline } from "./clusters.js";
import { byId, el, fill, onSubmit, reporting } from "./dom.js";
import { markSelected, reveal } from "./highlight.js";
import { asJson, get, post, request, withQuery } from "./http.js";
import { PlaceMap } from "./map/map.js";
import { NameRows } from "./name-rows.js";
import { TextView } from "./text.js";

const form = byId("link-form");
const map = new PlaceMap(byId("map"));
const text = new TextView(byId("text"), (mention) => mention.cluster && select(mention.cluster.id));
const nameRows = new NameRows(byId("name-rows"));
let linked; // the server's answer
let clusters = [];
let examplesShown = 0;

function setMode(mode) {
  form.dataset.mode = mode;
  for (const button of form.querySelectorAll("button[data-mode]"))
    button.ariaPressed = button.dataset.mode === mode;
}

function typedDocument() {
  const isText = form.dataset.mode === "text";
  const doc = isText ? { text: form.text.value } : { clusters: nameRows.clusters() };
  if (!(isText ? doc.text.trim() : doc.clusters.length))
    throw new Error("Type or paste something to link first.");
  return { id: "form", ...doc };
}

function show(doc) {
  const view = outline((linked = doc));
  clusters = view.clusters;
  text.show(view);
  setEditing(!doc.text);
  const found = clusters.filter(({ link }) => link.best_url).length;
  byId("count").textContent = clusters.length ? `${found} of ${clusters.length} found` : "None mentioned";
  document.body.classList.add("has-result");
  fill(byId("clusters"), clusters.map(clusterItem)).lang = view.lang;
  map.showJourney(clusters, select);
  select(null);
}

function setEditing(isEditing) {
  form.hidden = !isEditing;
  byId("text").hidden = byId("edit").hidden = isEditing;
}

function clusterItem(cluster) {
  const { link } = cluster;
  const toggle = (event) => select(event.currentTarget.ariaExpanded === "true" ? null : cluster.id);
  return el(
    "li",
    { class: `cluster ${cluster.hue}`, "data-key": cluster.key },
    el(
      "button",
      { class: "summary", "aria-expanded": "false", onclick: toggle },
      letterChip(cluster),
      el("strong", {}, cluster.label),
      tagBadge(link.tag),
      confidenceView(link.confidence),
    ),
    link.place && el("p", { class: "where" }, `${link.place.name} · ${kindAndDivisions(link.place)}`),
    linkFacts(link),
    el("div", { class: "opened" }),
  );
}

function select(id) {
  const index = clusters.findIndex((cluster) => cluster.id === id);
  const cluster = clusters[index];
  const candidates = candidatesOf(cluster?.link);
  const best = cluster?.link.best_url;
  const onLocate = (number) => map.locate(number);
  [...byId("clusters").children].forEach((item, position) => {
    item.firstChild.ariaExpanded = position === index;
    fill(item.lastChild, position === index && candidateCards(candidates, { best, onLocate }));
  });
  markSelected(cluster?.key);
  map.showCandidates(candidates, { best, onPick: onLocate });
  if (!cluster) return map.fitJourney();
  text.reveal(cluster.key);
  reveal(byId("clusters").closest(".scroll"), byId("clusters").children[index]);
}

async function tryExample() {
  const examples = await get("/example");
  if (!examples.length) throw new Error("The gazetteer is empty. Load an extract with `geolinker ingest`.");
  form.reset();
  form.text.value = examples[examplesShown++ % examples.length];
  setMode("text");
  form.requestSubmit();
}

async function download(format) {
  const withoutCandidates = JSON.parse(JSON.stringify(linked));
  for (const { link } of withoutCandidates.clusters) delete link.candidates;
  const response = await request(withQuery("/api/export", { format }), asJson(withoutCandidates));
  const href = URL.createObjectURL(await response.blob());
  el("a", { href, download: `links.${format}` }).click();
  URL.revokeObjectURL(href);
}

onSubmit(form, async (fields) => {
  const query = { near: fields.get("near").trim(), within: fields.get("within").trim(), candidates: 5 };
  show(await post(withQuery("/api/link", query), typedDocument()));
});
form.addEventListener(
  "keydown",
  (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit(),
);
for (const button of form.querySelectorAll("button[data-mode]"))
  button.onclick = () => setMode(button.dataset.mode);
for (const button of document.querySelectorAll("[data-format]"))
  button.onclick = reporting(() => download(button.dataset.format));
byId("example").onclick = reporting(tryExample);
byId("edit").onclick = () => (setEditing(true), form.text.focus());
