// What lies under the places. Asking for tiles tells their server which area a text is about, so they are
// off until the reader, or whoever started the server, asks for them.

import { el, toast, webLink } from "../dom.js";
import { outlinesLayer } from "./outlines.js";

/** `settings` is the map element's dataset. */
export function addBackground(map, { tiles, tilesOn, tileCredit, copyrightUrl }) {
  const credit = el("span", {}, webLink(copyrightUrl, "© OpenStreetMap contributors"), ", ODbL");
  map.attributionControl.setPrefix(false).addAttribution(credit.outerHTML);
  L.control.scale({ imperial: false }).addTo(map);
  const outlines = outlinesLayer(map);
  if (!tiles) return void outlines.addTo(map);

  const host = tiles.split("/")[2];
  const layer = L.tileLayer(tiles, {
    maxZoom: 19,
    referrerPolicy: "strict-origin-when-cross-origin", // OSM refuses tiles to a page that hides its origin
    attribution: tileCredit && el("span", {}, tileCredit).outerHTML,
  });
  const box = el("input", { type: "checkbox" });
  const memory = `tiles ${tiles}`;

  function show(useTiles) {
    box.checked = useTiles;
    map.removeLayer(useTiles ? outlines : layer).addLayer(useTiles ? layer : outlines);
  }

  let anyLoaded;
  layer.on("loading", () => (anyLoaded = false));
  layer.on("tileload", () => (anyLoaded = true));
  layer.on("load", () => {
    if (anyLoaded) return;
    toast(`No tiles came from ${host}, so the map is drawn from the gazetteer.`);
    setTimeout(() => show(false));
  });
  box.addEventListener("change", () => {
    localStorage.setItem(memory, box.checked);
    show(box.checked);
  });

  const control = L.control({ position: "topright" });
  control.onAdd = () => {
    const label = el(
      "label",
      { class: "tile-switch" },
      box,
      "Street map",
      el("small", {}, `Tells ${host} the area in view`),
    );
    L.DomEvent.disableClickPropagation(label);
    return label;
  };
  control.addTo(map);
  show((localStorage.getItem(memory) ?? tilesOn) === "true");
}
