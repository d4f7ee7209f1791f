// On the shared map: numbered candidates, and a document's other places in the order of the journey.

import { asCandidate } from "./clusters.js";
import { el } from "./dom.js";
import { markSelected } from "./highlight.js";
import { get } from "./http.js";
import { hasPoint, isSamePlace, placesAt } from "./places.js";

const SHAPES_ON_A_JOURNEY = 60;
const STOPS_WITH_REPEATS = 40; // of more, as in a table, each place gets one marker
const PLAUSIBLE = 0.05;
const NEIGHBOUR_METRES = 20_000;

/** What `GeoMap.fit` takes. */
const toFit = ({ lat, lon, url, place }) => ({ lat, lon, url, kind: place?.kind });

export class PlaceMap {
  #map;
  #stopMarkers;
  #pins;
  #shapes = { journey: L.layerGroup(), candidates: L.layerGroup() };
  #stops = [];
  #located = []; // the candidates that have a position, by their index
  #drawn = {};
  #onClick;
  #holdsView = false; // while a click on the map is handled: the reader is looking at the place already

  constructor(node) {
    const settings = JSON.parse(node.dataset.settings);
    const loadBasemap = (view, signal) => get("/api/basemap", view, signal);
    this.#map = new GeoMap(node, { ...settings, loadBasemap });
    const [west, south, east, north] = settings.extent;
    const across = west > east ? east + 360 - west : east - west;
    this.#map.fit([
      { lat: south, lon: west },
      { lat: south, lon: west + across / 2 }, // which says which way round the world it reaches
      { lat: north, lon: east },
    ]);
    this.#stopMarkers = this.#map.addMarkers();
    this.#pins = this.#map.addMarkers();
    for (const shapes of Object.values(this.#shapes)) shapes.addTo(this.#map.leaflet);
    // A move takes markers out of their bubbles.
    this.#map.leaflet.on("moveend", () => queueMicrotask(markSelected));
  }

  /** `onPick(key)` hears of a click on one. Rows of a table are no journey, so `joined` may be false. */
  showJourney(clusters, onPick, { joined = true } = {}) {
    const stops = withoutRepeats(clusters.filter(({ link }) => hasPoint(link)));
    const state = stops.map(({ key, letter, link }) => [key, letter, link.best_url, link.lat]);
    if (!this.#changed("journey", state)) return;
    this.#stops = stops.map(({ link }) => toFit(asCandidate(link)));
    const shapes = this.#shapes.journey.clearLayers();
    if (joined)
      L.polyline(this.#stops, { className: "route", interactive: false, joinsPlaces: true }).addTo(shapes);
    this.#stopMarkers.show(
      stops.map(({ link: { lat, lon }, key, hue, letter, label }) => {
        const face = el("span", { class: `chip ${hue}`, "data-key": key }, letter);
        return { lat, lon, face, label, onPick: () => this.#holdingView(() => onPick(key)) };
      }),
    );
    const outlined = stops.filter(({ link }) => link.best_url).slice(0, SHAPES_ON_A_JOURNEY);
    const places = outlined.map(({ link }) => asCandidate(link));
    this.#withFeatures("journey", places, (features) =>
      outlined.forEach(({ hue, key }, index) => addShape(shapes, features[index], `shape ${hue}`, key)),
    );
  }

  /** `best` is the link's own place. Unless `stay`, the view moves to those that are plausible. */
  showCandidates(candidates, { best, onPick = () => {}, stay = false } = {}) {
    const state = [best, ...candidates].map((place) => [place?.url, place?.lat]);
    if (!this.#changed("candidates", state)) return;
    const shapes = this.#shapes.candidates.clearLayers();
    const isBest = (index) => isSamePlace(candidates[index], best);
    const isPlausible = (_, index) => !index || isBest(index) || (candidates[index].score ?? 1) >= PLAUSIBLE;
    let moves = !stay && !this.#holdsView;
    const pin = (places) => {
      this.#located = places.map((place) => hasPoint(place) && toFit(place));
      const pins = places.flatMap((place, index) => {
        if (!hasPoint(place)) return [];
        const attributes = { class: `pin${isBest(index) ? " best" : ""}`, "data-key": `candidate:${index}` };
        const face = el("span", attributes, candidates[index].number ?? index + 1);
        const label = place.place?.name ?? place.url;
        return {
          lat: place.lat,
          lon: place.lon,
          face,
          label,
          onPick: () => onPick(index),
          isBest: isBest(index),
        };
      });
      this.#pins.show(
        pins.sort((a, b) => b.isBest - a.isBest),
        { gathers: false },
      );
    };
    pin(candidates);
    if (hasPoint(best) && best.radius_m)
      L.circle(best, { radius: best.radius_m, className: "shape reach", interactive: false }).addTo(shapes);
    this.#withFeatures("candidates", candidates, (features) => {
      const isNewlyLocated = (candidate, index) => !hasPoint(candidate) && features[index];
      if (candidates.some(isNewlyLocated))
        pin(
          candidates.map((each, index) => (isNewlyLocated(each, index) ? features[index].properties : each)),
        );
      features.forEach((feature, index) => {
        const classes = `shape candidate-shape${!best || isBest(index) ? " best" : ""}`;
        if (feature) this.#located[index].shape = addShape(shapes, feature, classes, `candidate:${index}`);
      });
      if (moves) this.#map.fit(this.#withNeighbour(this.#located.filter(isPlausible).filter(Boolean)));
      moves = false; // not again, when a failed request is repeated
    });
  }

  locate(index) {
    if (this.#located[index]) this.#map.fit([this.#located[index]]);
  }

  fitJourney() {
    if (!this.#holdsView) this.#map.fit(this.#stops);
  }

  /** Call `handler({lat, lon})` at the next click. Null cancels. */
  awaitPoint(handler) {
    const { leaflet } = this.#map;
    if (this.#onClick) leaflet.off("click", this.#onClick);
    leaflet.getContainer().classList.toggle("picking", Boolean(handler));
    this.#onClick =
      handler &&
      (({ latlng }) => handler({ lat: Math.max(-90, Math.min(90, latlng.lat)), lon: latlng.wrap().lng }));
    if (handler) leaflet.on("click", this.#onClick);
  }

  get centre() {
    const { lat, lng } = this.#map.leaflet.getCenter().wrap();
    return { lat, lon: lng };
  }

  /** Call when markers have been shown or hidden by their style. */
  arrange() {
    this.#map.arrange();
  }

  #holdingView(action) {
    this.#holdsView = true;
    try {
      action();
    } finally {
      this.#holdsView = false;
    }
  }

  /** A lone point says little, so the view takes in the nearest other place of the document too. */
  #withNeighbour(places) {
    if (!places.length) return places;
    const distance = (stop) => L.latLng(places[0]).distanceTo(stop);
    const [nearest] = this.#stops
      .filter((stop) => distance(stop) > 0 && distance(stop) < NEIGHBOUR_METRES)
      .sort((a, b) => distance(a) - distance(b));
    return nearest ? [...places, nearest] : places;
  }

  #changed(layer, state) {
    const before = this.#drawn[layer];
    if (before?.json === JSON.stringify(state)) return false;
    return (this.#drawn[layer] = { json: JSON.stringify(state) });
  }

  /** Geometry arrives later, and is dropped if the layer has been drawn again meanwhile. */
  async #withFeatures(layer, places, draw, drawing = this.#drawn[layer]) {
    const features = await placesAt(places).catch(() => null);
    if (drawing !== this.#drawn[layer]) return;
    draw(features ?? []);
    if (features) return this.#map.notices.clear(layer);
    const retry = () => this.#withFeatures(layer, places, draw, drawing);
    this.#map.notices.show(
      layer,
      `The outlines of the ${layer === "journey" ? "places" : layer} did not load.`,
      retry,
    );
  }
}

function withoutRepeats(stops) {
  if (stops.length <= STOPS_WITH_REPEATS) return stops;
  const seen = new Set();
  const keyOf = ({ link }) => `${link.best_url} ${link.lat} ${link.lon}`;
  return stops.filter((stop) => !seen.has(keyOf(stop)) && seen.add(keyOf(stop)));
}

function addShape(group, feature, className, key) {
  if (!feature) return null;
  const parts = feature.geometry.geometries ?? [feature.geometry];
  const shape = L.geoJSON(
    parts.filter(({ type }) => !type.endsWith("Point")),
    { className, interactive: false },
  );
  shape.addTo(group).eachLayer((part) => {
    const path = part.getElement?.();
    if (path) path.dataset.key = key;
  });
  return shape;
}
