// How a page gets its user's work to the server, and says whether it has.

import { byId, el, fill, reporting, signInIfEnded } from "./dom.js";

const LABELS = { saved: "Saved", saving: "Saving…", unsaved: "Not saved" };

/** A value that outlasts a reload and a new sign-in, but not the tab. Each user of the tab has their own. */
export class TabMemory {
  #key;

  constructor(name) {
    this.#key = JSON.stringify([name, document.body.dataset.user]);
  }

  read() {
    return JSON.parse(sessionStorage.getItem(this.#key));
  }

  /** Null forgets it. Gives false where the browser has no room. */
  write(value) {
    sessionStorage.removeItem(this.#key);
    try {
      if (value != null) sessionStorage.setItem(this.#key, JSON.stringify(value));
      return true;
    } catch {
      return false;
    }
  }
}

/** Show a message in the page's #failure, with a button for each of `actions`, by its label. */
export function showFailure(message, actions = {}) {
  const buttons = Object.entries(actions).map(([label, action]) => [
    " ",
    el("button", { type: "button", class: "compact", onclick: reporting(action) }, label),
  ]);
  fill(byId("failure"), message, buttons);
}

const unsavedChanges = () => new TabMemory(`unsaved at ${location.pathname}`);

/** Whether this page was left, or reloaded, before its changes were saved. */
export const hasUnsavedChanges = () => Boolean(unsavedChanges().read());

const DEFAULT_HOOKS = {
  changed() {}, // a turn has ended
  recover() {}, // after a failure, and before it is shown
  failed(_changes) {}, // these were not saved
  resent() {}, // "Save again" has worked
  isFinal: (_error) => false, // whether the changes can never be saved, and so are given up
  hasDraft: () => false, // whether the page holds work that is not ready to send
};

/**
 * Changes on their way to the server. They go one at a time and in order, so the user can move on, and each is
 * kept until it is acknowledged, through a reload or a new sign-in too. The page's #saved says how they stand.
 */
export class SaveQueue {
  #memory = unsavedChanges();
  pending = this.#memory.read() ?? [];
  #send;
  #hooks;
  #tail = Promise.resolve();
  #waiting = 0; // turns
  #failures = 0;
  #hasGivenUp = false; // on the last change
  #isSigningIn = false;

  /** `send(change)` may be called again for a change whose answer was lost, and must not apply it twice. */
  constructor(send, hooks = {}) {
    this.#send = send;
    this.#hooks = { ...DEFAULT_HOOKS, ...hooks };
    addEventListener("online", () => this.pending.length && this.flush());
    addEventListener("beforeunload", (event) => {
      if (this.pending.length && !this.#isSigningIn) event.preventDefault();
    });
  }

  get isBusy() {
    return this.#waiting > 0;
  }

  /** Gives whether the change was saved. */
  add(change) {
    this.pending.push(change);
    this.#remember();
    return this.flush();
  }

  /** Gives whether the changes so far are saved. */
  async flush() {
    return Boolean(await this.afterSaving(() => true));
  }

  /** Run a task once the changes so far are saved. Gives its result, or undefined if it or one of them fails. */
  afterSaving(task) {
    const [due, failuresBefore] = [new Set(this.pending), this.#failures];
    this.#waiting++;
    showFailure("");
    this.showState();
    return (this.#tail = this.#tail.then(async () => {
      try {
        if (failuresBefore !== this.#failures) return;
        while (due.has(this.pending[0])) await this.#sendFirst();
        return await task();
      } catch (error) {
        await this.#fail(error);
      } finally {
        this.#waiting--;
        this.#remember();
        this.showState();
        this.#hooks.changed();
      }
    }));
  }

  showState() {
    const isUnsaved = this.pending.length || this.#hasGivenUp || this.#hooks.hasDraft();
    const state = this.isBusy ? "saving" : isUnsaved ? "unsaved" : "saved";
    byId("saved").textContent = LABELS[state];
    byId("saved").dataset.state = state;
  }

  async #sendFirst() {
    await this.#send(this.pending[0]);
    this.pending.shift();
    this.#hasGivenUp = false;
    this.#remember();
  }

  async #fail(error) {
    await this.#hooks.recover();
    this.#failures++;
    const unsaved = [...this.pending];
    if (unsaved.length && this.#hooks.isFinal(error)) [this.pending, this.#hasGivenUp] = [[], true];
    this.#isSigningIn = error.status === 401;
    if (signInIfEnded(error)) return;
    const actions = { "Save again": () => this.#resend(), "Discard what is not saved": () => this.#discard() };
    showFailure(withLoss(error.message, unsaved.length), this.pending.length ? actions : {});
    this.#hooks.failed(unsaved);
  }

  async #resend() {
    if (await this.flush()) await this.#hooks.resent();
  }

  #discard() {
    this.pending = [];
    this.#remember();
    location.reload();
  }

  #remember() {
    this.#memory.write(this.pending.length ? this.pending : null);
  }
}

function withLoss(message, count) {
  if (count > 1) return `${message} Your last ${count} changes were not saved.`;
  return count && !message.includes("not saved") ? `${message} Your last change was not saved.` : message;
}
