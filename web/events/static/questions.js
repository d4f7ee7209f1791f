// A link's four questions. A digit answers the one that is outlined.

export class Questions {
  #form;
  #sets;
  #next = -1; // the question that a digit answers, or -1 for none
  #onAnswer;

  constructor(form, onAnswer) {
    [this.#form, this.#onAnswer] = [form, onAnswer];
    this.#sets = [...form.querySelectorAll("fieldset")];
    form.addEventListener("focusin", ({ target }) => this.#outline(this.#numberOf(target)));
    form.addEventListener("click", ({ target }) => target.type === "radio" && this.#answered(target));
    document.addEventListener("keydown", (event) => {
      if (form.hidden || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
      const answer = /^\d$/.test(event.key) && this.#sets[this.#next]?.elements[Number(event.key) - 1];
      if (!answer) return;
      answer.checked = true;
      this.#answered(answer);
      this.#focus();
    });
  }

  /** The number of each answer, or -1 where there is none yet. */
  get answers() {
    return this.#sets.map((set) => [...set.elements].findIndex(({ checked }) => checked));
  }

  get isHalfAnswered() {
    return !this.#form.hidden && this.answers.includes(-1) && this.answers.some((answer) => answer >= 0);
  }

  open(answers = []) {
    this.#form.reset();
    answers.forEach((answer, number) => (this.#sets[number].elements[answer].checked = true));
    this.#form.hidden = false;
    this.resume();
  }

  /** Go to the first question that lacks an answer, or else to the first. */
  resume() {
    this.#outline(Math.max(this.answers.indexOf(-1), 0));
    this.#focus();
  }

  close() {
    this.#form.hidden = true;
  }

  #answered(radio) {
    const following = this.#numberOf(radio) + 1;
    const unanswered = this.answers.indexOf(-1);
    this.#outline(unanswered >= 0 ? unanswered : following);
    this.#onAnswer(unanswered >= 0 ? null : this.answers);
  }

  #numberOf(node) {
    return this.#sets.findIndex((set) => set.contains(node));
  }

  #outline(number) {
    this.#next = number;
    this.#sets.forEach((set, its) => set.classList.toggle("next", its === number));
  }

  #focus() {
    const set = this.#sets[this.#next];
    (set ? (set.querySelector(":checked") ?? set.elements[0]) : this.#form.elements.done).focus();
  }
}
