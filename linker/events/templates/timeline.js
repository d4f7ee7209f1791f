(() => {
  const { tiles, copyright } = document.body.dataset;
  // The closest view that still shows a place of each kind whole.
  const ZOOMS = { continent: 2, sea: 3, country: 4, state: 6, region: 6, island: 7, county: 8, municipality: 10, city: 10, town: 11, village: 12 };
  const STREET_ZOOM = 16;

  function drawMap(section) {
    const map = L.map(section.querySelector(".map"), { scrollWheelZoom: false, maxZoom: 19 });
    map.attributionControl.setPrefix(false).addAttribution(`© <a href="${copyright}">OpenStreetMap contributors</a>`);
    L.control.scale({ imperial: false }).addTo(map);

    const buttons = [...section.querySelectorAll(".place")];
    const pointOf = ({ dataset }) => L.latLng(Number(dataset.lat), Number(dataset.lon));
    const maxZoom = Math.max(...buttons.map(({ dataset }) => ZOOMS[dataset.kind] ?? STREET_ZOOM));
    map.fitBounds(buttons.map(pointOf), { padding: [70, 60], maxZoom });

    const drawn = new Set();
    for (const button of buttons) {
      if (drawn.has(button)) continue;
      const point = pointOf(button);
      const here = buttons.filter((other) => pointOf(other).equals(point));
      // Leaflet takes a string for HTML, so a name reaches it only as an element.
      const label = Object.assign(document.createElement("span"), { textContent: `${button.textContent} (${here.length})` });
      const marker = L.circleMarker(point, { radius: 7, color: "#fff", weight: 2, fillColor: "#0b6b63", fillOpacity: 1 });
      const choose = () => buttons.forEach((each) => each.parentElement.classList.toggle("chosen", here.includes(each)));
      marker.bindTooltip(label, { permanent: true, direction: "top", offset: [0, -6] }).addTo(map);
      marker.on("click", () => {
        choose();
        button.scrollIntoView({ block: "nearest" });
      });
      for (const each of here) {
        drawn.add(each);
        each.addEventListener("click", () => {
          choose();
          map.panTo(point);
        });
      }
    }

    const load = section.querySelector(".tiles");
    load.hidden = tiles === "none";
    load.addEventListener("click", () => {
      L.tileLayer(tiles, { maxZoom: 19, referrerPolicy: "strict-origin-when-cross-origin" }).addTo(map);
      load.hidden = true;
    });
  }

  document.querySelectorAll(".storyline:has(.map)").forEach(drawMap);
})();
