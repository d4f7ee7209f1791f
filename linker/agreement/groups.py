"""URL groups: entries for practically the same place."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from scipy.cluster.hierarchy import DisjointSet

from geolinker.disk.files import read_text
from geolinker.documents.model import Link
from geolinker.documents.urls import canonical_url, is_web_url, source_of
from geolinker.errors import InputError

if TYPE_CHECKING:
    from geolinker.gazetteer.gazetteer import Gazetteer
    from geolinker.gazetteer.records import Place

# A semicolon or comma can be part of a URL, so it separates only where the next URL follows.
_SEPARATOR = re.compile(r"\s+|[;,]+(?=[\[\"']*(?:https?://|www\.|node/|way/|relation/|Q\d))", re.IGNORECASE)


class UrlGroups:
    """Groups that share a URL are one group. Any spelling of a URL may be given."""

    def __init__(self, groups: Iterable[Iterable[str]] = ()) -> None:
        self._sets = DisjointSet()
        self._places: dict[str, Place] = {}
        self.unknown_entries = 0  # OSM URLs that the gazetteer lacks, and so cannot group
        for group in groups:
            self.join(group)

    def join(self, urls: Iterable[str]) -> None:
        members = [canonical_url(url) for url in urls]
        for url in members:
            self._sets.add(url)
            self._sets.merge(members[0], url)

    def join_same_urls(self, links: Iterable[Link]) -> None:
        for link in links:
            if link.best_url and link.same_urls:
                self.join([link.best_url, *link.same_urls])

    def join_by_gazetteer(self, gazetteer: "Gazetteer", urls: Iterable[str]) -> None:
        """Join each URL to the place that it is an entry of, or that is tagged with it."""
        wanted = sorted(set(map(canonical_url, urls)))
        self._places.update(gazetteer.places_by_url(wanted))
        self.unknown_entries = sum(source_of(url) == "osm" and url not in self._places for url in wanted)
        for url, place in self._places.items():
            self.join([place.url, url])

    def group_of(self, url: str) -> str:
        """One member that stands for the URL's whole group."""
        url = canonical_url(url)
        self._sets.add(url)
        return str(self._sets[url])

    def place_of(self, link: Link) -> "Place | None":
        """What the gazetteer has under the link's URL."""
        return self._places.get(canonical_url(link.best_url)) if link.best_url else None

    def point_of(self, link: Link) -> tuple[float, float] | None:
        """The latitude and longitude that the link gives, or else the gazetteer's."""
        if link.tag == "NOT_FOUND":
            return None
        if link.lat is not None and link.lon is not None:
            return link.lat, link.lon
        place = self.place_of(link)
        return (place.lat, place.lon) if place else None


def read_groups(path: Path) -> list[list[str]]:
    """Read a file whose every line holds the URLs of one group, such as "a<tab>[a;b]" or "a,b"."""
    groups: list[list[str]] = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        cells = [cell for part in _SEPARATOR.split(line) if (cell := part.strip("[]\"',;"))]
        strays = [cell for cell in cells if not is_web_url(canonical_url(cell))]
        is_heading = not groups and len(strays) == len(cells)
        if not cells or cells[0].startswith("#") or is_heading:
            continue
        if strays:
            raise InputError(f"{strays[0][:80]!r} is not a URL", f"{path}, line {number}")
        groups.append(cells)
    if not groups:
        raise InputError("holds no URL. Each line should list the URLs of one group", str(path))
    return groups
