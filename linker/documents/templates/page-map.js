// The page's map. It knows only places, each {point, outline, name, about, url, count}.
// It calls onChoose(index) when a circle is clicked, and returns a function that shows a place.
function drawMap(container, { places, tiles, copyright }, tilesButton, onChoose) {
  const MAX_LABELLED_PLACES = 40;
  const [LEAST_RADIUS, MOST_RADIUS] = [5, 28];
  const VIEW = { padding: [60, 60], maxZoom: 16, animate: false };
  const map = L.map(container, { preferCanvas: true, maxZoom: 19 });
  map.attributionControl.setPrefix(false);
  map.attributionControl.addAttribution(`© <a href="${copyright}">OpenStreetMap contributors</a>, ODbL`);
  L.control.scale({ imperial: false }).addTo(map);

  // Leaflet takes a string for HTML, so names reach it only as elements.
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

  function popup(place) {
    const box = element("div");
    const name = place.url ? element("a", { href: place.url, rel: "noreferrer" }) : element("b");
    name.textContent = place.name;
    box.append(name, element("div", { textContent: place.about }));
    return box;
  }

  if (places.length) map.fitBounds(places.map((place) => place.point), VIEW);
  else map.fitWorld();

  const style = { color: "#0b5cad", weight: 1.5, fillOpacity: 0.06 };
  const outlines = places.map(
    (place) => place.outline && L.geoJSON(place.outline, { style, interactive: false }).addTo(map),
  );
  // A circle's area follows its count. The places come largest first, so small circles lie on top.
  const most = places.reduce((most, place) => Math.max(most, place.count), 1);
  const unit = Math.min(LEAST_RADIUS + 1, MOST_RADIUS / Math.sqrt(most));
  const circles = places.map((place, index) => {
    const radius = Math.max(LEAST_RADIUS, unit * Math.sqrt(place.count));
    return L.circleMarker(place.point, { radius, color: "#fff", weight: 1.5, fillColor: "#0b5cad", fillOpacity: 0.75 })
      .bindPopup(() => popup(place))
      .bindTooltip(element("span", { textContent: place.name }), {
        permanent: places.length <= MAX_LABELLED_PLACES, direction: "right", offset: [radius - 4, 0], className: "label",
      })
      .on("click", () => onChoose(index))
      .addTo(map);
  });

  tilesButton.hidden = tiles === "none";
  tilesButton.addEventListener("click", () => {
    L.tileLayer(tiles, { maxZoom: 19, referrerPolicy: "strict-origin-when-cross-origin" }).addTo(map);
    tilesButton.hidden = true;
  });

  return (index) => {
    map.fitBounds(outlines[index] ? outlines[index].getBounds() : [places[index].point], VIEW);
    circles[index].openPopup();
  };
}
