// Keeps things from hiding each other. A marker that would is moved to the nearest free spot, on a line from
// its point. A name that would is left out.

const MARKER_GAP = 2.5; // pixels, as are the next
const NAME_GAP = 2;
const BASE_NAME_GAP = 9;
const RING_STEP = 7;
const MOST_RINGS = 40;
const MOST_BASE_NAMES = 250;
const LAST = [Infinity, 0];

const sizeOf = (node) => L.point(node.offsetWidth, node.offsetHeight);

function boxAt(centre, size, gap) {
  const half = size.divideBy(2).add([gap, gap]);
  return L.bounds(centre.subtract(half), centre.add(half));
}

/** Offsets from a point, the nearest first. */
function* outwards() {
  yield L.point(0, 0);
  for (let ring = 1; ring <= MOST_RINGS; ring++) {
    const spots = Math.min(8 * ring, 32);
    for (let spot = 0; spot < spots; spot++) {
      const angle = (2 * Math.PI * spot) / spots;
      yield L.point(Math.cos(angle), -Math.sin(angle))
        .multiplyBy(ring * RING_STEP)
        .round();
    }
  }
}

class Layout {
  #map;
  #names;
  #frame;
  #taken;

  constructor(map) {
    this.#map = map;
    this.#names = map.createPane("names");
    this.#names.classList.add("leaflet-zoom-hide");
    this.#names.setAttribute("aria-hidden", "true");
  }

  arrange(baseLabels) {
    this.#frame = L.bounds([0, 0], this.#map.getSize());
    this.#taken = this.#controlBoxes();
    const markers = this.#markersInView();
    for (const marker of markers) this.#placeMarker(marker);
    const named = markers.filter(({ caption }) => caption);
    const seen = new Set(named.map(({ name }) => name));
    const base = baseLabels
      .map((label) => ({ ...label, centre: this.#map.latLngToContainerPoint([label.lat, label.lon]) }))
      .filter(({ name, centre }) => this.#frame.contains(centre) && !seen.has(name) && seen.add(name));
    this.#placeNames([...named, ...base.slice(0, MOST_BASE_NAMES)]);
    const moved = markers.filter(({ point, centre }) => !point.equals(centre));
    this.#names.prepend(...moved.map((marker) => this.#leader(marker)));
  }

  #controlBoxes() {
    const container = this.#map.getContainer();
    const { x, y } = container.getBoundingClientRect();
    return [...container.querySelectorAll(".leaflet-control")]
      .map((control) => control.getBoundingClientRect())
      .filter(({ height }) => height)
      .map(({ left, top, right, bottom }) => L.bounds([left - x, top - y], [right - x, bottom - y]));
  }

  /** All is measured before anything is moved, so that the browser lays the page out only once. */
  #markersInView() {
    const markers = [];
    this.#map.eachLayer((layer) => {
      const face = layer instanceof L.Marker && layer.getElement()?.firstElementChild;
      if (!face?.offsetWidth) return;
      const point = this.#map.latLngToContainerPoint(layer.getLatLng());
      const { caption, name, order = LAST } = layer.options;
      if (this.#frame.contains(point))
        markers.push({ layer, face, point, caption, name, order, size: sizeOf(face) });
    });
    return markers.sort((a, b) => a.order[0] - b.order[0] || a.order[1] - b.order[1]);
  }

  #claim(box) {
    const isFree = this.#frame.contains(box) && !this.#taken.some((other) => other.overlaps(box));
    return isFree && this.#taken.push(box);
  }

  #placeMarker(marker) {
    const { layer, face, point, size } = marker;
    let offset = L.point(0, 0);
    for (const tried of outwards()) {
      if (!this.#claim(boxAt(point.add(tried), size, MARKER_GAP))) continue;
      offset = tried;
      break;
    }
    marker.centre = point.add(offset);
    Object.assign(face.style, { left: `${offset.x}px`, top: `${offset.y}px` });
    if (layer.getTooltip()) layer.getTooltip().options.offset = offset.subtract([0, size.y / 2]);
  }

  #leader({ point, centre }) {
    const { x, y } = this.#map.containerPointToLayerPoint(point);
    const line = element("i", { className: "map-leader" });
    line.style.width = `${point.distanceTo(centre)}px`;
    line.style.transform = `translate(${x}px, ${y}px) rotate(${Math.atan2(centre.y - point.y, centre.x - point.x)}rad)`;
    return line;
  }

  /** Markers' names go beside them. The base map's go on their points or, where a marker is, next to it. */
  #placeNames(labels) {
    const nodeOf = ({ caption, name, face, layer }) =>
      element("span", { className: `map-name ${face ? "marked" : layer}` }, caption ?? name);
    const nodes = labels.map(nodeOf);
    this.#names.replaceChildren(...nodes);
    const sizes = nodes.map(sizeOf);
    const markerCount = this.#taken.length;
    labels.forEach(({ face, centre, size: faceSize = L.point(24, 24) }, index) => {
      const size = sizes[index];
      const gap = face ? NAME_GAP : BASE_NAME_GAP;
      const { x, y } = faceSize
        .add(size)
        .divideBy(2)
        .add([gap + MARKER_GAP + 0.5, gap + MARKER_GAP + 0.5]);
      const beside = [
        [x, 0],
        [-x, 0],
        [0, y],
        [0, -y],
      ].map((offset) => centre.add(offset));
      const isUnderMarker = this.#taken.slice(0, markerCount).some((box) => box.contains(centre));
      const spot = (face || isUnderMarker ? beside : [centre]).find((at) =>
        this.#claim(boxAt(at, size, gap)),
      );
      if (!spot) return nodes[index].remove();
      L.DomUtil.setPosition(
        nodes[index],
        this.#map.containerPointToLayerPoint(spot.subtract(size.divideBy(2))).round(),
      );
    });
  }
}
