// The adjudication page: a form for each pair, which says whether its ruling is saved.

import { post } from "/static/js/http.js";
import { showSaveState } from "/static/js/saving.js";
import { Outbox } from "./outbox.js";

const forms = [...document.querySelectorAll(".ruling")];
const pairOf = (form) => JSON.parse(form.dataset.pair);
const byPair = new Map(forms.map((form) => [JSON.stringify(pairOf(form)), form]));
const formOf = (ruling) => byPair.get(JSON.stringify(ruling.mention_spans));
const changed = new Set();
const outbox = new Outbox((ruling) => post(`/api${location.pathname}`, ruling), draw);

function draw() {
  const waiting = new Set(outbox.pending.map(formOf));
  for (const form of changed)
    showSaveState(form.querySelector(".save-state"), waiting.has(form) ? outbox.state : "saved");
}

function noteChange(form) {
  const { label, partial_type: kind } = form.elements;
  kind.disabled = (label.value || form.dataset.voted) !== "partial";
  changed.add(form);
}

for (const form of forms) {
  const { label, partial_type: kind } = form.elements;
  form.addEventListener("change", () => {
    noteChange(form);
    outbox.add({
      mention_spans: pairOf(form),
      label: label.value || null,
      partial_type: (!kind.disabled && kind.value) || null,
    });
  });
}

for (const ruling of outbox.pending.filter(formOf)) {
  const form = formOf(ruling);
  form.elements.label.value = ruling.label ?? "";
  form.elements.partial_type.value = ruling.partial_type ?? "";
  noteChange(form);
}
outbox.flush();
