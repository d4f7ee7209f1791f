// The project pages' forms: import, export and switches.

import { byId, el, fill, onSubmit, reporting, signInIfEnded } from "./dom.js";
import { post } from "./http.js";
import { downloadWithProgress, jsonWithProgress } from "./progress.js";
import "./project-settings.js";
import { TabMemory } from "./saving.js";
import { UploadFields } from "./upload-fields.js";

const importNotices = new TabMemory("import notices"); // for the page that follows an import
if (byId("notices")) {
  fill(
    byId("notices"),
    importNotices.read()?.map((notice) => el("p", { class: "notice" }, notice)),
  );
  importNotices.write(null);
}

const upload = byId("import");
if (upload) {
  const fields = new UploadFields();
  const status = upload.querySelector("[role=status]");
  const offerName = () => {
    const { name } = upload.elements;
    if (name && !name.value && fields.files.length) name.value = fields.files[0].name.split(".")[0];
  };
  upload.files.addEventListener("change", offerName);
  offerName();
  onSubmit(upload, async (typed) => {
    Object.assign(status, { className: "notice", textContent: "Importing and linking…" });
    try {
      await fields.previewed;
      const body = fields.body(
        Object.fromEntries([...typed].filter(([name, value]) => name !== "files" && value)),
      );
      const { id, notices } = await jsonWithProgress(upload.getAttribute("action"), { method: "POST", body });
      importNotices.write(notices);
      location.assign(id ? `/projects/${id}` : location.pathname);
    } catch (error) {
      if (!signInIfEnded(error))
        Object.assign(status, { className: "notice bad", textContent: error.message });
    }
  });
}

for (const link of document.querySelectorAll("a[download]")) {
  link.onclick = reporting((event) => (event.preventDefault(), downloadWithProgress(link.href)));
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
