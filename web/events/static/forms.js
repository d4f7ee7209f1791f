// The forms around annotation: a new project, rulings and deletion.

import { byId, onSubmit, reporting, toast } from "/static/js/dom.js";
import { post, request } from "/static/js/http.js";

const api = `/api${location.pathname}`;

const creation = byId("create");
if (creation) {
  onSubmit(creation, async (body) => {
    const { id } = await (await request("/api/events", { method: "POST", body })).json();
    location.assign(`/events/${id}`);
  });
}

const removal = byId("delete");
if (removal) {
  onSubmit(removal, async (fields) => {
    if (fields.get("confirmation") !== removal.dataset.name) throw new Error("That is not the project's name.");
    await request(api, { method: "DELETE" });
    location.assign("/events");
  });
}

for (const form of document.querySelectorAll(".ruling")) {
  const { label, partial_type: kind } = form.elements;
  form.addEventListener("change", reporting(async () => {
    if (label) kind.disabled = label.value !== "partial";
    await post(api, {
      mention_spans: JSON.parse(form.dataset.pair),
      label: label?.value || null,
      partial_type: (!kind.disabled && kind.value) || null,
    });
    toast("Saved");
  }));
}
