// The base map, painted from the gazetteer's outlines. It needs no other host, and lies under any tiles.

const LAND = "#f7f6f0";
const SEA = "#d3e3ec";
const BEYOND = "#e7e8e7"; // what lies outside an extract's land may be sea, or the next country
const BORDER = { stroke: "#a9a2b4", width: 1 }; // drawn last, over the lesser lines that share its course
const BORDERED = new Set(["land", "border"]);
const PAINTS = {
  land: { fill: LAND },
  ground: { fill: LAND, stroke: LAND, width: 1 },
  state: { stroke: "#d5d0da", width: 0.8 },
  division: { stroke: "#ddd9e1", width: 0.8 },
  green: { fill: "#dfebd6" },
  building: { fill: "#e6e2d9", stroke: "#d9d4c8", width: 1 },
  water: { fill: SEA, stroke: "#b8d3e2", width: 0.8 },
  river: { stroke: "#b3d2e3", width: 1.2 },
  street: { stroke: "#d9d4c7", width: 1.8 },
  highway: { stroke: "#e9c994", width: 1.6 },
  railway: { stroke: "#bfc1c3", width: 1 },
};
const PATH_UNITS = 1000; // across a base map; a canvas keeps too few digits for the world's coordinates
const LEAST_PIXELS = 450; // a base map that is narrower on the screen has too much detail for it
const LAST_COAST_ZOOM = 11; // any closer, and the world's coasts would put a harbour in the sea
const SETTLING_MS = 120; // views that the reader only passes through are not fetched

const projected = (lat, lon) => L.CRS.EPSG3857.latLngToPoint(L.latLng(lat, lon), 0);

/** One answer of the server, or one that a saved page carries. Its `bounds` are in pixels at zoom 0. */
class Basemap {
  #shapes;
  #paths;
  #hasSea;

  constructor({ view: [west, south, east, north], shapes, labels, has_sea: hasSea }) {
    this.bounds = L.bounds(projected(north, west), projected(south, east));
    this.width = this.bounds.getSize().x;
    this.labels = labels;
    this.#shapes = shapes;
    this.#hasSea = hasSea;
  }

  /** `area` is what the canvas shows, in pixels at zoom 0. */
  paint(context, area, zoom) {
    const unit = this.width / PATH_UNITS;
    const scale = context.canvas.width / area.getSize().x;
    const corner = this.bounds.min.subtract(area.min).multiplyBy(scale);
    const hidesCoast = this.#hasSea && zoom > LAST_COAST_ZOOM;
    const hasLand = this.#shapes[0]?.layer === "land" && this.#shapes[0].geometry.type === "MultiPolygon";
    context.save();
    context.beginPath();
    const size = this.bounds.getSize().multiplyBy(scale).ceil();
    context.rect(Math.floor(corner.x), Math.floor(corner.y), size.x + 1, size.y + 1);
    context.clip();
    context.fillStyle = this.#hasSea ? (hidesCoast ? LAND : SEA) : hasLand ? BEYOND : LAND;
    context.fill();
    context.setTransform(scale * unit, 0, 0, scale * unit, corner.x, corner.y);
    context.lineJoin = "round";
    this.#paths ??= this.#shapes.map((shape) => this.#pathOf(shape.geometry));
    const draw = ({ fill, stroke, width }, index) => {
      Object.assign(context, { fillStyle: fill, strokeStyle: stroke });
      context.lineWidth = (width * devicePixelRatio) / (scale * unit);
      if (fill && this.#shapes[index].geometry.type === "MultiPolygon") context.fill(this.#paths[index]);
      if (stroke) context.stroke(this.#paths[index]);
    };
    this.#shapes.forEach(({ layer }, index) => layer in PAINTS && draw(PAINTS[layer], index));
    if (!hidesCoast) this.#shapes.forEach(({ layer }, index) => BORDERED.has(layer) && draw(BORDER, index));
    context.restore();
  }

  #pathOf({ type, coordinates }) {
    const path = new Path2D();
    for (const line of type === "MultiPolygon" ? coordinates.flat() : coordinates) {
      line.forEach(([lon, lat], index) => {
        const { x, y } = projected(lat, lon)
          .subtract(this.bounds.min)
          .multiplyBy(PATH_UNITS / this.width);
        path[index ? "lineTo" : "moveTo"](x, y);
      });
    }
    return path;
  }
}

/** What to ask the server for. Across the antimeridian it is two views, equally wide and so equally detailed. */
function viewsOf(bounds) {
  const [middle, width] = [bounds.getCenter().wrap().lng, widthOf(bounds)];
  const within = (value, limit) => Math.max(-limit, Math.min(limit, value)).toFixed(5);
  const view = (west, east) => ({
    west: within(west, 180),
    south: within(bounds.getSouth(), 85),
    east: within(east, 180),
    north: within(bounds.getNorth(), 85),
  });
  if (Math.abs(middle) + width / 2 <= 180) return [view(middle - width / 2, middle + width / 2)];
  return width < HALF_THE_WORLD ? [view(180 - width, 180), view(-180, width - 180)] : [view(-180, 180)];
}

class Ground {
  #map;
  #notices;
  #onChange;
  #load;
  #basemaps; // the widest first
  #canvases = new Map(); // each with its tile's coordinates
  #loading;
  #timer;
  /** Set while tiles hide all of it, when nothing needs fetching. */
  isCovered = false;

