// Street tiles. Asking for them tells their server which area a text is about, so they are off until the
// reader, or whoever started the server, asks for them.

const PATIENCE_SECONDS = 5;
const HANGING_UP_MS = 200;

/** `onCover(isCovered)` hears whether tiles now hide the base map. */
function addTiles(map, settings, notices, onCover) {
  const { tiles, tileCredit, tilesOn, remembersTiles } = settings;
  const host = tiles.split("/")[2];
  const layer = L.tileLayer(tiles, {
    maxZoom: map.getMaxZoom(),
    referrerPolicy: "strict-origin-when-cross-origin", // OSM refuses tiles to a page that hides its origin
    attribution: tileCredit ? element("span", {}, tileCredit).outerHTML : creditOf("osm", settings),
  });
  const states = new Map(); // of each tile in or near the view: "waiting", "loaded" or "failed"
  const count = (state) => [...states.values()].filter((each) => each === state).length;
  let patience;

  function report(trouble) {
    notices.show("tiles", `${trouble} The gazetteer's own map fills in.`, askAgain);
    onCover(false);
  }

  /** The pause lets the browser drop the requests that hang, or it would join the new ones to them. */
  function askAgain() {
    layer.remove();
    setTimeout(() => box.checked && layer.addTo(map), HANGING_UP_MS);
  }

  layer.on("tileloadstart", ({ tile }) => states.set(tile, "waiting"));
  layer.on("tileload", ({ tile }) => states.has(tile) && states.set(tile, "loaded"));
  layer.on("tileerror", ({ tile }) => states.has(tile) && states.set(tile, "failed"));
  layer.on("tileunload tileabort", ({ tile }) => states.delete(tile));
  layer.on("loading", () => {
    clearTimeout(patience);
    patience = setTimeout(() => report(`${host} is slow to send its tiles.`), PATIENCE_SECONDS * 1000);
  });
  layer.on("load", () => {
    clearTimeout(patience);
    if (count("failed")) {
      return report(
        count("loaded") ? `Some tiles did not come from ${host}.` : `No tiles came from ${host}.`,
      );
    }
    notices.clear("tiles");
    onCover(true);
  });

  const box = element("input", { type: "checkbox" });
  const memory = `tiles ${tiles}`;

  function show() {
    if (box.checked) return void layer.addTo(map);
    layer.remove();
    clearTimeout(patience);
    notices.clear("tiles");
    onCover(false);
  }

  box.addEventListener("change", () => {
    if (remembersTiles) localStorage.setItem(memory, box.checked);
    show();
  });
  const warning = element("small", {}, `Tells ${host} the area in view`);
  addControl(map, "topright", element("label", { className: "tile-switch" }, box, "Street map", warning));
  box.checked = ((remembersTiles && localStorage.getItem(memory)) || String(tilesOn)) === "true";
  show();
}
