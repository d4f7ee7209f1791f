// The annotation page: step through the left article's mentions, and link each to mentions on the right.

import { byId, el, fill, onKeys, onSubmit, reporting } from "/static/js/dom.js";
import { get, post } from "/static/js/http.js";
import { showArticle } from "./article.js";

const api = `/api${location.pathname}`;
const { articles, sheet } = await get(api);
const form = byId("questions");
const questions = [...form.querySelectorAll("fieldset")].map((set) => [...set.elements]);

const left = showArticle(byId("left"), articles[0], goTo);
const right = showArticle(byId("right"), articles[1], ask);
const sameSpan = (one, other) => one[0] === other[0] && one[1] === other[1];
const linksOf = (mention) => sheet.links.filter((link) => sameSpan(link.left, mention.span));
const linkTo = (mention) => linksOf(current).find((link) => sameSpan(link.right, mention.span));

let current = left.findLast((mention) => !sheet.finished && linksOf(mention).length) ?? left[0];
let furthest = sheet.finished ? left.length - 1 : 0;
let asked = null; // the mention on the right whose questions are open
let question = 0; // the one that the next digit answers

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
  byId("position").textContent = `Mention ${position + 1} of ${left.length}`;
  byId("previous").disabled = position === 0;
  byId("next").disabled = position === left.length - 1;
  const linked = right.filter(linkTo);
  fill(
    byId("links"),
    el("span", {}, el("strong", {}, current.words), linked.length ? " is the same event as" : " has no link."),
    linked.map((mention) => el("button", { type: "button", class: "compact", onclick: () => ask(mention) }, mention.words)),
  );
  form.hidden = !asked;
  byId("summary").hidden = Boolean(asked);
  for (const mention of [current, asked]) mention?.node.scrollIntoView({ block: "nearest" });
}

function goTo(mention) {
  current = mention ?? current;
  asked = null;
  draw();
}

function ask(mention) {
  asked = mention;
  question = 0;
  const link = linkTo(mention);
  form.reset();
  link?.answers.forEach((answer, number) => (questions[number][answer].checked = true));
  byId("asked").textContent = `“${current.words}” on the left, and “${mention.words}” on the right`;
  byId("unlink").hidden = !link;
  draw();
  questions[0][link?.answers[0] ?? 0].focus();
}

// Saves go one at a time, each on the last one's result, and the page shows only what the server holds.
let saving = Promise.resolve();

function save(change) {
  saving = saving.catch(() => {}).then(async () => {
    byId("saved").textContent = "Not saved yet";
    const changed = { ...sheet, ...change() };
    Object.assign(sheet, changed, await post(api, changed, "PUT"));
    byId("saved").textContent = "Saved";
  });
  return saving;
}

async function setLink(answers) {
  const [one, other] = [current, asked];
  const isOther = (link) => !(sameSpan(link.left, one.span) && sameSpan(link.right, other.span));
  const added = answers ? [{ left: one.span, right: other.span, answers }] : [];
  await save(() => ({ links: [...sheet.links.filter(isOther), ...added] }));
  if (current === one && asked === other) closeQuestions();
  else draw();
}

function closeQuestions() {
  const { node } = asked;
  goTo(current);
  node.focus();
}

async function finish() {
  if (asked) throw new Error("Save or cancel the open link first.");
  const unseen = left.length - 1 - furthest;
  if (unseen && !confirm(`You have not stepped through the last ${unseen} mentions. Finish, with no link for them?`)) return;
  await save(() => ({ finished: true }));
  location.assign(byId("finish").dataset.next);
}

const step = (by) => () => goTo(left[left.indexOf(current) + by]);
byId("previous").onclick = step(-1);
byId("next").onclick = step(1);
byId("cancel").onclick = closeQuestions;
byId("unlink").onclick = reporting(() => setLink(null));
byId("finish").onclick = reporting(finish);
onKeys({ ArrowLeft: step(-1), ArrowRight: step(1) });
onSubmit(form, () => setLink(questions.map((answers) => answers.findIndex(({ checked }) => checked))));
form.addEventListener("focusin", ({ target }) => {
  question = Math.max(questions.findIndex((answers) => answers.includes(target)), 0);
});
form.addEventListener("keydown", (event) => {
  if (event.key === "Escape") return closeQuestions();
  const answer = !event.ctrlKey && !event.metaKey && !event.altKey && questions[question][Number(event.key) - 1];
  if (!answer) return;
  answer.checked = true;
  (questions[question + 1]?.[0] ?? answer).focus();
});
draw();
