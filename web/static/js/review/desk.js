// The review desk: which cluster is in hand, and what follows each decision.

import { kindAndDivisions, letterChip } from "../cards.js";
import { Chooser, once } from "../choosing/chooser.js";
import { MentionMarker } from "../choosing/marker.js";
import { framesOf, outline, rowsOf, splitNames } from "../clusters.js";
import { byId, el, fill, ignoreDoubleClicks, onKeys, onSubmit, reporting, toast } from "../dom.js";
import { markSelected } from "../highlight.js";
import { PlaceMap } from "../place-map.js";
import { cellViews, mentionKey, TextView } from "../text.js";
import { chooseOccurrences } from "./occurrences.js";
import { inQueueOrder, QueueView } from "./queue.js";
import { Session } from "./session.js";
import { StructureEditor } from "./structure.js";

const STOPS = 200; // of a long document, the map shows those around the cluster in hand

const { project, annotator, within } = byId("desk").dataset;
const session = new Session(project, annotator, {
  changed: draw,
  failed: returnToUnsaved,
  resent: goOnAfterResending,
});
const map = new PlaceMap(byId("map"));
const text = new TextView(byId("text"), (mention) => select(mentionKey(mention)));
const queueView = new QueueView(byId("queue"), select);
const limits = () => ({ within, frames: framesOf(session.sheet.document) });
const chooser = new Chooser(map, { limits, decide: reporting(decide), edit: restructure });
const marker = new MentionMarker(reporting(restructure));
const structure = new StructureEditor(reporting(restructure));

const skipped = new Set(); // documents
let doc; // the outline of the session's sheet
let outlined; // the sheet that it was made from
let selected = null; // the key of a cluster, or of a mention that is in none
let lastDecision = null; // {document, cluster, text, row}
let hasTypedNames = false; // that are not saved yet

const isDecided = (cluster) => Boolean(cluster.link?.review) || session.isDeciding(cluster.id);
const current = () => doc?.clusters.find(({ key }) => key === selected);
const isUnread = () => Boolean(session.sheet?.is_unread) && !session.isBusy;
const queue = () => inQueueOrder(doc.clusters, isDecided);

function draw(isNew = false) {
  const { sheet } = session;
  if (!sheet) return;
  const isAnother = sheet.id !== outlined?.id;
  if (sheet !== outlined) showSheet(sheet, isAnother);
  const cluster = current();
  const first = Math.max(0, Math.min(doc.clusters.indexOf(cluster) - STOPS / 2, doc.clusters.length - STOPS));
  map.showJourney(doc.clusters.slice(first, first + STOPS), select, { joined: Boolean(doc.text) });
  if (isAnother) map.fitJourney();
  const loose = doc.mentions.filter((mention) => !mention.cluster);
  const mentions = cluster?.members ?? loose.filter((mention) => mentionKey(mention) === selected);
  queueView.show(queue(), loose, isDecided);
  byId("cluster").hidden = !cluster;
  byId("idle").hidden = Boolean(cluster || mentions.length) || session.isBusy || isUnread();
  byId("unread").hidden = !isUnread();
  if (cluster) showHeading(cluster);
  const { frozen } = sheet.switches;
  chooser.show(cluster, isNew, { frozen });
  marker.show(frozen ? null : doc, cluster);
  structure.show(frozen ? null : doc, cluster, mentions);
  markSelected(selected);
  map.arrange();
}

function showSheet(sheet, isAnother) {
  doc = outline((outlined = sheet).document);
  text.show(doc);
  byId("document-name").textContent = sheet.document.id;
  byId("undo").disabled = !sheet.last_edit;
  Object.assign(byId("progress"), { max: sheet.progress.total, value: sheet.progress.decided });
  const { decided, total, unread } = sheet.progress;
  byId("tally").textContent = `${decided} of ${total}${unread ? `, and ${unread} to read` : ""}`;
  const isDone = decided === total && !unread;
  byId("idle-title").textContent = isDone ? "All decided" : "Nothing in hand";
  byId("continue").hidden = isDone;
  if (!isAnother) return;
  selected = null;
  hasTypedNames = false;
  fill(byId("row"));
  history.replaceState(null, "", `?document=${sheet.id}`);
}

function showHeading(cluster) {
  fill(
    byId("heading"),
    letterChip(cluster),
    el("span", { lang: doc.lang }, cluster.label),
    cluster.type && cluster.type !== "UNK" && el("span", { class: "badge" }, cluster.type),
  );
  if (!hasTypedNames) byId("rename").names.value = cluster.names.join("; ");
  fill(byId("row"), !doc.text && rowsOf(cluster, outlined.document).map(cellViews));
}

