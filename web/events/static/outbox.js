// Changes on their way to the server. They go one at a time and in order, and each is kept until it is
// acknowledged, through a reload or a new sign-in too.

import { byId, signInIfEnded } from "/static/js/dom.js";
import { TabMemory } from "/static/js/saving.js";

export class Outbox {
  #memory = new TabMemory(`unsaved at ${location.pathname}`);
  pending = this.#memory.read() ?? [];
  #send;
  #onChange;
  #sending = null;
  #hasFailed = false;

  /** `send(change)` must be safe to repeat. */
  constructor(send, onChange) {
    [this.#send, this.#onChange] = [send, onChange];
    byId("retry").onclick = () => this.flush();
    byId("discard").onclick = () => {
      this.pending = [];
      this.#memory.write(null);
      location.reload();
    };
    addEventListener("online", () => this.flush());
    addEventListener("beforeunload", (event) => this.pending.length && event.preventDefault());
  }

  get state() {
    return !this.pending.length ? "saved" : this.#hasFailed ? "unsaved" : "saving";
  }

  add(change) {
    this.pending.push(change);
    this.#memory.write(this.pending);
    const flushed = this.flush();
    this.#onChange();
    return flushed;
  }

  /** Gives whether everything is now saved. */
  async flush() {
    await (this.#sending ??= this.#sendAll().finally(() => (this.#sending = null)));
    return !this.pending.length;
  }

  async #sendAll() {
    this.#hasFailed = false;
    byId("trouble").hidden = true;
    try {
      while (this.pending.length) {
        this.#onChange();
        await this.#send(this.pending[0]);
        this.pending.shift();
        this.#memory.write(this.pending.length ? this.pending : null);
      }
    } catch (error) {
      this.#hasFailed = true;
      if (!signInIfEnded(error)) showTrouble(`Your last changes are not saved. ${error.message}`);
      byId("discard").hidden = false;
    }
    this.#onChange();
  }
}

export function showTrouble(message) {
  byId("trouble").firstElementChild.textContent = message;
  byId("trouble").hidden = false;
}
