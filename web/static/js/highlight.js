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

let selected;

/** With no key given, marks the same again, on elements that have come or come back since. */
export const markSelected = (key = selected) => move("selected", (selected = key));

/** Bring the card of a pin into view, and frame it. */
export function showCard(key) {
  move("picked", key);
  const card = [...withKey(key)].find((node) => node.closest(".scroll"));
  reveal(card?.closest(".scroll"), card);
}

/** Scroll a pane so that `node` is in view. On a phone the pane may not scroll, and then the page does. */
export function reveal(pane, node) {
  if (!node) return;
  const scrollsItself = pane.scrollHeight > pane.clientHeight;
  const map = document.getElementById("map");
  const underMap = getComputedStyle(map).position === "sticky" ? map.offsetHeight : 0;
  const frame = scrollsItself
    ? pane.getBoundingClientRect()
    : new DOMRect(0, underMap, 0, innerHeight - underMap);
  const box = node.getBoundingClientRect();
  if (box.top >= frame.top && box.bottom <= frame.bottom) return;
  const scroller = scrollsItself ? pane : document.scrollingElement;
  scroller.scrollTop += box.top - frame.top - Math.max(0, frame.height - box.height) / 3;
}
