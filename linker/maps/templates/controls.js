// What stands at the map's edges: its credits, and its notices of trouble.
// `leaflet.py` joins the scripts of this folder into one scope.

/** Leaflet takes a string for HTML, so data reaches it only inside elements. */
function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

const link = (href, text) => element("a", { href, target: "_blank", rel: "noopener noreferrer" }, text);

/** The credit of a source, as the HTML that Leaflet's attribution control takes. */
function creditOf(source, { copyrightUrl }) {
  const parts =
    source === "osm"
      ? [link(copyrightUrl, "© OpenStreetMap contributors"), ", ODbL"]
      : [link("https://www.geonames.org", "GeoNames"), ", CC BY 4.0; Natural Earth"];
  return element("span", {}, ...parts).outerHTML;
}

function addControl(map, position, node) {
  L.DomEvent.disableClickPropagation(node);
  Object.assign(L.control({ position }), { onAdd: () => node }).addTo(map);
}

const RETRY_SECONDS = [2, 8, 30];

/** Says what the map lacks, and asks for it again: a few times by itself, and whenever the reader says. */
class Notices {
  #node = element("div", { className: "map-notices", role: "status" });
  #shown = new Map(); // by subject: {node, timer, retries}
  #onChange;

  constructor(map, onChange) {
    this.#onChange = onChange;
    addControl(map, "bottomleft", this.#node);
  }

  show(subject, message, retry) {
    const retries = this.#shown.get(subject)?.retries ?? 0;
    this.clear(subject);
    const button = element("button", { type: "button", onclick: retry }, "Try again");
    const notice = { node: element("p", {}, message, " ", button), retries };
    if (retries < RETRY_SECONDS.length) {
      notice.timer = setTimeout(() => (notice.retries++, retry()), RETRY_SECONDS[retries] * 1000);
    }
    this.#shown.set(subject, notice);
    this.#node.append(notice.node);
    this.#onChange();
  }

  clear(subject) {
    const notice = this.#shown.get(subject);
    if (!notice) return;
    clearTimeout(notice.timer);
    notice.node.remove();
    this.#shown.delete(subject);
    this.#onChange();
  }
}
