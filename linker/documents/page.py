"""One self-contained HTML page with the texts and their map."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from geolinker.documents.geofiles import Geometries, shapes_of
from geolinker.documents.leaflet import map_page_environment
from geolinker.documents.model import Document, Link
from geolinker.documents.sheets import describe, label_of
from geolinker.documents.urls import is_web_url

if TYPE_CHECKING:
    from shapely import Geometry

_OUTLINE_DETAIL = 1000  # an outline is kept to within this fraction of its extent


class _Entry(NamedTuple):
    """A cluster as the page lists it."""

    label: str
    link: Link | None
    place: int | None  # its position among the places on the map


def write_page(documents: Iterable[Document], path: Path, geometries: Geometries | None) -> None:
    places: dict[object, tuple[int, Link]] = {}
    sections = [_section(document, places) for document in documents]
    links = [link for _, link in places.values()]
    environment = map_page_environment("geolinker.documents", "page")
    environment.tests["web_url"] = is_web_url
    environment.filters["describe"] = describe
    page = environment.get_template("page.html").stream(
        title=sections[0]["id"] if len(sections) == 1 else path.stem,
        texts=[section for section in sections if section["pieces"]],
        listed=[entry for section in sections if not section["pieces"] for entry in section["entries"]],
        places=list(map(_on_map, links, shapes_of(links, geometries))),
    )
    page.dump(str(path), "utf-8")


def _section(document: Document, places: dict[object, tuple[int, Link]]) -> dict[str, Any]:
    mentions = document.mentions_by_id()
    entries, entry_of = [], {}
    for cluster in document.clusters or ():
        link, place = cluster.link, None
        if link and link.lat is not None and link.lon is not None:
            place, _ = places.setdefault(link.best_url or (link.lat, link.lon), (len(places), link))
        entry = _Entry(label_of(cluster, document, mentions), link, place)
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


def _on_map(link: Link, shape: "Geometry | None") -> dict[str, Any]:
    import shapely

    outline = None
    if shape is not None and shapely.get_dimensions(shape) > 0:
        west, south, east, north = shape.bounds
        simple = shapely.simplify(shape, max(east - west, north - south) / _OUTLINE_DETAIL)
        outline = shapely.geometry.mapping(shapely.transform(simple, lambda points: points.round(6)))
    place = link.place
    return {
        "point": [link.lat, link.lon],
        "outline": outline,
        "name": (place and place.name) or link.best_url or "",
        "about": ", ".join(filter(None, [place.kind, *place.divisions])) if place else "",
        "url": link.best_url if link.best_url and is_web_url(link.best_url) else None,
    }
