// The open document, and the edits on their way to the server. They go one at a time and in order, so
// the annotator can move on before the last is acknowledged.

import { get, post } from "../http.js";

export class Session {
  sheet = null;
  /** The clusters whose decision is not acknowledged yet. */
  deciding = new Set();
  #api;
  #annotator;
  #listener;
  #waiting = 0;
  #failures = 0;
  #tail = Promise.resolve();

  /** `listener` has `changed()` and `failed(message)`. */
  constructor(projectId, annotator, listener) {
    this.#api = `/api/projects/${projectId}`;
    this.#annotator = annotator;
    this.#listener = listener;
    addEventListener("beforeunload", (event) => this.isBusy && event.preventDefault());
  }

  get isBusy() {
    return this.#waiting > 0;
  }

  open(documentId) {
    return this.#inTurn(async () => (this.sheet = await get(`${this.#api}/documents/${documentId}`)));
  }

  /** Open the document at the head of the queue. Gives that entry, or null if the queue is empty. */
  openNext(skip) {
    return this.#inTurn(async () => {
      const next = await post(`${this.#api}/next`, { skip: [...skip] });
      if (next) this.sheet = await get(`${this.#api}/documents/${next.document}`);
      return next;
    });
  }

  edit(action) {
    const { id } = this.sheet;
    if (action.do === "decide") this.deciding.add(action.cluster);
    return this.#inTurn(async () => {
      if (id !== this.sheet.id)
        throw new Error("Another document was opened first, so the edit was not saved.");
      const edit = { annotator: this.#annotator, revision: this.sheet.revision, action };
      this.sheet = await post(`${this.#api}/documents/${id}/edits`, edit);
      this.deciding.delete(action.cluster);
      return this.sheet;
    });
  }

  /** Gives the action that was undone. */
  undo() {
    return this.#inTurn(async () => {
      if (!this.sheet?.last_edit) return null;
      const { sheet, action } = await post(`${this.#api}/undo`, { edit: this.sheet.last_edit });
      this.sheet = sheet;
      return action;
    });
  }

  occurrences(documentId, cluster) {
    return get(`${this.#api}/documents/${documentId}/occurrences`, { cluster });
  }

  /** Gives the task's result, or undefined if it failed or followed one that did. */
  #inTurn(task) {
    const failuresBefore = this.#failures;
    this.#waiting++;
    return (this.#tail = this.#tail.then(async () => {
      try {
        return failuresBefore === this.#failures ? await task() : undefined;
      } catch (error) {
        await this.#recover(error);
      } finally {
        this.#waiting--;
        this.#listener.changed();
      }
    }));
  }

  /** Show what the server really holds, and say what it does not. */
  async #recover(error) {
    if (this.sheet) this.sheet = await get(`${this.#api}/documents/${this.sheet.id}`).catch(() => this.sheet);
    const later =
      this.deciding.size > 1 ? ` The last ${this.deciding.size} decisions need making again.` : "";
    this.#failures++;
    this.deciding.clear();
    this.#listener.failed(error.message + later);
  }
}
