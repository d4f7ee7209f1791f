// Which way round the world is laid out. Places on both sides of the antimeridian, such as Fiji and Samoa, are
// side by side only if the Pacific is in the middle, where longitudes run from 0 to 360.

const [GREENWICH, PACIFIC] = [0, 180]; // the meridian in the middle
const HALF_THE_WORLD = 180; // degrees, as is the next
const NEAR_THE_ANTIMERIDIAN = 25;

const longitudeNear = (middle, lon) =>
  Math.abs(lon - middle) <= HALF_THE_WORLD ? lon : lon - 360 * Math.round((lon - middle) / 360);

const widthOf = (bounds) => bounds.getEast() - bounds.getWest();

/** The rings or lines in a path's nested points. */
const linesOf = (points) => (L.LineUtil.isFlat(points) ? [points] : points.flatMap(linesOf));

/** The bounds of each part of a shape, wherever it now lies. */
function partsOf(shape) {
  if (!shape) return [];
  if (shape instanceof L.LayerGroup) return shape.getLayers().flatMap(partsOf);
  const lines = shape instanceof L.Polyline ? linesOf(shape.getLatLngs()) : [];
  return lines.filter(({ length }) => length).map((line) => L.latLngBounds(line));
}

/** How far east a part has to move, as a whole, to lie in the world around this meridian. */
function shiftOf(part, middle) {
  const { lng } = part.getCenter();
  return longitudeNear(middle, lng) - lng;
}

function boundsAround(middle, parts) {
  const bounds = L.latLngBounds([]);
  for (const part of parts) {
    const shift = shiftOf(part, middle);
    bounds.extend([part.getSouth(), part.getWest() + shift]).extend([part.getNorth(), part.getEast() + shift]);
  }
  return bounds;
}

class Framing {
  #map;
  #onTurn;
  #middle = GREENWICH;

  /** It moves the map's lines and shapes itself. `onTurn` has to move the markers. */
  constructor(map, onTurn) {
    [this.#map, this.#onTurn] = [map, onTurn];
    map.on("layeradd", ({ layer }) => this.#middle === PACIFIC && this.#move(layer));
  }

  /** Where a place is drawn. */
  pointOf({ lat, lon }) {
    return L.latLng(lat, longitudeNear(this.#middle, lon));
  }

  /** Turn the world to suit these places, and give their bounds in it. */
  frame(places) {
    const parts = places.flatMap(({ lat, lon, shape }) => [L.latLngBounds([[lat, lon]]), ...partsOf(shape)]);
    const [usual, pacific] = [GREENWICH, PACIFIC].map((middle) => boundsAround(middle, parts));
    const isAtTheEdge = Math.max(-usual.getWest(), usual.getEast()) > 180 - NEAR_THE_ANTIMERIDIAN;
    const needsPacific = widthOf(pacific) < HALF_THE_WORLD && (isAtTheEdge || widthOf(usual) > HALF_THE_WORLD);
    this.#turnTo(needsPacific ? PACIFIC : GREENWICH);
    return needsPacific ? pacific : usual;
  }

  #turnTo(middle) {
    if (middle === this.#middle) return;
    this.#middle = middle;
    this.#map.eachLayer((layer) => this.#move(layer));
    this.#onTurn();
  }

  /** A line with the option `joinsPlaces` follows each of its points. Any other keeps its form. */
  #move(layer) {
    const placed = ({ lat, lng }) => this.pointOf({ lat, lon: lng });
    const moved = (points) => {
      if (!points.length) return points;
      if (!L.LineUtil.isFlat(points)) return points.map(moved);
      if (layer.options.joinsPlaces) return points.map(placed);
      const shift = shiftOf(L.latLngBounds(points), this.#middle);
      return points.map(({ lat, lng }) => L.latLng(lat, lng + shift));
    };
    if (layer instanceof L.Circle) layer.setLatLng(placed(layer.getLatLng()));
    if (layer instanceof L.Polyline) layer.setLatLngs(moved(layer.getLatLngs()));
  }
}
