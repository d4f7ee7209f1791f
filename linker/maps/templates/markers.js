// Markers. A few are all shown, and `layout.js` moves them apart. Of more, those that are close gather into
// a counted bubble, which opens on a click.

const MOST_UNGATHERED = 12;
const CROWD = 60;
const GATHERING_PIXELS = { some: 20, crowd: 60 };
const [LEAST_DOT, MOST_DOT] = [12, 44]; // pixels across
const LEAST_BUBBLE = 30;

/** The face is placed by its own style, around an icon of no size that stays on the point. */
const iconOf = (face) => L.divIcon({ className: "map-marker", html: face, iconSize: [0, 0] });

function sized(face, pixels) {
  face.style.width = face.style.height = `${Math.round(pixels)}px`;
  return face;
}

class Markers {
  #map;
  #framing;
  #priority;
  #onChange;
  #layer;
  #shown;

  /** Those of a higher `priority` keep their exact points, and the others give way. */
  constructor(map, framing, priority, onChange) {
    [this.#map, this.#framing, this.#priority, this.#onChange] = [map, framing, priority, onChange];
  }

  /**
   * Each place is {lat, lon, label, onPick}, the most important first. It has a `face` element, or else is a
   * dot whose area follows its `count`, with its label beside it, and its `name` left off the base map.
   */
  show(places, { gathers = places.length > MOST_UNGATHERED } = {}) {
    this.#shown = { places, gathers };
    this.#layer?.remove();
    const most = places.reduce((most, { count = 1 }) => Math.max(most, count), 1);
    const unit = Math.min(LEAST_DOT, MOST_DOT / Math.sqrt(most));
    const across = (count, least) => Math.min(MOST_DOT, Math.max(least, unit * Math.sqrt(count)));
    const markers = places.map(({ lat, lon, label, onPick, face, count = 1, name }, rank) => {
      const icon = iconOf(face ?? sized(element("span", { className: "map-dot" }), across(count, LEAST_DOT)));
      // Markers take no keyboard focus: the lists beside the map hold the same places.
      const options = {
        icon,
        keyboard: false,
        count,
        caption: !face && label,
        name,
        order: [-this.#priority, rank],
      };
      return L.marker(this.#framing.pointOf({ lat, lon }), options)
        .bindTooltip(() => element("span", {}, label), { direction: "top" })
        .on("click", () => onPick());
    });
    this.#layer = gathers ? this.#gathered(markers, across) : L.layerGroup(markers);
    this.#layer.addTo(this.#map);
    this.#onChange();
  }

  redraw() {
    if (this.#shown) this.show(this.#shown.places, { gathers: this.#shown.gathers });
  }

  #gathered(markers, across) {
    const bubble = (cluster) => {
      const count = cluster.getAllChildMarkers().reduce((sum, { options }) => sum + options.count, 0);
      const places = cluster.getChildCount();
      const face = element("span", { className: "map-bubble", title: `${places} places` }, `×${places}`);
      return iconOf(sized(face, across(count, LEAST_BUBBLE)));
    };
    const maxClusterRadius = GATHERING_PIXELS[markers.length > CROWD ? "crowd" : "some"];
    const options = { maxClusterRadius, showCoverageOnHover: false, animate: false };
    return L.markerClusterGroup({ ...options, iconCreateFunction: bubble })
      .on("animationend spiderfied unspiderfied", this.#onChange)
      .addLayers(markers);
  }
}
