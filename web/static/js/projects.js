// The project pages' forms: import, settings and deletion.

import { byId, el, fill, onSubmit, reporting, toast } from "./dom.js";
import { post, request } from "./http.js";

const TABLE = /\.(csv|tsv|tab|xlsx|xlsm|parquet)(\.gz)?$/i;

async function offerColumns(table) {
  const columns = byId("columns");
  columns.hidden = columns.disabled = true;
  if (!table) return;
  const body = new FormData();
  body.set("table", table);
  const titles = (await (await request("/api/projects/columns", { method: "POST", body })).json()).filter(
    Boolean,
  );
  for (const select of columns.elements) {
    const none = el("option", { value: "" }, select.required ? "Choose…" : "None");
    const isSettled = select.required && titles.length === 1;
    fill(
      select,
      !isSettled && none,
      titles.map((title) => el("option", { value: title }, title)),
    );
  }
  columns.hidden = columns.disabled = false;
}

const upload = byId("import");
if (upload) {
  const status = upload.querySelector("[role=status]");
  upload.files.onchange = () => {
    const chosen = [...upload.files.files];
    reporting(offerColumns)(chosen.find(({ name }) => TABLE.test(name)));
    const { name } = upload.elements;
    if (name && !name.value && chosen.length) name.value = chosen[0].name.split(".")[0];
  };
  upload.files.onchange(); // a browser may have kept the files over a reload
  onSubmit(upload, async (body) => {
    Object.assign(status, { className: "notice", textContent: "Importing and linking…" });
    try {
      const { id } = await (await request(upload.getAttribute("action"), { method: "POST", body })).json();
      location.assign(id ? `/projects/${id}` : location.pathname);
    } catch (error) {
      Object.assign(status, { className: "notice bad", textContent: error.message });
    }
  });
}

const switches = byId("switches");
switches?.addEventListener(
  "change",
  reporting(async ({ target }) => {
    const chosen = Object.fromEntries([...switches.elements].map(({ name, checked }) => [name, checked]));
    try {
      await post(switches.getAttribute("action"), chosen, "PUT");
    } catch (error) {
      target.checked = !target.checked;
      throw error;
    }
    location.reload();
  }),
);

const team = byId("annotators");
if (team) {
  onSubmit(team, async (fields) => {
    await post(team.getAttribute("action"), Object.fromEntries(fields), "PUT");
    location.reload();
  });
}

const removal = byId("delete");
if (removal) {
  onSubmit(removal, async (fields) => {
    if (fields.get("confirmation") !== removal.dataset.name)
      return toast("Type the project's name to delete it.", { failed: true });
    await request(removal.getAttribute("action"), { method: "DELETE" });
    location.assign("/projects");
  });
}
