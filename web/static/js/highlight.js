// Text, list and map light one another up: all elements with the same `data-key` are one thing.

const withKey = (key) => (key ? document.querySelectorAll(`[data-key="${CSS.escape(key)}"]`) : []);

function move(className, key) {
  for (const node of document.querySelectorAll(`.${className}`)) node.classList.remove(className);
  for (const node of withKey(key)) node.classList.add(className);
}

let lit;

for (const type of ["pointerover", "focusin"]) {
  document.addEventListener(type, (event) => {
    const key = event.target.closest?.("[data-key]")?.dataset.key;
    if (key !== lit) move("lit", (lit = key));
  });
}

export const markSelected = (key) => move("selected", key);

/** Scroll a pane, and never the page, so that `node` is in view. */
export function reveal(pane, node) {
  if (!node) return;
  const frame = pane.getBoundingClientRect();
  const box = node.getBoundingClientRect();
  if (box.top < frame.top || box.bottom > frame.bottom) {
    pane.scrollTop += box.top - frame.top - Math.max(0, frame.height - box.height) / 3;
  }
}
