// The map without tiles: the gazetteer's own boundaries, lines and names.

import { el, reporting } from "../dom.js";
import { get } from "../http.js";

const area = (fillColor, color, weight = 1) => ({
  fillColor,
  color,
  weight,
  fillOpacity: 1,
  fillRule: "nonzero",
});
const line = (color, weight, dashArray) => ({ color, weight, dashArray, fill: false });
const STYLES = {
  land: area("#f7f6f0", "#a9a2b4", 1.4),
  division: line("#cdc7d4", 1, "4 3"),
  green: area("#dfebd6", "#dfebd6"),
  building: area("#e6e2d9", "#d9d4c8"),
  water: area("#c9dfea", "#b8d3e2"),
  river: line("#9cc5dc", 1.6),
  street: line("#d9d4c7", 1.8),
  highway: line("#e9c994", 1.8),
  railway: line("#bfc1c3", 1),
};

const clamp = (value, limit) => Math.max(-limit, Math.min(limit, value)).toFixed(5);

export function outlinesLayer(map) {
  map.createPane("outlines").style.zIndex = 250;
  const names = map.createPane("names");
  names.style.zIndex = 450;
  names.setAttribute("aria-hidden", "true");
  const renderer = L.canvas({ pane: "outlines", padding: 0.25 });
  const layer = L.layerGroup();
  let loading;

  const redraw = reporting(async () => {
    loading?.abort();
    loading = new AbortController();
    const view = map.getBounds().pad(0.1);
    const box = {
      west: clamp(view.getWest(), 180),
      south: clamp(view.getSouth(), 90),
      east: clamp(view.getEast(), 180),
      north: clamp(view.getNorth(), 90),
    };
    const { shapes, labels } = await get("/api/basemap", box, loading.signal);
    layer.clearLayers();
    map.getContainer().classList.toggle("has-land", shapes[0]?.layer === "land");
    for (const shape of shapes) {
      L.geoJSON(shape.geometry, { renderer, interactive: false, style: STYLES[shape.layer] }).addTo(layer);
    }
    for (const { name, lat, lon, layer: kind } of uncrowded(map, labels)) {
      const icon = L.divIcon({ className: `map-name ${kind}`, html: el("span", {}, name), iconSize: [0, 0] });
      L.marker([lat, lon], { icon, pane: "names", interactive: false, keyboard: false }).addTo(layer);
    }
  });

  // Views that the reader only passes through are not drawn, so they never hold up a decision.
  let timer;
  const redrawSoon = () => {
    clearTimeout(timer);
    timer = setTimeout(redraw, 120);
  };
  layer.on("add", () => (map.on("moveend", redrawSoon), redrawSoon()));
  layer.on("remove", () => (map.off("moveend", redrawSoon), clearTimeout(timer)));
  return layer;
}

function uncrowded(map, labels) {
  const taken = [];
  const seen = new Set();
  return labels.filter(({ name, lat, lon }) => {
    const ems = Array.from(name).reduce((sum, letter) => sum + (letter > "\u2e7f" ? 1 : 0.55), 0);
    const half = L.point(ems * 6 + 14, 18);
    const centre = map.latLngToLayerPoint([lat, lon]);
    const box = L.bounds(centre.subtract(half), centre.add(half));
    if (seen.has(name) || taken.some((other) => other.overlaps(box))) return false;
    seen.add(name);
    return taken.push(box);
  });
}
