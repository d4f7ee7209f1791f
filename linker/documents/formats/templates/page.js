(() => {
  const PASSAGES_AT_ONCE = 200;
  const byId = (id) => document.getElementById(id);
  const data = JSON.parse(byId("data").textContent);
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const marksOf = (index) => [...document.querySelectorAll(`mark[data-place="${index}"]`)];
  const panel = byId("passages");

  function passageItem({ source, before, words, after }) {
    const item = element("li", { dir: "auto" });
    item.append(before, element("mark", { className: "MATCH", textContent: words }), after);
    item.append(element("small", { textContent: source }));
    return item;
  }

  function showPassages(index) {
    const [passages, list, more] = [data.passages[index], panel.querySelector("ol"), byId("more")];
    more.onclick = () => {
      const shown = list.children.length;
      list.append(...passages.slice(shown, shown + PASSAGES_AT_ONCE).map(passageItem));
      more.hidden = list.children.length === passages.length;
    };
    panel.querySelector("h2").textContent = `${data.places[index].name} (${passages.length})`;
    list.replaceChildren();
    more.onclick();
    panel.hidden = false;
    panel.scrollTop = 0;
  }

  function choose(index) {
    document.querySelectorAll("mark.chosen").forEach((mark) => mark.classList.remove("chosen"));
    marksOf(index).forEach((mark) => mark.classList.add("chosen"));
    if (panel) showPassages(index);
  }

  const map = new GeoMap(byId("map"), data.map);
  map.fit(data.places);
  const style = { color: "#0b6b63", weight: 1.2, opacity: 0.6, fillOpacity: 0.05 };
  const renderer = L.canvas();
  const outlines = data.places.map(
    ({ outline }) =>
      outline && L.geoJSON(outline, { style, renderer, interactive: false }).addTo(map.leaflet),
  );

  function onDot(index) {
    choose(index);
    map.openCard(data.places[index]);
    marksOf(index)[0]?.scrollIntoView({ block: panel ? "start" : "center" });
  }
  map
    .addMarkers()
    .show(data.places.map((place, index) => ({ ...place, label: place.name, onPick: () => onDot(index) })));

  function showOnMap(index) {
    map.fit([{ ...data.places[index], shape: outlines[index] }]);
    map.openCard(data.places[index]);
  }

  function onMark(event) {
    const index = event.target.dataset.place;
    if (index === undefined || (event.key && event.key !== "Enter")) return;
    choose(index);
    showOnMap(index);
  }
  document.querySelector("main").addEventListener("click", onMark);
  document.querySelector("main").addEventListener("keydown", onMark);
  byId("close")?.addEventListener("click", () => (panel.hidden = true));
})();
