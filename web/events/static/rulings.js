// The adjudication page: a form for each pair, whose ruling is saved as soon as it is chosen.

import { post } from "/static/js/http.js";
import { SaveQueue } from "/static/js/saving.js";

const forms = [...document.querySelectorAll(".ruling")];
const pairOf = (form) => JSON.parse(form.dataset.pair);
const byPair = new Map(forms.map((form) => [JSON.stringify(pairOf(form)), form]));
const formOf = (ruling) => byPair.get(JSON.stringify(ruling.mention_spans));
const queue = new SaveQueue((ruling) => post(`/api${location.pathname}`, ruling));

function offerKindIfPartial(form) {
  const { label, partial_type: kind } = form.elements;
  kind.disabled = (label.value || form.dataset.voted) !== "partial";
}

for (const form of forms) {
  const { label, partial_type: kind } = form.elements;
  form.addEventListener("change", () => {
    offerKindIfPartial(form);
    queue.add({
      mention_spans: pairOf(form),
      label: label.value || null,
      partial_type: (!kind.disabled && kind.value) || null,
    });
  });
}

for (const ruling of queue.pending.filter(formOf)) {
  const form = formOf(ruling);
  form.elements.label.value = ruling.label ?? "";
  form.elements.partial_type.value = ruling.partial_type ?? "";
  offerKindIfPartial(form);
}
queue.flush();
