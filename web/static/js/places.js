// The gazetteer's details of places, fetched once each.

import { post } from "./http.js";

const BATCH = 200;
const features = new Map();

/** For each URL, its GeoJSON feature, or undefined where the gazetteer has none. */
export function placesAt(urls) {
  const missing = [...new Set(urls)].filter((url) => !features.has(url));
  while (missing.length) {
    const batch = missing.splice(0, BATCH);
    const answer = post("/api/places", { urls: batch });
    for (const url of batch)
      features.set(
        url,
        answer.then((found) => found.features.find(({ id }) => id === url)),
      );
    answer.catch(() => batch.forEach((url) => features.delete(url)));
  }
  return Promise.all(urls.map((url) => features.get(url)));
}
