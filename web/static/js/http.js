// Calls to our own server. A failure is an Error with the server's message and its `status`.

export async function request(path, options) {
  const response = await fetch(path, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The server cannot be reached.");
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => null);
  const message = body?.error?.message ?? `The server answered ${response.status}.`;
  throw Object.assign(new Error(message), { status: response.status });
}

/** A hotel's network or a proxy may answer in the server's place, and a connection may break half way. */
export const jsonOf = (response) =>
  response.json().catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The server's answer did not arrive.");
  });

export function withQuery(path, parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value != null && value !== "");
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

export const asJson = (body, method = "POST") => ({
  method,
  headers: { "Content-Type": "application/json" },
  body: JSON.stringify(body),
});

export async function get(path, parameters = {}, signal = undefined) {
  return jsonOf(await request(withQuery(path, parameters), { signal }));
}

export async function post(path, body, method = "POST") {
  return jsonOf(await request(path, asJson(body, method)));
}
