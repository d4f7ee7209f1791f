// What a page says about its user's work, and where it keeps what the server does not have.

const LABELS = { saved: "Saved", saving: "Saving…", unsaved: "Not saved" };

/** `state` is "saved", "saving" or "unsaved". */
export function showSaveState(node, state) {
  node.textContent = LABELS[state];
  node.dataset.state = state;
}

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