  /** It has either `basemaps`, or `loadBasemap(view, signal)` to fetch that of each view. */
  constructor(map, { basemaps = [], loadBasemap }, notices, onChange) {
    [this.#map, this.#notices, this.#onChange, this.#load] = [map, notices, onChange, loadBasemap];
    this.#basemaps = basemaps.map((each) => new Basemap(each)).sort((a, b) => b.width - a.width);
    map.createPane("ground").style.zIndex = 150;
    const layer = L.gridLayer({ pane: "ground", maxZoom: map.getMaxZoom() });
    layer.createTile = (coordinates) => this.#newCanvas(coordinates, layer.getTileSize().x);
    layer.on("tileunload", ({ tile }) => this.#canvases.delete(tile)).addTo(map);
    map.on("moveend", () => this.refresh());
  }

  /** The names to show at this zoom, by falling priority. */
  get labels() {
    if (this.isCovered) return [];
    const middle = this.#map.getCenter().lng;
    return this.#fitFor(this.#map.getZoom())
      .flatMap(({ labels }) => labels)
      .map((label) => ({ ...label, lon: longitudeNear(middle, label.lon) }));
  }

  refresh() {
    clearTimeout(this.#timer);
    if (this.#load && !this.isCovered) this.#timer = setTimeout(() => this.#fetch(), SETTLING_MS);
  }

  async #fetch() {
    this.#loading?.abort();
    this.#loading = new AbortController();
    const views = viewsOf(this.#map.getBounds().pad(0.1));
    try {
      const loaded = await Promise.all(views.map((view) => this.#load(view, this.#loading.signal)));
      const latest = loaded.map((each) => new Basemap(each));
      // One wider map stays underneath, with no names, to fill the edges while the reader drags.
      const wider = this.#basemaps.findLast(({ width }) => width > latest[0].width * 1.5);
      this.#basemaps = wider ? [Object.assign(wider, { labels: [] }), ...latest] : latest;
    } catch (error) {
      if (error.name !== "AbortError")
        this.#notices.show("ground", "The base map did not load.", () => this.#fetch());
      return;
    }
    this.#notices.clear("ground");
    this.#canvases.forEach((coordinates, canvas) => this.#paint(canvas, coordinates));
    this.#onChange();
  }

  #fitFor(zoom) {
    const isFit = ({ width }, index) => this.#load || !index || width * 2 ** zoom >= LEAST_PIXELS;
    return this.#basemaps.filter(isFit);
  }

  #newCanvas(coordinates, size) {
    const pixels = Math.round(size * devicePixelRatio);
    const canvas = element("canvas", { width: pixels, height: pixels });
    this.#canvases.set(canvas, { ...coordinates, size });
    this.#paint(canvas, this.#canvases.get(canvas));
    return canvas;
  }

  #paint(canvas, { x, y, z, size }) {
    const side = size / 2 ** z;
    const area = L.bounds([x * side, y * side], [(x + 1) * side, (y + 1) * side]);
    const met = this.#fitFor(z).filter(({ bounds }) => bounds.overlaps(area));
    const lowest = met.findLastIndex(({ bounds }) => bounds.contains(area));
    const context = canvas.getContext("2d");
    context.clearRect(0, 0, canvas.width, canvas.height);
    for (const basemap of met.slice(Math.max(0, lowest))) basemap.paint(context, area, z);
  }
}
