// Requests that may take long. The page shows how far the server has come with them.

import { byId, el } from "./dom.js";
import { get, jsonOf, request } from "./http.js";

const POLL_MS = 300;

/** Like `request`. A bar appears unless the answer comes at once. */
export async function requestWithProgress(path, options = {}) {
  const name = Math.random().toString(36).slice(2);
  const panel = byId("working");
  const [label, bar] = panel.children;
  let isDone = false;

  async function poll() {
    if (isDone) return;
    const step = await get(`/api/progress/${name}`).catch(() => null);
    if (isDone) return;
    const { doing = "Working", done, total } = step ?? {};
    const counted = done
      ? `: ${[done, total]
          .filter(Boolean)
          .map((n) => n.toLocaleString())
          .join(" of ")}`
      : "…";
    label.textContent = doing + counted;
    if (total) Object.assign(bar, { max: total, value: done });
    else bar.removeAttribute("value");
    panel.hidden = false;
    setTimeout(poll, POLL_MS);
  }

  setTimeout(poll, POLL_MS);
  try {
    return await request(path, { ...options, headers: { ...options.headers, "X-Progress": name } });
  } finally {
    isDone = panel.hidden = true;
  }
}

export const jsonWithProgress = async (path, options) => jsonOf(await requestWithProgress(path, options));

/** Have the browser save the answer, under the name that the server gives it. */
export async function downloadWithProgress(path, options) {
  const response = await requestWithProgress(path, options);
  const disposition = response.headers.get("Content-Disposition");
  const [, name] = disposition.match(/filename\*=UTF-8''([^;]+)/) ?? disposition.match(/filename="?([^";]+)/);
  const href = URL.createObjectURL(await response.blob());
  el("a", { href, download: decodeURIComponent(name) }).click();
  URL.revokeObjectURL(href);
}
