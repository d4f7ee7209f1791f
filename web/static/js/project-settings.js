// The forms that change a project's annotators and delete it, in link review and in event annotation.

import { byId, onSubmit, toast } from "./dom.js";
import { asJson } from "./http.js";
import { requestWithProgress } from "./progress.js";

const team = byId("annotators");
if (team) {
  onSubmit(team, async (fields) => {
    await requestWithProgress(team.getAttribute("action"), asJson(Object.fromEntries(fields), "PUT"));
    location.reload();
  });
}

const removal = byId("delete");
if (removal) {
  onSubmit(removal, async (fields) => {
    if (fields.get("confirmation") !== removal.dataset.name)
      return toast("Type the project's name to delete it.", { failed: true });
    await requestWithProgress(removal.getAttribute("action"), { method: "DELETE" });
    location.assign(`/${location.pathname.split("/")[1]}`); // the list that held it
  });
}
