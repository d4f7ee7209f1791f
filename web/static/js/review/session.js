// The open document as the server has it, and the calls that change it or open another.

import { get, post } from "../http.js";
import { SaveQueue } from "../saving.js";

/** The same edit may succeed later if the server was out of reach or unwell, or the session had ended. */
const isFinal = ({ status }) => status >= 400 && status < 500 && status !== 401;

export class Session {
  sheet = null;
  #api;
  #annotator;
  #queue; // of {document, revision, action}

  /** `hooks` are those of the SaveQueue. */
  constructor(project, annotator, hooks) {
    this.#api = `/api/projects/${project}`;
    this.#annotator = annotator;
    const recover = () => this.#showWhatIsStored();
    this.#queue = new SaveQueue((edit) => this.#send(edit), { ...hooks, isFinal, recover });
  }

  get isBusy() {
    return this.#queue.isBusy;
  }

  get hasUnsavedEdits() {
    return this.#queue.pending.length > 0;
  }

  isDeciding(clusterId) {
    const decides = ({ action }) => action.do === "decide" && action.cluster === clusterId;
    return this.isBusy && this.#queue.pending.some(decides);
  }

  open(documentId) {
    return this.#queue.afterSaving(() => this.#load(documentId));
  }

  /** Open the document at the head of the queue. Gives that entry, or null if the queue is empty. */
  openNext(skip) {
    return this.#queue.afterSaving(async () => {
      const next = await post(`${this.#api}/next`, { skip: [...skip] });
      if (next) await this.#load(next.document);
      return next;
    });
  }

  /** Gives whether it was saved. */
  edit(action) {
    return this.#queue.add({ document: this.sheet.id, revision: this.sheet.revision, action });
  }

  /** Send the edits that an earlier page left unsaved. Gives whether they are now saved. */
  resend() {
    return this.#queue.flush();
  }

  /** Gives the action that was undone. */
  undo() {
    return this.#queue.afterSaving(async () => {
      if (!this.sheet?.last_edit) return null;
      const { sheet, action } = await post(`${this.#api}/undo`, { edit: this.sheet.last_edit });
      this.#moveOnTo(sheet);
      return action;
    });
  }

  occurrences(documentId, cluster) {
    return get(`${this.#api}/documents/${documentId}/occurrences`, { cluster });
  }

  async #load(documentId) {
    return (this.sheet = await get(`${this.#api}/documents/${documentId}`));
  }

  async #send({ document, revision, action }) {
    if (this.sheet && this.sheet.id !== document)
      throw Object.assign(new Error("Another document was opened first."), { status: 409 });
    const edit = { annotator: this.#annotator, revision, action };
    this.#moveOnTo(await post(`${this.#api}/documents/${document}/edits`, edit));
  }

  /** The waiting edits follow this tab's own change, so they are now made on its result. */
  #moveOnTo(sheet) {
    this.sheet = sheet;
    for (const edit of this.#queue.pending) if (edit.document === sheet.id) edit.revision = sheet.revision;
  }

  async #showWhatIsStored() {
    const documentId = this.sheet?.id ?? this.#queue.pending[0]?.document;
    if (documentId) await this.#load(documentId).catch(() => {});
  }
}
