// What the user gives the form: a text, rows of names, or files.

import { byId } from "../dom.js";
import { UploadFields } from "../upload-fields.js";
import { NameRows } from "./name-rows.js";

export class Input {
  #form = byId("link-form");
  #names;
  upload = new UploadFields();

  /** `onChange()` hears of typing, and `onFiles()` of files that were dropped or pasted in. */
  constructor({ onChange, onFiles }) {
    const take = (files) => {
      this.mode = "files";
      this.upload.files = files;
      onFiles();
    };
    const onTable = (text) => {
      const pasted = new DataTransfer();
      pasted.items.add(new File([text], "pasted.tsv"));
      take(pasted.files);
    };
    this.#names = new NameRows(byId("name-rows"), { onChange, onTable });
    this.#form.addEventListener("input", onChange);
    this.#form.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) this.#form.requestSubmit();
    });
    for (const button of this.#modeButtons())
      button.onclick = () => ((this.mode = button.dataset.mode), onChange());
    acceptDrops(take);
  }

  get mode() {
    return this.#form.dataset.mode;
  }

  set mode(mode) {
    this.#form.dataset.mode = mode;
    byId("upload").disabled = mode !== "files";
    for (const button of this.#modeButtons()) button.ariaPressed = button.dataset.mode === mode;
  }

  get scope() {
    return { near: this.#form.near.value.trim(), within: this.#form.within.value.trim() };
  }

  /** All that was typed, as plain JSON. */
  get typed() {
    return { mode: this.mode, text: this.#form.text.value, rows: this.#names.rows, ...this.scope };
  }

  set typed({ mode = "text", text = "", rows = [], near = "", within = "" }) {
    this.mode = mode;
    this.#names.rows = rows;
    for (const [name, value] of Object.entries({ text, near, within })) this.#form[name].value = value;
  }

  /** The text or the names, as a document. */
  document() {
    const isText = this.mode === "text";
    const doc = isText ? { text: this.#form.text.value } : { clusters: this.#names.clusters() };
    if (!(isText ? doc.text.trim() : doc.clusters.length))
      throw new Error("Type or paste something to link first.");
    return { id: this.mode, ...doc };
  }

  #modeButtons() {
    return this.#form.querySelectorAll("button[data-mode]");
  }
}

/** Anywhere on the page, since a near miss would have the browser open the file in its place. */
function acceptDrops(take) {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  const glow = (isOn) => document.body.classList.toggle("dropping", isOn);
  addEventListener("dragover", (event) => hasFiles(event) && (event.preventDefault(), glow(true)));
  addEventListener("dragleave", () => glow(false));
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    glow(false);
    take(event.dataTransfer.files);
  });
}
