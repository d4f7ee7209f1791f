// The review desk: which cluster is in hand, and what follows each decision.

import { letterChip } from "../cards.js";
import { outline } from "../clusters.js";
import { byId, el, fill, onKeys, onSubmit, reporting, toast } from "../dom.js";
import { markSelected } from "../highlight.js";
import { PlaceMap } from "../map/map.js";
import { splitNames } from "../name-rows.js";
import { cellViews, mentionKey, TextView } from "../text.js";
import { Chooser } from "./chooser.js";
import { chooseOccurrences } from "./occurrences.js";
import { inQueueOrder, QueueView } from "./queue.js";
import { Session } from "./session.js";
import { StructureEditor } from "./structure.js";

const STOPS = 200; // of a long document, the map shows those around the cluster in hand

const { project, annotator, within } = byId("desk").dataset;
const session = new Session(project, annotator, { changed: draw, failed: showFailure });
const map = new PlaceMap(byId("map"));
const text = new TextView(byId("text"), (mention) => select(mentionKey(mention)));
const queueView = new QueueView(byId("queue"), select);
const chooser = new Chooser(map, within, reporting(decide));
const structure = new StructureEditor(reporting(restructure));

const skipped = new Set(); // documents
let doc; // the outline of the session's sheet
let outlined; // the sheet that it was made from
let selected = null; // the key of a cluster, or of a mention that is in none
let lastDecision = null; // {document, cluster, text}

const isDecided = (cluster) => Boolean(cluster.link?.review) || session.deciding.has(cluster.id);
const current = () => doc?.clusters.find(({ key }) => key === selected);
const queue = () => inQueueOrder(doc.clusters, isDecided);

function draw(isNew = false) {
  const { sheet } = session;
  byId("saved").textContent = session.isBusy ? "Saving…" : "Saved";
  if (!sheet) return;
  const isAnother = sheet.id !== outlined?.id;
  if (sheet !== outlined) showSheet(sheet, isAnother);
  const cluster = current();
  const first = Math.max(0, Math.min(doc.clusters.indexOf(cluster) - STOPS / 2, doc.clusters.length - STOPS));
  map.showJourney(doc.clusters.slice(first, first + STOPS), (id) => select(`cluster:${id}`));
  if (isAnother) map.fitJourney();
  const loose = doc.mentions.filter((mention) => !mention.cluster);
  const mentions = cluster?.members ?? loose.filter((mention) => mentionKey(mention) === selected);
  queueView.show(queue(), loose, isDecided);
  byId("cluster").hidden = !cluster;
  byId("idle").hidden = Boolean(cluster || mentions.length) || session.isBusy;
  if (cluster) showHeading(cluster, isNew);
  chooser.show(cluster, isNew);
  structure.show(sheet.switches.frozen ? null : doc, cluster, mentions);
  markSelected(selected);
}

function showSheet(sheet, isAnother) {
  doc = outline((outlined = sheet).document);
  text.show(doc);
  byId("document-name").textContent = sheet.document.id;
  byId("undo").disabled = !sheet.last_edit;
  Object.assign(byId("progress"), { max: sheet.progress.total, value: sheet.progress.decided });
  byId("tally").textContent = `${sheet.progress.decided} of ${sheet.progress.total}`;
  const isDone = sheet.progress.decided === sheet.progress.total;
  byId("idle-title").textContent = isDone ? "All decided" : "Nothing in hand";
  byId("continue").hidden = isDone;
  if (!isAnother) return;
  selected = null;
  history.replaceState(null, "", `?document=${sheet.id}`);
}

function showHeading(cluster, isNew) {
  fill(
    byId("heading"),
    letterChip(cluster),
    el("span", { lang: doc.lang }, cluster.label),
    cluster.type && cluster.type !== "UNK" && el("span", { class: "badge" }, cluster.type),
  );
  const { names } = byId("rename");
  if (isNew || document.activeElement !== names) names.value = cluster.names.join("; ");
  fill(byId("row"), !doc.text && cellViews(cluster.extra?.row ?? outlined.document.extra?.row));
}

function select(key) {
  selected = key;
  draw(true);
  if (!key) return;
  text.reveal(key);
  queueView.reveal(key);
  byId("inspector").scrollTop = document.documentElement.scrollTop = 0;
  byId("inspector").focus({ preventScroll: true });
}

/** Go to this document's least certain cluster or, if it has none left, to the project's. */
async function advance() {
  const next = doc && !skipped.has(session.sheet.id) && queue().find((cluster) => !isDecided(cluster));
  if (next) return select(next.key);
  select(null);
  const head = await session.openNext(skipped);
  if (head) select(`cluster:${head.cluster}`);
  else if (head === null && !session.sheet) location.replace(`/projects/${project}`);
  if (head === null) skipped.clear();
}

