// An article's text with its mentions as buttons.

import { el, fill } from "/static/js/dom.js";
import { slicer } from "/static/js/offsets.js";

/** Fill `container`, and return a {span, words, node} for each mention. `onPick` gets the one that is picked. */
export function showArticle(container, article, onPick) {
  const slice = slicer(article.text);
  const pieces = [];
  let position = 0;
  const mentions = article.mentions.map((span) => {
    const [start, end] = span;
    const words = slice(start, end);
    const node = el("span", {
      class: "mention",
      role: "button",
      tabindex: -1,
      onclick: () => onPick(mention),
      onkeydown: (event) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        onPick(mention);
      },
    }, words);
    const mention = { span, words, node };
    if (start >= position) {
      pieces.push(slice(position, start), node);
    } else {
      // It overlaps the one before, so it is repeated in brackets, where it can be picked by itself.
      pieces.push(slice(position, end), " [", node, "]");
    }
    position = Math.max(position, end);
    return mention;
  });
  fill(container, pieces, slice(position));
  return mentions;
}

/** Let Tab stop at this one mention of an article. The arrow keys reach the others. */
export function setTabStop(mentions, stop) {
  for (const mention of mentions) mention.node.tabIndex = mention === stop ? 0 : -1;
}
