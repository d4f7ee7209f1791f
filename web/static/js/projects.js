// The project pages' forms: import, switches and deletion.

import { byId, onSubmit, reporting, toast } from "./dom.js";
import { post, request } from "./http.js";

const TABLE = /\.(csv|tsv|tab|xlsx|xlsm|parquet)(\.gz)?$/i;

const upload = byId("import");
if (upload) {
  const status = upload.querySelector("[role=status]");
  upload.files.onchange = () => {
    const chosen = [...upload.files.files];
    byId("columns").hidden = !chosen.some(({ name }) => TABLE.test(name));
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

const removal = byId("delete");
if (removal) {
  onSubmit(removal, async (fields) => {
    if (fields.get("confirmation") !== removal.dataset.name)
      return toast("Type the project's name to delete it.", { failed: true });
    await request(removal.getAttribute("action"), { method: "DELETE" });
    location.assign("/projects");
  });
}