function step(by) {
  const order = queue();
  const next = order[Math.max(0, order.indexOf(current()) + by)];
  if (next) select(next.key);
}

function edit(action) {
  showFailure("");
  const saved = session.edit(action);
  draw();
  return saved;
}

async function decide(answer, place, { stay = false } = {}) {
  const { id, label } = current();
  const target = answer.url
    ? `${answer.tag === "PART_OF" ? "part of " : ""}${place?.name ?? answer.url}`
    : answer.tag;
  const decision = { document: session.sheet.id, cluster: id, text: `${label} → ${target}` };
  const saved = edit({ do: "decide", cluster: id, answer });
  const moved = stay || advance();
  if (await saved) await offerToSpread(decision);
  else if (session.sheet.id === decision.document) select(`cluster:${id}`);
  await moved;
}

async function offerToSpread(decision) {
  lastDecision = decision;
  byId("last").textContent = decision?.text ?? "";
  byId("spread").hidden = true;
  const others = decision ? await session.occurrences(decision.document, decision.cluster) : [];
  if (decision !== lastDecision || !others.length) return;
  byId("spread").hidden = false;
  byId("spread-label").textContent = `Apply to ${others.length} more`;
}

/** The cluster in hand if it is decided, and otherwise the last decision. */
function decisionInHand() {
  const cluster = current();
  if (!cluster?.link?.review) return lastDecision;
  return { document: session.sheet.id, cluster: cluster.id, text: cluster.label };
}

async function spread(source) {
  if (!source) return;
  const others = await session.occurrences(source.document, source.cluster);
  if (!others.length) return toast("No other undecided cluster has that name.");
  const to = await chooseOccurrences(source.text, others);
  if (!to.length) return;
  if (session.sheet.id !== source.document && !(await session.open(source.document))) return;
  if (!(await edit({ do: "spread", cluster: source.cluster, to }))) return;
  toast(`Applied to ${to.length} more.`);
  await offerToSpread(null);
  await advance();
}

async function restructure(action) {
  const before = new Set(doc.mentions.map(({ id }) => id));
  if (!(await edit(action))) return;
  const subject = doc.mentions.find(({ id }) => id === action.mention || !before.has(id));
  if (subject) select(mentionKey(subject));
  else if (!current()) await advance();
}

async function undo() {
  showFailure("");
  const action = await session.undo();
  if (!action) return;
  toast("Undone.");
  await offerToSpread(null);
  if (action.cluster) select(`cluster:${action.cluster}`);
  else if (!current()) await advance();
}

function showFailure(message) {
  byId("failure").textContent = message;
  if (message) structure.forget();
}

function skipDocument() {
  skipped.add(session.sheet.id);
  return advance();
}

function focusOn(field) {
  field.closest("details")?.setAttribute("open", "");
  draw();
  field.focus();
}

// A key that is held down would otherwise decide clusters that nobody has seen.
const once = (action) => (event) => event.repeat || action();
const digits = Array.from({ length: 9 }, (_, index) => [index + 1, once(() => chooser.pick(index))]);
onKeys({
  ...Object.fromEntries(digits),
  Enter: once(() => chooser.accept()),
  n: once(() => chooser.notFound()),
  p: () => chooser.toggleMode("PART_OF"),
  o: () => chooser.toggleMode("other"),
  r: () => chooser.toggleMode("point"),
  Escape: () => chooser.cancel(),
  "/": () => focusOn(byId("search").q),
  e: () => focusOn(byId("rename").names),
  m: () => focusOn(byId("merge").other),
  a: () => spread(decisionInHand()),
  u: once(undo),
  j: () => step(1),
  k: () => step(-1),
  s: skipDocument,
  "?": () => byId("keys").showModal(),
});
byId("inspector").addEventListener(
  "keydown",
  (event) => event.key === "Escape" && !event.isComposing && event.currentTarget.focus(),
);
onSubmit(byId("rename"), (fields) => {
  byId("inspector").focus({ preventScroll: true });
  return edit({ do: "rename", cluster: current().id, names: splitNames(fields.get("names")) });
});
byId("reopen").onclick = () => edit({ do: "reopen", cluster: current().id });
byId("structure").ontoggle = () => draw();
byId("undo").onclick = reporting(undo);
byId("spread").onclick = reporting(() => spread(lastDecision));
byId("spread-this").onclick = reporting(() => spread(decisionInHand()));
byId("skip").onclick = reporting(skipDocument);
byId("continue").onclick = reporting(advance);
byId("help").onclick = () => byId("keys").showModal();

const asked = new URLSearchParams(location.search);
if (!asked.has("document")) await advance();
else if (await session.open(Number(asked.get("document")))) {
  select(asked.has("cluster") ? `cluster:${asked.get("cluster")}` : (queue()[0]?.key ?? null));
}
