// The map: numbered candidates, and a document's other places in the order of the journey.

import { el, reporting } from "../dom.js";
import { placesAt } from "../places.js";
import { addBackground } from "./background.js";

const SHAPES_ON_A_JOURNEY = 60;
const PLAUSIBLE = 0.05;
const NEIGHBOUR_METRES = 20_000;

const hasPoint = (place) => place?.lat != null && place.lon != null;

export class PlaceMap {
  #map;
  #journey = L.layerGroup();
  #candidates = L.layerGroup();
  #stops = [];
  #extents = []; // of the candidates
  #drawn = {};

  constructor(node) {
    this.#map = L.map(node, { minZoom: 1, maxZoom: 19, zoomSnap: 0.5, fadeAnimation: false });
    const [west, south, east, north] = JSON.parse(node.dataset.extent);
    this.#fit([
      [
        [south, west],
        [north, west > east ? 180 : east],
      ],
    ]);
    addBackground(this.#map, node.dataset);
    this.#map.addLayer(this.#journey).addLayer(this.#candidates);
    new ResizeObserver(() => this.#map.invalidateSize()).observe(node);
  }

  showJourney(clusters, onPick) {
    const stops = clusters.filter(({ link }) => hasPoint(link));
    const state = stops.map(({ key, letter, link }) => [key, letter, link.best_url, link.lat]);
    if (!this.#changed("journey", state)) return;
    this.#stops = stops.map(({ link }) => L.latLng(link.lat, link.lon));
    this.#journey.clearLayers();
    L.polyline(this.#stops, { className: "route", interactive: false }).addTo(this.#journey);
    for (const { link, key, id, hue, letter, label } of stops) {
      const chip = el("span", { class: `chip ${hue}`, "data-key": key }, letter);
      marker(link, chip, label)
        .on("click", () => onPick(id))
        .addTo(this.#journey);
    }
    const outlined = stops.filter(({ link }) => link.best_url).slice(0, SHAPES_ON_A_JOURNEY);
    this.#withFeatures(
      "journey",
      outlined.map(({ link }) => link.best_url),
      (feature, index) =>
        addShape(this.#journey, feature, `shape ${outlined[index].hue}`, outlined[index].key),
    );
  }

  /** Unless `stay`, the view moves to those that are plausible. */
  showCandidates(candidates, { best, onPick = () => {}, stay = false } = {}) {
    const state = [best, candidates.map(({ url }) => url)];
    if (!this.#changed("candidates", state)) return;
    this.#candidates.clearLayers();
    this.#extents = [];
    const pin = (place, index) => {
      const { url, place: summary, number = index + 1 } = candidates[index];
      const face = el(
        "span",
        { class: `pin${url === best ? " best" : ""}`, "data-key": `candidate:${index}` },
        number,
      );
      // Leaflet stacks markers by their height on the screen, so each rank has to outweigh a pin's height.
      const rank = url === best ? -1 : index;
      marker(place, face, summary?.name ?? url, 4000 - 100 * rank)
        .on("click", () => onPick(index))
        .addTo(this.#candidates);
      this.#extents[index] = L.latLngBounds([[place.lat, place.lon]]);
    };
    candidates.forEach((candidate, index) => hasPoint(candidate) && pin(candidate, index));
    const isPlausible = (_, index) =>
      !index || candidates[index].url === best || (candidates[index].score ?? 1) >= PLAUSIBLE;
    this.#withFeatures(
      "candidates",
      candidates.map(({ url }) => url),
      (feature, index) => {
        if (!this.#extents[index]) pin(feature.properties, index);
        const isBest = !best || candidates[index].url === best;
        const classes = `shape candidate-shape${isBest ? " best" : ""}`;
        const bounds = addShape(this.#candidates, feature, classes, `candidate:${index}`);
        // A place on both sides of the antimeridian would fit only in a view of the world.
        if (bounds.isValid() && bounds.getEast() - bounds.getWest() < 180)
          this.#extents[index].extend(bounds);
      },
      () => stay || this.#fit(this.#withNeighbour(this.#extents.filter(isPlausible))),
    );
  }

  locate(index) {
    if (this.#extents[index]) this.#fit([this.#extents[index]]);
  }

  fitJourney() {
    this.#fit(this.#stops.map((stop) => [stop, stop]));
  }

  /** Call `handler({lat, lon})` at the next click. Null cancels. */
  awaitPoint(handler) {
    const map = this.#map.off("click");
    map.getContainer().classList.toggle("picking", Boolean(handler));
    if (!handler) return;
    map.on("click", ({ latlng }) =>
      handler({ lat: Math.max(-90, Math.min(90, latlng.lat)), lon: latlng.wrap().lng }),
    );
  }

  get centre() {
    const { lat, lng } = this.#map.getCenter().wrap();
    return { lat, lon: lng };
  }

  /** A lone point says little, so the view takes in the nearest other place of the document too. */
  #withNeighbour(extents) {
    if (!extents.length) return extents;
    const distance = (stop) => extents[0].getCenter().distanceTo(stop);
    const [nearest] = this.#stops
      .filter((stop) => !extents[0].contains(stop) && distance(stop) < NEIGHBOUR_METRES)
      .sort((a, b) => distance(a) - distance(b));
    return nearest ? [...extents, [nearest, nearest]] : extents;
  }

  #fit(extents) {
    if (!extents.length) return;
    const bounds = extents.reduce((all, each) => all.extend(each), L.latLngBounds([]));
    this.#map.invalidateSize(); // the panes may have just moved
    this.#map.fitBounds(bounds, {
      paddingTopLeft: [48, 72],
      paddingBottomRight: [40, 36],
      maxZoom: 15.5,
      animate: false,
    });
  }

  #changed(layer, state) {
    const before = this.#drawn[layer];
    if (before?.json === JSON.stringify(state)) return false;
    return (this.#drawn[layer] = { json: JSON.stringify(state) });
  }

  /** Geometry arrives later, and is dropped if the layer has been drawn again meanwhile. */
  #withFeatures(layer, urls, draw, done) {
    const drawing = this.#drawn[layer];
    reporting(async () => {
      const features = await placesAt(urls);
      if (drawing !== this.#drawn[layer]) return;
      features.forEach((feature, index) => feature && draw(feature, index));
      done?.();
    })();
  }
}

// Markers take no keyboard focus: the lists beside the map hold the same places.
function marker({ lat, lon }, face, label, zIndexOffset = 0) {
  const icon = L.divIcon({ className: "map-marker", html: face, iconSize: [0, 0] });
  return L.marker([lat, lon], { icon, zIndexOffset, keyboard: false, riseOnHover: true }).bindTooltip(
    el("span", {}, label),
    { direction: "top", offset: [0, -12] },
  );
}

function addShape(group, feature, className, key) {
  const parts = feature.geometry.geometries ?? [feature.geometry];
  const shape = L.geoJSON(
    parts.filter(({ type }) => !type.endsWith("Point")),
    { className, interactive: false },
  );
  shape.addTo(group).eachLayer((part) => {
    const path = part.getElement?.();
    if (path) path.dataset.key = key;
  });
  return shape.getBounds();
}