/** Names that were typed are saved with whatever the annotator does next. */
function saveTypedNames() {
  if (!hasTypedNames || !current()) return;
  const names = splitNames(byId("rename").names.value);
  return edit({ do: "rename", cluster: current().id, names });
}

function select(key) {
  if (key !== selected) saveTypedNames();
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
  const stays = doc && !skipped.has(session.sheet.id);
  const next = stays && queue().find((cluster) => !isDecided(cluster));
  select(next ? next.key : null);
  if (next || (stays && session.sheet.is_unread)) return;
  const head = await session.openNext(skipped);
  if (head) select(head.cluster === null ? null : `cluster:${head.cluster}`);
  else if (head === null && !session.sheet) location.replace(`/projects/${project}`);
  if (head === null) skipped.clear();
}

function step(by) {
  const order = queue();
  const next = order[Math.max(0, order.indexOf(current()) + by)];
  if (next) select(next.key);
}

function edit(action) {
  if (action.do === "rename") hasTypedNames = false;
  else saveTypedNames();
  const saved = session.edit(action);
  draw();
  return saved;
}

async function decide(answer, place, { stay = false } = {}) {
  const { id, label } = current();
  const [row] = rowsOf(current(), outlined.document);
  const which = [place?.name ?? answer.url, kindAndDivisions(place)].filter(Boolean).join(" · ");
  const target = answer.url ? `${answer.tag === "PART_OF" ? "part of " : ""}${which}` : answer.tag;
  const decision = { document: session.sheet.id, cluster: id, text: `${label} → ${target}`, row };
  const saved = edit({ do: "decide", cluster: id, answer });
  const moved = stay || advance();
  if (await saved) await offerToSpread(decision);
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
  return {
    document: session.sheet.id,
    cluster: cluster.id,
    text: cluster.label,
    row: rowsOf(cluster, outlined.document)[0],
  };
}

async function spread(source) {
  if (!source) return;
  const others = await session.occurrences(source.document, source.cluster);
  if (!others.length) return toast("No other undecided cluster has that name.");
  const to = await chooseOccurrences(source, others);
  if (!to.length) return;
  if (session.sheet.id !== source.document && !(await session.open(source.document))) return;
  if (!(await edit({ do: "spread", cluster: source.cluster, to }))) return;
  toast(`Applied to ${to.length} more.`);
  await offerToSpread(null);
  await advance();
}

async function restructure(action) {
  const before = new Set(doc.mentions.map(({ id }) => id));
  const wasDecided = current()?.link?.review;
  if (!(await edit(action))) return;
  if (action.do === "split" && wasDecided) toast("Both parts are undecided now.");
  const subject = doc.mentions.find(({ id }) => id === action.mention || !before.has(id));
  if (subject) select(mentionKey(subject));
  else if (!current()) await advance();
}

async function undo() {
  const action = await session.undo();
  if (!action) return;
  toast("Undone.");
  await offerToSpread(null);
  if (action.cluster) select(`cluster:${action.cluster}`);
  else if (!current()) await advance();
}

/** The annotator may have moved on before the failure was known. */
function returnToUnsaved(edits) {
  structure.forget();
  const first = edits.find(({ action }) => action.cluster);
  if (first && session.sheet) queueMicrotask(() => select(`cluster:${first.action.cluster}`));
}

function goOnAfterResending() {
  toast("Your changes are now saved.");
  return advance();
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

onKeys({
  ...chooser.keys,
  Enter: once(() => (isUnread() ? restructure({ do: "confirm" }) : chooser.accept())),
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
byId("rename").oninput = () => (hasTypedNames = true);
onSubmit(byId("rename"), () => {
  byId("inspector").focus({ preventScroll: true });
  return saveTypedNames();
});
ignoreDoubleClicks(byId("inspector"));
byId("confirm").onclick = reporting(() => restructure({ do: "confirm" }));
byId("structure").ontoggle = () => draw();
byId("undo").onclick = reporting(undo);
byId("spread").onclick = reporting(() => spread(lastDecision));
byId("spread-this").onclick = reporting(() => spread(decisionInHand()));
byId("skip").onclick = reporting(skipDocument);
byId("continue").onclick = reporting(advance);
byId("help").onclick = () => byId("keys").showModal();

const asked = new URLSearchParams(location.search);
if (session.hasUnsavedEdits) {
  if (await session.resend()) await goOnAfterResending();
} else if (!asked.has("document")) await advance();
else if (await session.open(Number(asked.get("document")))) {
  select(asked.has("cluster") ? `cluster:${asked.get("cluster")}` : (queue()[0]?.key ?? null));
}
