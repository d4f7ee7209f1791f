// The form: link a text, names or files, correct the result, and take it away.

import { Chooser, once } from "../choosing/chooser.js";
import { MentionMarker } from "../choosing/marker.js";
import { framesOf, isUnfoundNoun, outline, rowsOf } from "../clusters.js";
import { byId, el, fill, onKeys, onSubmit, reporting } from "../dom.js";
import { markSelected } from "../highlight.js";
import { get } from "../http.js";
import { PlaceMap } from "../place-map.js";
import { jsonWithProgress } from "../progress.js";
import { TabMemory } from "../saving.js";
import { cellViews, TextView } from "../text.js";
import { Input } from "./input.js";
import { ClusterList } from "./list.js";
import { corrected, download, keepAsProject, linkFiles, linkTyped, nameOf, partsOf } from "./result.js";

const form = byId("link-form");
const input = new Input({ onChange: rememberTyped, onFiles: reporting(takeFiles) });
const map = new PlaceMap(byId("map"));
const text = new TextView(byId("text"), (mention) => mention.cluster && select(mention.cluster.key));
const list = new ClusterList(byId("clusters"), byId("cluster"), (key) =>
  select(key === selected ? null : key),
);
const marker = new MentionMarker(reporting(edit));
const chooser = new Chooser(map, {
  limits: () => ({ within: result.scope.within, frames: framesOf(result.documents[current().document]) }),
  decide: reporting((answer) => edit({ do: "decide", cluster: current().id, answer })),
  edit,
});
const memory = {
  typed: new TabMemory("form"),
  result: new TabMemory("result"),
  aside: new TabMemory("aside"),
};

let result = null;
let earlier = []; // the results that Undo goes back to
let aside = memory.aside.read() ?? []; // the user's own {typed, result}, while an example is shown
let part; // of the result, the one that is shown
let doc; // its outline
let selected = null; // a cluster's key
let isRemembered = true;
let editing = Promise.resolve();

const current = () => doc?.clusters.find(({ key }) => key === selected);

function rememberTyped() {
  memory.typed.write({ ...input.typed, isEditing: !form.hidden });
}

/** Show a new result, or none. */
function start(fresh) {
  earlier = [];
  selected = null;
  const parts = fresh ? partsOf(fresh) : [];
  fill(
    byId("parts"),
    parts.map(({ id }) => el("option", {}, id)),
  ).hidden = parts.length < 2;
  fill(
    byId("notices"),
    fresh?.notices.map((notice) => el("p", { class: "notice warn small" }, notice)),
  );
  document.body.classList.toggle("has-result", Boolean(fresh));
  byId("back-to-own").hidden = !aside.length;
  update(fresh);
  showPart();
}

function showPart() {
  setEditing(!doc.text);
  select(null);
}

function update(changed) {
  result = changed;
  isRemembered = memory.result.write(result);
  draw();
}

function draw() {
  part = result ? partsOf(result)[byId("parts").selectedIndex] : {};
  doc = outline(part);
  text.show(doc);
  list.show(doc.clusters, doc.lang);
  map.showJourney(doc.clusters, select, { joined: Boolean(doc.text) });
  const counted = doc.clusters.filter((cluster) => !isUnfoundNoun(cluster));
  const found = counted.filter(({ link }) => link.tag !== "NOT_FOUND").length;
  byId("count").textContent = counted.length ? `${found} of ${counted.length} found` : "None named";
  byId("undo").hidden = !earlier.length;
  document.querySelector("[data-format=corrections]").hidden = !result?.corrections;
}

function setEditing(isEditing) {
  form.hidden = !isEditing;
  byId("text").hidden = byId("legend").hidden = byId("edit").hidden = isEditing;
  document.body.classList.toggle("editing", isEditing);
  rememberTyped();
}

function select(key) {
  selected = key;
  const cluster = current();
  list.open(cluster?.key);
  fill(byId("row"), rowsOf(cluster, part).map(cellViews));
  chooser.show(cluster, true);
  marker.show(doc, cluster);
  markSelected(cluster?.key ?? null);
  map.arrange();
  if (key === null) map.fitJourney();
  if (!cluster) return;
  text.reveal(key);
  list.reveal(key);
  byId("cluster").focus({ preventScroll: true });
}

