// The gazetteer's details of places, fetched once each. A user's own places may share a URL, so a place is
// known by its URL and its point.

import { post } from "./http.js";

const BATCH = 200;
const features = new Map();

export const hasPoint = (place) => place?.lat != null && place.lon != null;
export const pointOf = (place) => (hasPoint(place) ? [place.lat, place.lon] : null);

const PUBLIC_ENTRY = /^https:\/\/[\w.-]+\.(openstreetmap|geonames|wikidata|wikipedia)\.org\//;

/** For two of {url, lat, lon}. */
export const isSamePlace = (one, other) =>
  Boolean(one?.url) &&
  one.url === other?.url &&
  (PUBLIC_ENTRY.test(one.url) || !hasPoint(one) || !hasPoint(other) || keyOf(one) === keyOf(other));

const keyOf = (place) => JSON.stringify([place.url, pointOf(place)]);

/** For each place, its GeoJSON feature, or undefined where the gazetteer has none. */
export function placesAt(places) {
  const missing = [...new Map(places.map((place) => [keyOf(place), place]))].filter(
    ([key]) => !features.has(key),
  );
  while (missing.length) {
    const batch = missing.splice(0, BATCH);
    const asked = batch.map(([, place]) => place);
    const answer = post("/api/places", { urls: asked.map(({ url }) => url), points: asked.map(pointOf) });
    for (const [key, place] of batch)
      features.set(
        key,
        answer.then((found) => nearest(found.features, place)),
      );
    answer.catch(() => batch.forEach(([key]) => features.delete(key)));
  }
  return Promise.all(places.map((place) => features.get(keyOf(place))));
}

function nearest(found, { url, lat = 0, lon = 0 }) {
  const distance = ({ properties }) => Math.hypot(properties.lat - lat, properties.lon - lon);
  return found.filter(({ id }) => id === url).sort((a, b) => distance(a) - distance(b))[0];
}
