// The open document, and the edits on their way to the server. They go one at a time and in order, so
// the annotator can move on before the last is acknowledged.

import { get, post } from "../http.js";
import { TabMemory } from "../saving.js";

/** Whether the same edit may succeed later: the server was out of reach or unwell, or the session had ended. */
const isPassing = ({ status }) => !status || status === 401 || status >= 500;

export class Session {
  sheet = null;
  #api;
  #annotator;
  #listener;
  #pending = []; // the actions that are not acknowledged yet
  #held; // {document, revision, actions} that failed, and can be sent again
  #hasFailed = false; // whether the last change did not reach the database
  #waiting = 0;
  #failures = 0;
  #tail = Promise.resolve();

  /** `listener` has `changed()` and `failed(error, lostActions)`. */
  constructor(projectId, annotator, listener) {
    this.#api = `/api/projects/${projectId}`;
    this.#annotator = annotator;
    this.#listener = listener;
    this.#held = new TabMemory(`unsaved in ${projectId}`);
    this.#hasFailed = Boolean(this.held);
    addEventListener("beforeunload", (event) => this.#pending.length && event.preventDefault());
  }

  get isBusy() {
    return this.#waiting > 0;
  }

  get saveState() {
    return this.isBusy ? "saving" : this.#hasFailed ? "unsaved" : "saved";
  }

  get held() {
    return this.#held.read();
  }

  isDeciding(clusterId) {
    return this.#pending.some((action) => action.do === "decide" && action.cluster === clusterId);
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
    this.#pending.push(action);
    return this.#inTurn(async () => {
      if (id !== this.sheet.id) throw staleError("Another document was opened first.");
      const edit = { annotator: this.#annotator, revision: this.sheet.revision, action };
      this.sheet = await this.#save(`documents/${id}/edits`, edit);
      this.#pending.shift();
      return this.sheet;
    });
  }

  /** Send the held edits again. Gives whether they are now saved. */
  async resend() {
    const { document, revision, actions } = this.held;
    if (!(await this.open(document))) return false;
    this.#held.write(null);
    if (this.sheet.revision === revision)
      return (await Promise.all(actions.map((each) => this.edit(each)))).every(Boolean);
    this.#listener.failed(
      staleError("The document has changed meanwhile, and is shown as it is stored."),
      actions,
    );
    return false;
  }

  /** Gives the action that was undone. */
  undo() {
    return this.#inTurn(async () => {
      if (!this.sheet?.last_edit) return null;
      const { sheet, action } = await this.#save("undo", { edit: this.sheet.last_edit });
      this.sheet = sheet;
      return action;
    });
  }

  occurrences(documentId, cluster) {
    return get(`${this.#api}/documents/${documentId}/occurrences`, { cluster });
  }

  async #save(path, body) {
    this.#hasFailed = true; // until the server says otherwise
    const answer = await post(`${this.#api}/${path}`, body);
    this.#hasFailed = false;
    this.#held.write(null);
    return answer;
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
    const { id: document, revision } = this.sheet ?? {};
    if (this.sheet) this.sheet = await get(`${this.#api}/documents/${document}`).catch(() => this.sheet);
    const lost = this.#pending.splice(0);
    this.#failures++;
    if (!isPassing(error)) this.#held.write(null);
    if (lost.length) {
      const earlier =
        this.held?.document === document && this.held.revision === revision ? this.held.actions : [];
      if (isPassing(error)) this.#held.write({ document, revision, actions: [...earlier, ...lost] });
      this.#hasFailed = true;
    }
    this.#listener.failed(error, lost);
  }
}

const staleError = (message) => Object.assign(new Error(message), { status: 409 });
