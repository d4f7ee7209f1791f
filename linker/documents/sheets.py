"""Links as rows and columns: what every tabular and map format writes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from geolinker.documents.credit import credit_for
from geolinker.documents.model import Cluster, Document, Link, Mention, PlaceSummary

if TYPE_CHECKING:
    from pandas import Series

Per = Literal["cluster", "mention"]
LINK_FIELDS = (
    "tag", "best_url", "confidence", "lat", "lon",
    "place_name", "place_kind", "place_country_code", "place_divisions", "place_wikidata",
    "reason", "source", "other_urls", "same_urls", "joint_urls", "credit",
)  # fmt: skip
_NUMERIC_FIELDS = ("confidence", "lat", "lon")
_ZERO_PADDED = re.compile("00+")
_NO_PLACE = PlaceSummary()
_NO_LINK = [None] * len(LINK_FIELDS)
_MAX_LISTED_CHARACTERS = 8000  # a river has thousands of URLs, and a spreadsheet's cell has an end


class LinkedRow(NamedTuple):
    cells: list[Any]
    link: Link | None
    formats: list[str] | None = None  # the number formats of `cells`

    def typed_cells(self) -> list[Any]:
        """For outputs with no number formats. A code that the sheet shows with leading zeros is text."""
        if not self.formats:
            return self.cells
        return [
            str(cell).zfill(len(format)) if type(cell) is int and _ZERO_PADDED.fullmatch(format) else cell
            for cell, format in zip(self.cells, self.formats, strict=True)
        ]


class Sheet(NamedTuple):
    """Rows to write. The link's columns follow those of `header`."""

    header: list[str]
    rows: Iterable[LinkedRow]
    original: bool = False  # whether the cells are those of a user's table, which stay as they were
    types: list[Any] | None = None  # as Arrow types, where they are known


def link_columns(header: Iterable[object]) -> list[str]:
    """The names of the added columns: link_tag and so on, or link2_tag if the table was linked before."""
    taken = {str(title).casefold() for title in header}
    choices = ([f"link{n if n > 1 else ''}_{field}" for field in LINK_FIELDS] for n in count(1))
    return next(names for names in choices if taken.isdisjoint(names))


def link_cells(link: Link | None) -> Sequence[str | float | None]:
    """The values of LINK_FIELDS."""
    if link is None:
        return _NO_LINK
    place = link.place or _NO_PLACE
    return (
        link.tag, link.best_url, link.confidence, link.lat, link.lon,
        place.name, place.kind, place.country_code, _listed(place.divisions, "; "), place.wikidata,
        link.reason, link.source, _listed(link.other_urls), _listed(link.same_urls), _listed(link.joint_urls),
        credit_for([link]),
    )  # fmt: skip


def link_series(header: Iterable[object], links: Iterable[Link | None]) -> dict[str, "Series"]:
    """The columns to add to a frame with this header."""
    from pandas import Series

    rows = [link_cells(link) for link in links]
    return {
        name: Series([row[at] for row in rows], dtype="float64" if field in _NUMERIC_FIELDS else "string")
        for at, (name, field) in enumerate(zip(link_columns(header), LINK_FIELDS, strict=True))
    }


def distinct_titles(titles: Iterable[str]) -> list[str]:
    """For formats that need each column to have a name of its own, whatever the case."""
    distinct: dict[str, str] = {}
    for position, title in enumerate(titles, 1):
        title = title or f"column_{position}"
        while title.casefold() in distinct:
            title += f"_{position}"
        distinct[title.casefold()] = title
    return list(distinct.values())


def sheet_of(documents: Iterable[Document], per: Per = "cluster") -> Sheet:
    """A row for each cluster, or for each mention."""
    if per == "mention":
        header = ["document", "cluster", "mention", "start", "end", "text", "type", "specificity"]
        return Sheet(header, (row for document in documents for row in _mention_rows(document)))
    header = ["document", "cluster", "names", "type", "mentions", "mention_count"]
    return Sheet(header, (row for document in documents for row in _cluster_rows(document)))


def label_of(cluster: Cluster, document: Document, mentions: dict[str, Mention]) -> str:
    """What to call a cluster in a list."""
    return "; ".join(cluster.names or _words_of(cluster, document, mentions))


def describe(link: Link) -> str:
    """Where a link leads, in words: "part of Vaduz (town, Oberland)"."""
    if link.tag == "NOT_FOUND":
        return "not found"
    place = link.place or _NO_PLACE
    about = ", ".join(filter(None, [(place.kind or "").replace("_", " "), *place.divisions[:1]]))
    name = place.name or link.best_url or f"{link.lat}, {link.lon}"
    return ("part of " if link.tag == "PART_OF" else "") + (f"{name} ({about})" if about else name)


def _words_of(cluster: Cluster, document: Document, mentions: dict[str, Mention]) -> list[str]:
    """The different ways in which the text refers to a cluster."""
    texts = (document.text_of(mentions[member]) for member in cluster.mentions)
    return list(dict.fromkeys(" ".join(text.split()) for text in texts if text))


def _cluster_rows(document: Document) -> Iterator[LinkedRow]:
    mentions = document.mentions_by_id()
    for cluster in document.clusters or ():
        names, words = _listed(cluster.names, "; "), _listed(_words_of(cluster, document, mentions), "; ")
        yield LinkedRow(
            [document.id, cluster.id, names, cluster.type, words, len(cluster.mentions)], cluster.link
        )


def _mention_rows(document: Document) -> Iterator[LinkedRow]:
    cluster_of = {member: cluster for cluster in document.clusters or () for member in cluster.mentions}
    for mention in document.mentions or ():
        cluster = cluster_of.get(mention.id)
        ids = [document.id, cluster.id if cluster else None, mention.id]
        traits = [mention.start, mention.end, document.text_of(mention), mention.type, mention.specificity]
        yield LinkedRow([*ids, *traits], cluster.link if cluster else None)
    for cluster in document.clusters or ():
        if not cluster.mentions:  # its names stand in, so that no link is left out
            cells = [document.id, cluster.id, None, None, None, _listed(cluster.names, "; "), None, None]
            yield LinkedRow(cells, cluster.link)


def _listed(items: list[str], separator: str = " ") -> str | None:
    text = separator.join(items)
    if len(text) > _MAX_LISTED_CHARACTERS:
        return text[:_MAX_LISTED_CHARACTERS].rpartition(separator)[0] + separator + "…"
    return text or None
