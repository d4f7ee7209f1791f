"""One self-contained HTML page: a text beside its map, or the counted places of many documents."""

from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from geolinker.documents.credit import credit_for
from geolinker.documents.formats.geofiles import Geometries, shapes_of
from geolinker.documents.formats.map_settings import saved_map_settings
from geolinker.documents.formats.output_options import OutputOptions
from geolinker.documents.formats.place_counts import CountedPlace, count_places, counted_mentions, place_key
from geolinker.documents.formats.sheets import describe, label_of
from geolinker.documents.model import Document, Link
from geolinker.documents.passages import passage_of
from geolinker.documents.urls import is_web_url
from geolinker.maps.basemaps import HasBasemap
from geolinker.maps.leaflet import map_page_environment
from geolinker.notices import counted

if TYPE_CHECKING:
    from shapely import Geometry

_OUTLINE_DETAIL = 1000  # an outline is kept to within this fraction of its extent

# By `place_key`, each place's position among those on the map.
Positions = dict[Hashable, int]


class _Entry(NamedTuple):
    """A cluster as the page lists it."""

    label: str
    link: Link | None
    place: int | None  # its position among the places on the map


def write_page(
    documents: Iterable[Document], path: Path, geometries: Geometries | None, options: OutputOptions
) -> None:
    documents = list(documents)
    is_overview = len(documents) > 1 or options.per == "place"
    adjectival = options.adjectival or not is_overview  # beside one text, all that it marks is on the map
    places = count_places(documents, adjectival=adjectival)
    mapped = {key: place for key, place in places.items() if None not in (place.link.lat, place.link.lon)}
    positions = {key: position for position, key in enumerate(mapped)}
    sections = [] if options.per == "place" else [_section(document, positions) for document in documents]
    shapes = shapes_of([place.link for place in mapped.values()], geometries)
    on_map = list(map(_on_map, mapped.values(), shapes))
    settings = saved_map_settings(
        [[(place["lat"], place["lon"]) for place in on_map]],
        geometries.basemap if isinstance(geometries, HasBasemap) else None,
        [place.link.best_url for place in mapped.values() if place.link.best_url],
    )
    environment = map_page_environment("geolinker.documents.formats", "page")
    environment.tests["web_url"] = is_web_url
    environment.filters.update(describe=describe, counted=counted)
    page = environment.get_template("page.html").stream(
        title=documents[0].id if len(documents) == 1 else path.stem,
        credit=credit_for(cluster.link for document in documents for cluster in document.clusters or ()),
        is_overview=is_overview,
        document_count=len(documents),
        counts=[(place, positions.get(key)) for key, place in places.items()],
        texts=[section for section in sections if section["pieces"]],
        listed=[entry for section in sections if not section["pieces"] for entry in section["entries"]],
        places=on_map,
        map_settings=settings,
        passages=_passages(documents, positions, adjectival) if is_overview else None,
    )
    page.dump(str(path), "utf-8")


def _passages(
    documents: list[Document], positions: Positions, adjectival: bool
) -> list[list[dict[str, str]]]:
    """For each place on the map, every passage that mentions it."""
    passages: list[list[dict[str, str]]] = [[] for _ in positions]
    for document in documents:
        mentions = document.mentions_by_id()
        label = f"row {document.id}" if "row" in document.extra else document.id
        for cluster in document.clusters or ():
            if (position := positions.get(place_key(cluster.link))) is None:
                continue
            for mention in counted_mentions(cluster, mentions, adjectival=adjectival):
                before, words, after, page = passage_of(document, mention)
                source = f"{label}, page {page}" if page else label
                passages[position].append(
                    {"source": source, "before": before, "words": words, "after": after}
                )
    return passages


def _section(document: Document, positions: Positions) -> dict[str, Any]:
    mentions = document.mentions_by_id()
    entries, entry_of = [], {}
    for cluster in document.clusters or ():
        position = positions.get(place_key(cluster.link))
        entry = _Entry(label_of(cluster, document, mentions), cluster.link, position)
        entries.append(entry)
        entry_of.update(dict.fromkeys(cluster.mentions, entry))
    return {
        "id": document.id,
        "lang": document.lang,
        "pieces": list(_pieces(document, entry_of)),
        "entries": entries,
    }


def _pieces(document: Document, entry_of: dict[str, _Entry]) -> Iterator[tuple[str, _Entry | None]]:
    """The text, cut at its clustered mentions. Of two that overlap, the first and longer is marked."""
    if not document.text:
        return
    spans = sorted(
        (mention.start, -mention.end, mention.id)
        for mention in document.mentions or ()
        if mention.start is not None and mention.end and mention.id in entry_of
    )
    position = 0
    for start, negated_end, id in spans:
        if start >= position:
            yield document.text[position:start], None
            position = -negated_end
            yield document.text[start:position], entry_of[id]
    yield document.text[position:], None


def _on_map(counted_place: CountedPlace, shape: "Geometry | None") -> dict[str, Any]:
    import shapely

    outline = None
    if shape is not None and shapely.get_dimensions(shape) > 0:
        west, south, east, north = shape.bounds
        simple = shapely.simplify(shape, max(east - west, north - south) / _OUTLINE_DETAIL)
        outline = shapely.geometry.mapping(shapely.transform(simple, lambda points: points.round(6)))
    link = counted_place.link
    place = link.place
    return {
        "lat": link.lat,
        "lon": link.lon,
        "kind": place and place.kind,
        "outline": outline,
        "name": counted_place.name,
        "count": counted_place.mentions,
        "about": ", ".join(filter(None, [place.kind, *place.divisions])) if place else "",
        "url": link.best_url if link.best_url and is_web_url(link.best_url) else None,
    }
