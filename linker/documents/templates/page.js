(() => {
  const MAX_LABELLED_PLACES = 40;
  const data = JSON.parse(document.getElementById("data").textContent);
  const map = L.map("map", { preferCanvas: true, maxZoom: 19 });
  map.attributionControl.setPrefix(false);
  map.attributionControl.addAttribution(`© <a href="${data.copyright}">OpenStreetMap contributors</a>, ODbL`);
  L.control.scale({ imperial: false }).addTo(map);

  // Leaflet takes a string for HTML, so names reach it only as elements.
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const marksOf = (index) => [...document.querySelectorAll(`mark[data-place="${index}"]`)];

  function popup(place) {
    const box = element("div");
    const name = place.url ? element("a", { href: place.url, rel: "noreferrer" }) : element("b");
    name.textContent = place.name;
    box.append(name, element("div", { textContent: place.about }));
    return box;
  }

  function choose(index) {
    document.querySelectorAll("mark.chosen").forEach((mark) => mark.classList.remove("chosen"));
    marksOf(index).forEach((mark) => mark.classList.add("chosen"));
  }

  const points = data.places.map((place) => place.point);
  if (points.length) map.fitBounds(points, { padding: [60, 60], maxZoom: 16 });
  else map.fitWorld();

  const style = { color: "#0b5cad", weight: 1.5, fillOpacity: 0.06 };
  const outlines = data.places.map(
    (place) => place.outline && L.geoJSON(place.outline, { style, interactive: false }).addTo(map),
  );
  const markers = data.places.map((place, index) =>
    L.circleMarker(place.point, { radius: 6, color: "#fff", weight: 1.5, fillColor: "#0b5cad", fillOpacity: 1 })
      .bindPopup(() => popup(place))
      .bindTooltip(element("span", { textContent: place.name }), {
        permanent: points.length <= MAX_LABELLED_PLACES, direction: "right", className: "label",
      })
      .on("click", () => {
        choose(index);
        marksOf(index)[0]?.scrollIntoView({ block: "center" });
      })
      .addTo(map),
  );

  function show(event) {
    const index = event.target.dataset.place;
    if (index === undefined || (event.key && event.key !== "Enter")) return;
    choose(index);
    const bounds = outlines[index] ? outlines[index].getBounds() : [points[index]];
    map.fitBounds(bounds, { padding: [60, 60], maxZoom: 16, animate: false });
    markers[index].openPopup();
  }
  document.querySelector("main").addEventListener("click", show);
  document.querySelector("main").addEventListener("keydown", show);

  const button = document.getElementById("tiles");
  button.hidden = data.tiles === "none";
  button.addEventListener("click", () => {
    L.tileLayer(data.tiles, { maxZoom: 19, referrerPolicy: "strict-origin-when-cross-origin" }).addTo(map);
    button.hidden = true;
  });
})();
