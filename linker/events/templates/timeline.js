(() => {
  const settings = JSON.parse(document.getElementById("map-settings").textContent);

  function drawMap(section) {
    const map = new GeoMap(section.querySelector(".map"), settings, { scrollWheelZoom: false });
    const buttons = [...section.querySelectorAll(".place")];
    const byPoint = new Map();
    for (const button of buttons) {
      const point = `${button.dataset.lat} ${button.dataset.lon}`;
      byPoint.set(point, [...(byPoint.get(point) ?? []), button]);
    }

    const places = [...byPoint.values()].map((here) => {
      const [{ dataset, textContent: name }] = here;
      const place = { ...dataset, lat: Number(dataset.lat), lon: Number(dataset.lon), count: here.length };
      const choose = () =>
        buttons.forEach((each) => each.parentElement.classList.toggle("chosen", here.includes(each)));
      for (const button of here) button.addEventListener("click", () => (choose(), map.panTo(place)));
      const onPick = () => {
        choose();
        here[0].closest("details")?.setAttribute("open", "");
        here[0].scrollIntoView({ block: "nearest" });
      };
      return { ...place, label: `${name} (${here.length})`, name, onPick };
    });
    map.fit(places);
    map.addMarkers().show(places.sort((a, b) => b.count - a.count));
  }

  document.querySelectorAll(".storyline:has(.map)").forEach(drawMap);
})();
