// The map of every page: the form, the review desk, the agreement page, a saved page and a timeline.

// The closest view that still shows a place of each kind among its neighbours.
const ZOOMS = { continent: 2, sea: 4, country: 5, state: 6, region: 6, island: 8, county: 8, city: 9 };
const TOWN_ZOOM = 10;
const STREET_ZOOM = 15.5;
const TOWNS = /^(municipality|town|village)$/;

class GeoMap {
  #layout;
  #ground;
  #frameRequest;
  #framing;
  #markerSets = [];

  /**
   * `settings` has `sources` to credit, and `basemaps` or `loadBasemap`. With a `tiles` template it may have
   * `tileCredit`, `tilesOn` and `remembersTiles`. `options` are Leaflet's.
   */
  constructor(node, settings, options = {}) {
    const defaults = { minZoom: 0, maxZoom: 19, zoomSnap: 0.5, fadeAnimation: false };
    const map = (this.leaflet = L.map(node, { ...defaults, ...options }).fitWorld({ animate: false }));
    node.classList.add("geomap");
    if (settings.sources.includes("world")) node.style.background = SEA; // beyond the poles too
    map.attributionControl.setPrefix(false);
    for (const source of settings.sources) map.attributionControl.addAttribution(creditOf(source, settings));
    L.control.scale({ imperial: false }).addTo(map);
    this.#framing = new Framing(map, () => this.#markerSets.forEach((markers) => markers.redraw()));
    this.#layout = new Layout(map);
    this.notices = new Notices(map, this.arrange);
    this.#ground = new Ground(map, settings, this.notices, this.arrange);
    // Tiles wait until the page has set its view, so that none of the whole world is fetched on the way.
    if (settings.tiles) queueMicrotask(() => addTiles(map, settings, this.notices, this.#onCover));
    map.on("moveend", this.arrange);
    new ResizeObserver(() => map.invalidateSize()).observe(node);
  }

  /** Move markers and names apart again, before the next frame is painted. */
  arrange = () => {
    cancelAnimationFrame(this.#frameRequest);
    this.#frameRequest = requestAnimationFrame(() => this.#layout.arrange(this.#ground.labels));
  };

  /** A new set of markers, to which the earlier sets give way. */
  addMarkers() {
    const markers = new Markers(this.leaflet, this.#framing, this.#markerSets.length, this.arrange);
    this.#markerSets.push(markers);
    return markers;
  }

  /** Show all these places, each {lat, lon} with any `kind`, `url` and `shape`, which is a layer. */
  fit(places) {
    if (!places.length) return;
    const bounds = this.#framing.frame(places);
    const maxZoom = places.reduce((closest, place) => Math.max(closest, closestZoom(place)), 0);
    this.leaflet.invalidateSize(); // the panes may have just moved
    const margin = Math.min(48, this.leaflet.getSize().y / 8);
    const padding = { paddingTopLeft: [32, margin + 24], paddingBottomRight: [32, margin] };
    this.leaflet.fitBounds(bounds, { ...padding, maxZoom, animate: false });
    this.#ground.refresh();
  }

  panTo(place) {
    this.leaflet.panTo(this.#framing.pointOf(place));
  }

  /** A card on the map, for pages that have none beside it. `url` is an http(s) address, or absent. */
  openCard({ lat, lon, name, about, url }) {
    const card = element(
      "div",
      {},
      url ? link(url, name) : element("b", {}, name),
      element("div", {}, about),
    );
    L.popup({ offset: [0, -4] })
      .setLatLng(this.#framing.pointOf({ lat, lon }))
      .setContent(card)
      .openOn(this.leaflet);
  }

  #onCover = (isCovered) => {
    if (isCovered === this.#ground.isCovered) return;
    this.#ground.isCovered = isCovered;
    this.#ground.refresh();
    this.arrange();
  };
}

/** Around a place that is not OpenStreetMap's, the gazetteer has no streets to show. */
function closestZoom({ kind, url, shape }) {
  const isFromWorld = /geonames\.org|wiki[dp]\w+\.org/.test(url ?? "");
  if (partsOf(shape).length) return isFromWorld ? TOWN_ZOOM : STREET_ZOOM;
  return ZOOMS[kind] ?? (isFromWorld ? TOWN_ZOOM : TOWNS.test(kind) ? TOWN_ZOOM + 3 : STREET_ZOOM);
}