/** Edits go one at a time, each on the last one's result. */
function edit(action) {
  const index = action.do === "add_mention" ? part.document : current().document;
  const apply = async () => {
    const [before, known] = [result, new Set(doc.mentions.map(({ id }) => id))];
    const after = await corrected(before, index, action);
    if (result !== before) return; // something else was linked meanwhile
    earlier.push(before);
    update(after);
    const added = action.do === "add_mention" && doc.mentions.find(({ id }) => !known.has(id));
    select(added?.cluster?.key ?? selected);
  };
  return (editing = editing.catch(() => {}).then(apply));
}

function undo() {
  if (!earlier.length) return;
  update(earlier.pop());
  select(selected);
}

async function link() {
  const typed = input.mode === "files" ? null : input.document();
  const [shown] = result?.documents ?? [];
  // With the text as it was, only Near or Within can have changed, and the corrections still hold.
  if (typed?.text && result?.documents.length === 1 && typed.text === shown.text)
    return start(await linkTyped(shown, input.scope, result));
  if (result?.corrections && !confirm("Your corrections to the present result will be lost. Link anyway?"))
    return;
  start(await (typed ? linkTyped(typed, input.scope) : linkChosenFiles()));
  list.reveal(doc.clusters[0]?.key); // on a phone, it may lie below the form
}

async function linkChosenFiles() {
  await input.upload.previewed;
  byId("too-large").hidden = true;
  return linkFiles(input.upload, input.scope).catch((error) => {
    byId("too-large").hidden = error.status !== 413;
    throw error;
  });
}

/** A table waits until its columns have been looked over. */
async function takeFiles() {
  setEditing(true);
  const preview = await input.upload.previewed;
  if (preview && !preview.is_table) form.requestSubmit();
}

let examplesShown = 0;

async function tryExample() {
  const examples = await get("/example");
  if (!examples.length) throw new Error("The gazetteer is empty. Load an extract with `geolinker ingest`.");
  const { typed } = input;
  const isOwn =
    (typed.text.trim() && !examples.includes(typed.text)) || typed.rows.length || typed.near || typed.within;
  const example = examples[examplesShown++ % examples.length];
  const linked = await linkTyped({ id: "text", text: example }, { near: "", within: "" });
  if (isOwn || result?.corrections || result?.name) setAside([...aside, { typed, result }]);
  input.typed = { text: example };
  start(linked);
}

function setAside(works) {
  aside = works;
  if (!memory.aside.write(aside)) memory.aside.write(aside.map(({ typed }) => ({ typed, result: null })));
}

function backToOwn() {
  const own = aside.at(-1);
  setAside(aside.slice(0, -1));
  input.typed = own.typed;
  start(own.result);
  if (own.typed.text !== own.result?.documents[0].text) setEditing(true);
}

async function keep(fields) {
  await editing.catch(() => {});
  const id = await keepAsProject(result, fields.get("name"));
  update({ ...result, corrections: 0 }); // they are safe now
  location.assign(`/projects/${id}`);
}

async function importFiles() {
  const body = input.upload.body({ name: nameOf(input.upload.files), within: input.scope.within });
  const { id, notices } = await jsonWithProgress("/api/projects", { method: "POST", body });
  new TabMemory("import notices").write(notices);
  location.assign(`/projects/${id}`);
}

onSubmit(form, link);
onSubmit(byId("keep-form"), (fields) => (byId("keep-dialog").close(), keep(fields)));
onKeys({ ...chooser.keys, u: once(undo) });
for (const button of document.querySelectorAll("[data-format]"))
  button.onclick = reporting(
    async () => (await editing.catch(() => {}), download(result, button.dataset.format)),
  );
byId("keep").onclick = () => {
  byId("keep-form").elements.name.value ||= result.name;
  byId("keep-dialog").showModal();
};
byId("keep-cancel").onclick = () => byId("keep-dialog").close();
byId("import-files").onclick = reporting(importFiles);
byId("parts").onchange = () => (draw(), showPart());
byId("undo").onclick = undo;
byId("example").onclick = reporting(tryExample);
byId("back-to-own").onclick = backToOwn;
byId("edit").onclick = () => (setEditing(true), form.text.focus());
addEventListener("beforeunload", (event) => !isRemembered && result.corrections && event.preventDefault());

const typed = memory.typed.read() ?? {};
input.typed = form.text.value ? { ...typed, text: form.text.value } : typed; // typing may have begun
start(memory.result.read());
if (typed.isEditing) setEditing(true);
