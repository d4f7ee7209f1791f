// Building the page. Strings only ever become text nodes, so no data can become markup.

export const byId = (id) => document.getElementById(id);

/** el("a", {class: "x", onclick}, "text", child). Null and false attributes and children are left out. */
export function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, children);
}

export function fill(node, ...children) {
  const fragment = new DocumentFragment();
  for (const child of children.flat(Infinity)) if (child || child === 0) fragment.append(child);
  node.replaceChildren(fragment);
  return node;
}

/** A link for an http(s) address, and plain text for any other. */
export function webLink(url, label = url) {
  return /^https?:\/\//i.test(url)
    ? el("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, label)
    : el("span", {}, label);
}

let toastTimer;

export function toast(message, { failed = false } = {}) {
  const node = byId("toast");
  node.textContent = message;
  node.classList.toggle("failed", failed);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (node.textContent = ""), failed ? 8000 : 3000);
}

/** If the error is that the session has ended, go to sign-in, which leads back here. Gives whether it was. */
export function signInIfEnded(error) {
  if (error.status !== 401) return false;
  location.assign(`/signin?${new URLSearchParams({ ended: "", next: location.pathname + location.search })}`);
  return true;
}

/** Wrap an event handler so that its failure is shown. */
export const reporting =
  (handler) =>
  async (...values) => {
    try {
      await handler(...values);
    } catch (error) {
      if (error.name !== "AbortError" && !signInIfEnded(error)) toast(error.message, { failed: true });
    }
  };

/** Handle a form in script, with its button disabled until the handler ends. */
export function onSubmit(form, handler) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const button = form.querySelector("button:not([type=button])");
    if (button.disabled) return;
    button.disabled = true;
    await reporting(handler)(new FormData(form));
    button.disabled = false;
  });
}

const DOUBLE_TAP_MS = 400;

/** The second click of a pair would land on whatever the first one brought up, before anyone has seen it. */
export function ignoreDoubleClicks(container) {
  let lastTap = -Infinity; // not every touch screen counts its taps
  const guard = (event) => {
    if (!event.target.closest("button")) return;
    const isTap = event.pointerType === "touch";
    const isRepeat = event.detail > 1 || (isTap && event.timeStamp - lastTap < DOUBLE_TAP_MS);
    if (isTap) lastTap = event.timeStamp;
    if (!isRepeat) return;
    event.stopPropagation();
    event.preventDefault();
  };
  container.addEventListener("click", guard, { capture: true });
}

/** Call `actions[event.key]` for keys pressed outside fields and dialogs. */
export function onKeys(actions) {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (event.target.closest("input:not([type=checkbox]), textarea, select, dialog")) return;
    if (event.key === "Enter" && event.target.closest("a, button, summary, [role=button]")) return;
    const action = actions[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    if (!action) return;
    event.preventDefault();
    reporting(action)(event);
  });
}
