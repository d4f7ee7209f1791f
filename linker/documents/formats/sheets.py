"""Links as rows and columns: what every tabular and map format writes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple

from geolinker.documents.credit import credit_for
from geolinker.documents.formats.link_checks import QUERY_SEPARATOR, LinkCheck, document_check
from geolinker.documents.formats.output_options import Per
from geolinker.documents.formats.place_counts import count_places
from geolinker.documents.formats.tables.model import distinct_titles
from geolinker.documents.model import Cluster, Document, Link, Mention, PlaceSummary
from geolinker.documents.passages import page_of, passage_of

if TYPE_CHECKING:
    from pandas import Series

LINK_FIELDS = (
    "tag", "best_url", "confidence", "lat", "lon",
    "place_name", "place_kind", "place_country_code", "place_divisions", "place_wikidata",
    "reason", "source", "other_urls", "same_urls", "joint_urls", "credit",
    "radius_m", "query", "check",
)  # fmt: skip
NUMERIC_FIELDS = ("confidence", "lat", "lon", "radius_m")
_ZERO_PADDED = re.compile("00+")
_NO_PLACE = PlaceSummary()
_NO_LINK = [None] * len(LINK_FIELDS)
_MAX_LISTED_CHARACTERS = 8000  # a river has thousands of URLs, and a spreadsheet's cell has an end


class LinkedRow(NamedTuple):
    cells: list[Any]
    link: Link | None
    formats: list[str] | None = None  # the number formats of `cells`
    query: Sequence[str] = ()  # the name that was linked, and the areas that it lies within
    document: str | None = None  # the id of the one that the row is from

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
    is_typed: bool = False  # whether the user's table told text from formulas, as CSV does not
    name: str = "links"  # of its layer in a map file


class UsedCredits:
    """The credits of a stream of links, which are known once the last has passed."""

    def __init__(self) -> None:
        self._examples: dict[str | None, Link | None] = {}

    def add(self, link: Link | None) -> None:
        self._examples[credit_for([link])] = link

    def __str__(self) -> str:
        return credit_for(self._examples.values()) or ""


def link_columns(header: Iterable[object]) -> list[str]:
    """The names of the added columns: link_tag and so on, or link2_tag if the table was linked before."""
    taken = {str(title).casefold() for title in header}
    choices = ([f"link{n if n > 1 else ''}_{field}" for field in LINK_FIELDS] for n in count(1))
    return next(names for names in choices if taken.isdisjoint(names))


def link_cells(row: LinkedRow) -> Sequence[str | float | None]:
    """The values of LINK_FIELDS."""
    link = row.link
    if link is None:
        return _NO_LINK
    place = link.place or _NO_PLACE
    check = LinkCheck.of(link.tag, link.best_url, link.lat, link.lon)
    return (
        link.tag, link.best_url, link.confidence, link.lat, link.lon,
        place.name, place.kind, place.country_code, _listed(place.divisions, "; "), place.wikidata,
        link.reason, link.source, _listed(link.other_urls), _listed(link.same_urls), _listed(link.joint_urls),
        credit_for([link]),
        link.radius_m, QUERY_SEPARATOR.join(row.query) or None,
        str(check._replace(document=document_check(row.document)) if row.document else check),
    )  # fmt: skip


def link_series(header: Iterable[object], linked: Iterable[LinkedRow]) -> dict[str, "Series"]:
    """The columns to add to a frame with this header."""
    from pandas import Series

    rows = list(map(link_cells, linked))
    return {
        name: Series([row[at] for row in rows], dtype="float64" if field in NUMERIC_FIELDS else "string")
        for at, (name, field) in enumerate(zip(link_columns(header), LINK_FIELDS, strict=True))
    }


def sheet_of(
    documents: Iterable[Document],
    per: Per = "cluster",
    *,
    adjectival: bool = False,
    carried: Sequence[str] = (),
) -> Sheet:
    """A row for each cluster, mention or place.

    Where the documents are the texts of a table's rows, `carried` names the cells under their `row`. Those
    are repeated in each of a document's rows, and a document with no place still has one.
    """
    if per == "place":
        header = ["place", "mention_count", "document_count", "part_count", "spellings", "lowest_confidence"]
        return Sheet(header, _place_rows(documents, adjectival), name="places")
    if per == "mention":
        header = ["document", "cluster", "mention", "start", "end", "text", "type", "specificity"]
        header += ["page", "before", "after"]
    else:
        header = ["document", "cluster", "names", "type", "mentions", "mention_count", "pages"]
    rows_of = _mention_rows if per == "mention" else _cluster_rows
    if not carried:
        return Sheet(header, (row for document in documents for row in rows_of(document)))

    def rows_with_cells(document: Document) -> Iterator[LinkedRow]:
        cells = [document.extra["row"][title] for title in carried]
        placeless = LinkedRow([document.id, *[None] * (len(header) - 1)], None)
        for row in list(rows_of(document)) or [placeless]:
            yield row._replace(cells=[*row.cells, *cells])

    rows = (row for document in documents for row in rows_with_cells(document))
    return Sheet(distinct_titles([*header, *carried]), rows)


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


def _query_of(cluster: Cluster, words: Iterable[str]) -> list[str]:
    name = next(iter(cluster.names or words), None)
    return [name, *cluster.within] if name else []


def _cluster_rows(document: Document) -> Iterator[LinkedRow]:
    mentions = document.mentions_by_id()
    for cluster in document.clusters or ():
        words = _words_of(cluster, document, mentions)
        pages = dict.fromkeys(page_of(document, mentions[member]) for member in cluster.mentions)
        cells = [document.id, cluster.id, _listed(cluster.names, "; "), cluster.type, _listed(words, "; ")]
        counts = [len(cluster.mentions), _listed(list(filter(None, pages)), "; ")]
        yield LinkedRow(
            [*cells, *counts], cluster.link, query=_query_of(cluster, words), document=document.id
        )


def _mention_rows(document: Document) -> Iterator[LinkedRow]:
    cluster_of = {member: cluster for cluster in document.clusters or () for member in cluster.mentions}
    for mention in document.mentions or ():
        cluster, passage = cluster_of.get(mention.id), passage_of(document, mention)
        cells = [
            document.id, cluster.id if cluster else None, mention.id,
            mention.start, mention.end, document.text_of(mention), mention.type, mention.specificity,
            passage.page, passage.before.rstrip() or None, passage.after.lstrip() or None,
        ]  # fmt: skip
        if cluster:
            yield LinkedRow(
                cells, cluster.link, query=_query_of(cluster, [passage.words]), document=document.id
            )
        else:
            yield LinkedRow(cells, None)
    for cluster in document.clusters or ():
        if not cluster.mentions:  # its names stand in, so that no link is left out
            cells = [document.id, cluster.id, None, None, None, _listed(cluster.names, "; "), *[None] * 5]
            yield LinkedRow(cells, cluster.link, query=_query_of(cluster, []), document=document.id)


def _place_rows(documents: Iterable[Document], adjectival: bool) -> Iterator[LinkedRow]:
    for place in count_places(documents, adjectival=adjectival).values():
        spellings = _listed(place.commonest_spellings(), "; ")
        cells = [place.name, place.mentions, place.documents, place.parts, spellings, place.lowest_confidence]
        yield LinkedRow(cells, place.summary_link())


def _listed(items: list[str], separator: str = " ") -> str | None:
    text = separator.join(items)
    if len(text) > _MAX_LISTED_CHARACTERS:
        return text[:_MAX_LISTED_CHARACTERS].rpartition(separator)[0] + separator + "…"
    return text or None
