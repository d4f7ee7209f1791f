// The annotation page: step through the left article's mentions, and link each to mentions on the right.

import { byId, el, fill, onKeys, reporting, signInIfEnded, toast } from "/static/js/dom.js";
import { get, post } from "/static/js/http.js";
import { hasUnsavedChanges, SaveQueue, showFailure } from "/static/js/saving.js";
import { setTabStop, showArticle } from "./article.js";
import { Questions } from "./questions.js";

const api = `/api${location.pathname}`;
const sameSpan = (one, other) => one[0] === other[0] && one[1] === other[1];
const goToNextPair = () => location.assign(byId("finish").dataset.next);

function refuse(message, label, action) {
  showFailure(message, { [label]: action });
  for (const id of ["previous", "next", "finish"]) byId(id).disabled = true;
}

function annotate({ articles, sheet }) {
  const form = byId("questions");
  let isFinishing = false; // "Finish this pair" was the last thing done
  const queue = new SaveQueue((change) => post(api, change, "PUT"), {
    hasDraft: () => asked && !linkTo(asked),
    resent: () => isFinishing && goToNextPair(),
  });
  const questions = new Questions(form, (answers) => (answers ? setLink(answers) : queue.showState()));
  const left = showArticle(byId("left"), articles[0], goTo);
  const right = showArticle(byId("right"), articles[1], ask);
  const linksOf = (mention) => sheet.links.filter((link) => sameSpan(link.left, mention.span));
  const linkTo = (mention) => linksOf(current).find((link) => sameSpan(link.right, mention.span));

  const held = queue.pending.at(-1);
  if (held) sheet = { ...held, revision: held.revision + 1 };
  let current = left.findLast((mention) => !sheet.finished && linksOf(mention).length) ?? left[0];
  let furthest = sheet.finished ? left.length - 1 : 0;
  let asked = null; // the mention on the right whose questions are open
  let pointed = null; // the one on the right that the keyboard was last on

  function draw() {
    const position = left.indexOf(current);
    furthest = Math.max(furthest, position);
    for (const mention of left) {
      mention.node.classList.toggle("current", mention === current);
      mention.node.classList.toggle("linked", linksOf(mention).length > 0);
    }
    for (const mention of right) {
      mention.node.classList.toggle("current", Boolean(linkTo(mention)));
      mention.node.classList.toggle("asked", mention === asked);
      mention.node.setAttribute("aria-pressed", Boolean(linkTo(mention)));
    }
    setTabStop(left, current);
    setTabStop(right, pointed ?? right[0]);
    byId("position").textContent = `Mention ${position + 1} of ${left.length}`;
    byId("previous").disabled = position === 0;
    byId("next").disabled = position === left.length - 1;
    const linked = right.filter(linkTo);
    const verdict = linked.length ? " is the same event as" : " has no link.";
    fill(
      byId("links"),
      el("span", {}, el("strong", {}, current.words), verdict),
      linked.map((each) =>
        el("button", { type: "button", class: "compact", onclick: () => ask(each) }, each.words),
      ),
    );
    byId("summary").hidden = Boolean(asked);
    byId("unlink").hidden = !(asked && linkTo(asked));
    byId("cancel").hidden = !byId("unlink").hidden;
    for (const mention of [current, asked]) mention?.node.scrollIntoView({ block: "nearest" });
    queue.showState();
  }

  /** A link with only some of its answers cannot be saved, so it is never left behind without a word. */
  function mayLeaveQuestions() {
    if (!questions.isHalfAnswered) return true;
    toast("Answer the remaining questions, or cancel this link.", { failed: true });
    questions.resume();
    return false;
  }

  function closeQuestions() {
    questions.close();
    asked?.node.focus();
    asked = null;
    draw();
  }

  function goTo(mention) {
    if (!mayLeaveQuestions()) return;
    current = mention ?? current;
    closeQuestions();
  }

  function ask(mention) {
    if (!mayLeaveQuestions()) return;
    asked = pointed = mention;
    byId("asked").textContent = `“${current.words}” on the left, and “${mention.words}” on the right`;
    questions.open(linkTo(mention)?.answers);
    draw();
  }

  function point(by) {
    if (!mayLeaveQuestions()) return;
    closeQuestions();
    pointed = right[right.indexOf(pointed) + by] ?? pointed ?? right[0];
    setTabStop(right, pointed);
    pointed.node.focus();
  }

  function save(change) {
    isFinishing = Boolean(change.finished);
    const changed = { ...sheet, ...change };
    sheet = { ...changed, revision: changed.revision + 1 };
    return queue.add(changed);
  }

  function setLink(answers) {
    const replaced = linkTo(asked);
    const others = sheet.links.filter((link) => link !== replaced);
    save({ links: answers ? [...others, { left: current.span, right: asked.span, answers }] : others });
    draw();
  }

  async function finish() {
    if (asked && !linkTo(asked)) throw new Error("Answer the open link's questions, or cancel it.");
    const unseen = left.length - 1 - furthest;
    const warning = `You have not stepped through the last ${unseen} mentions. Finish, with no link for them?`;
    if (unseen && !confirm(warning)) return;
    if (await save({ finished: true })) goToNextPair();
  }

  const step = (by) => () => goTo(left[left.indexOf(current) + by]);
  const keys = { ArrowLeft: step(-1), ArrowRight: step(1), Escape: closeQuestions };
  byId("previous").onclick = keys.ArrowLeft;
  byId("next").onclick = keys.ArrowRight;
  byId("cancel").onclick = closeQuestions;
  byId("unlink").onclick = () => (setLink(null), closeQuestions());
  byId("finish").onclick = reporting(finish);
  form.onsubmit = (event) => (event.preventDefault(), closeQuestions());
  onKeys({ ...keys, ArrowUp: () => point(-1), ArrowDown: () => point(1) });
  // On a radio button, the browser would take ← and → for a change of answer.
  form.addEventListener("keydown", (event) => {
    if (event.target.type !== "radio" || !keys[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    keys[event.key]();
  });
  addEventListener("beforeunload", (event) => questions.isHalfAnswered && event.preventDefault());
  draw();
  queue.flush();
}

const task = await get(api).catch((error) => {
  if (!signInIfEnded(error))
    refuse(`The articles could not be loaded. ${error.message}`, "Try again", () => location.reload());
});
// Unsaved work on a pair that others have taken is sent all the same, so that the page says why it is refused.
if (task && (task.is_open || hasUnsavedChanges())) annotate(task);
else if (task) refuse("This pair of articles needs no vote from you.", "Go to your next pair", goToNextPair);
