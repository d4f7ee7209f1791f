// The forms around annotation: a new project, its rule, its team and its deletion.

import { byId, onSubmit, reporting, signInIfEnded } from "/static/js/dom.js";
import { post } from "/static/js/http.js";
import { jsonWithProgress } from "/static/js/progress.js";
import "/static/js/project-settings.js";

const creation = byId("create");
if (creation) {
  const status = creation.querySelector("[role=status]");
  onSubmit(creation, async (body) => {
    Object.assign(status, { className: "", textContent: "" });
    try {
      const { id } = await jsonWithProgress("/api/events", { method: "POST", body });
      location.assign(`/events/${id}`);
    } catch (error) {
      if (!signInIfEnded(error)) Object.assign(status, { className: "notice bad", textContent: error.message });
    }
  });
}

const rule = byId("rule");
if (rule) {
  const stored = rule.value;
  rule.onchange = reporting(async () => {
    try {
      await post(`/api${location.pathname}/rule`, { rule: rule.value }, "PUT");
    } catch (error) {
      rule.value = stored;
      throw error;
    }
    location.reload();
  });
}

// The counts are stale on a page that Back brings out of the browser's memory.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
