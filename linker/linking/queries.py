"""What there is to link in some documents: one query for each cluster."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import numpy.typing as npt
from msgspec import Struct
from msgspec.structs import astuple

from geolinker.documents.model import Cluster, ClusterType, Document, Link, Mention, merged_type
from geolinker.documents.segments import paragraphs_of
from geolinker.errors import InputError
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import Box, Entries, Point
from geolinker.linking import wording
from geolinker.linking.areas import NO_LIMITS, Area, AreaFinder, Limits
from geolinker.linking.articles import Article, article_of
from geolinker.linking.geometry import point_entry
from geolinker.linking.kind_fit import CLASS_NUMBERS
from geolinker.mentions.clustering.naming import cluster_names
from geolinker.names import rules
from geolinker.names.cells import is_ordinary_word, piece_key
from geolinker.names.characters import lower
from geolinker.names.folding import fold
from geolinker.names.generics import SENSES, Sense, split_generic
from geolinker.names.offsets import Offset, split_offset
from geolinker.names.parsing import ParsedName, parse_name
from geolinker.names.splitting import is_part
from geolinker.names.vocabulary import household_names

if TYPE_CHECKING:
    from geolinker.linking.frames import Frame

UNIDENTIFIED = "nothing to identify it"

_MOST_NAMES = 6
_MENTIONS_READ = 3
_PART_CHARACTERS = 60
_PASSAGE_CHARACTERS = 6000
_UNPLACED_STEP = 40  # characters between clusters that have no offsets

SPEAKERS: dict[str, str] = rules.read_data(rules.DATA / "speakers.toml")
_LANGUAGE_NUMBERS = {language: number for number, language in enumerate(SPEAKERS, 1)}
ENGLISH = _LANGUAGE_NUMBERS["en"]


class _Traits(Struct, gc=False):
    """What a query says, apart from its names."""

    document: int
    passage: int  # a stretch of a long document, which is taken to have one setting
    namesake: int  # the first query of its document with the same name, but for a generic word
    place_probability: float  # that its words name a place at all, on average over its mentions
    mentions: int
    language: int  # its text's position in SPEAKERS from 1, or 0
    part: int  # see `wording.part_named`
    place_class: int  # one of CLASS_NUMBERS, or 0
    cue: int  # the number of the sense of a generic word beside the name
    article: int  # an Article
    is_nominal: bool
    is_deictic: bool
    is_generic: bool
    is_part: bool
    is_definite: bool
    is_owned: bool
    is_upper: bool
    is_lower: bool
    is_limited: bool
    is_household_name: bool  # a country or state, whether or not the gazetteer has it
    is_bare_word: bool  # an everyday word in a cell, with nothing beside it to show that it is a name


TRAITS = np.dtype(list(_Traits.__annotations__.items()))


class _Occurrence(NamedTuple):
    """Where one mention stands in its text. They sort in reading order."""

    start: int
    end: int
    query: int
    paragraph: int


OCCURRENCE = np.dtype(list(_Occurrence.__annotations__.items()))


class Scope(NamedTuple):
    """What a caller asks for every cluster."""

    near: str | None = None
    within: str | None = None
    names_in: str | None = None  # the language in which to name places, if not each text's
    frames: "tuple[Frame, ...] | None" = None  # where the clusters' limits are cells: those of their columns


class Query(Struct, frozen=True):
    names: list[str]
    type: ClusterType
    parsed: list[ParsedName]  # of the names to look up
    sense: Sense | None  # the kind of place that it is said to be
    areas: tuple[Area, ...]
    obstacle: str | None  # why no place can be its answer
    language: str  # in which to name its answer, or empty
    cell: str = ""  # its first name, without any offset
    offset: Offset | None = None


@dataclass
class Queries:
    """A batch's queries. A document's clusters come first, then its mentions that are only context."""

    items: list[Query] = field(default_factory=list)
    firsts: list[int] = field(default_factory=list)  # each document's first query
    hints: dict[int, Entries] = field(default_factory=dict)
    decided: dict[int, Entries] = field(default_factory=dict)  # where people have put their clusters
    points: dict[int, Point] = field(default_factory=dict)  # of those that have a position and no name
    loose_limits: dict[int, Limits] = field(default_factory=dict)  # where an area is unknown or only a point
    has_world: bool = False
    extent: Box | None = None  # of the layers above the world
    traits: npt.NDArray[np.void] = field(init=False)
    occurrences: npt.NDArray[np.void] = field(init=False)  # by document, then in reading order

    def __len__(self) -> int:
        return len(self.items)

    @property
    def has_own_layers(self) -> bool:
        return self.extent is not None


def build_queries(
    documents: Sequence[Document], gazetteer: Gazetteer, finder: AreaFinder, scope: Scope
) -> Queries:
    builder = _Builder(finder, scope)
    for document in documents:
        builder.add_document(document)
    return builder.finish(gazetteer)


class _Builder:
    def __init__(self, finder: AreaFinder, scope: Scope) -> None:
        self._finder, self._names_in = finder, scope.names_in
        self._limits = (scope.within,) if scope.within else ()
        areas = finder.limits(self._limits, (), "").areas
        self._hint = finder.hint(scope.near, areas) if scope.near else None
        self._queries = Queries()
        self._traits: list[_Traits] = []
        self._passages: dict[tuple[int, int], int] = {}
        self._namesakes: dict[str, int] = {}
        self._occurrences: list[_Occurrence] = []
        self._reviewed: dict[int, Link] = {}

    def add_document(self, document: Document) -> None:
        self._queries.firsts.append(len(self._queries))
        self._namesakes = {}
        by_id = document.mentions_by_id()
        groups = [(c, [by_id[m] for m in c.mentions if m in by_id]) for c in document.clusters or ()]
        if by_id:
            clustered = {mention for cluster, _ in groups for mention in cluster.mentions}
            groups += [
                (
                    Cluster(id="", names=[name]),
                    [Mention(id="", start=m.start, end=m.end, confidence=m.confidence)],
                )
                for m in by_id.values()
                if m.id not in clustered and m.is_name and (name := document.text_of(m))
            ]
        spans, language = [], language_of(document)
        for position, (cluster, mentions) in enumerate(groups):
            number, unplaced = len(self._queries), position * _UNPLACED_STEP
            placed = [(m.start, m.end or m.start, number) for m in mentions if m.start is not None]
            spans += placed or [(unplaced, unplaced, number)]
            self._add_cluster(document, language, cluster, mentions)
        if len(groups) > 1:
            breaks = sorted(start for start, _ in paragraphs_of(document))
            self._occurrences += [
                _Occurrence(start, end, n, bisect_right(breaks, start)) for start, end, n in sorted(spans)
            ]

    def _add_cluster(
        self, document: Document, language: str, cluster: Cluster, mentions: list[Mention]
    ) -> None:
        queries, number = self._queries, len(self._queries)
        names = cluster.names or cluster_names(document, mentions)
        cluster_type = cluster.type or merged_type(mentions)
        offset, cell = split_offset(names[0]) if names else (None, "")
        parsed = [parse_name(name) for name in (cell, *names[1:_MOST_NAMES])[: len(names)]]
        named = [mention for mention in mentions if mention.is_name]
        is_nominal = bool(mentions) and not named
        cue = kind_hint(cluster.kind) if cluster.kind else _cue(document.text, named)
        sense = cue or next((name.sense for name in parsed if name.sense), None)
        is_generic = bool(parsed) and all(name.is_generic for name in parsed)
        limits, obstacle = self._limits_of(cluster, cell, mentions)
        areas = limits.areas

        if cluster.link and cluster.link.review:
            self._reviewed[number], obstacle = cluster.link, "a person decided it"
        wanted = (
            []
            if obstacle
            else [name for name in parsed if name.head and not (is_nominal and name.is_generic)]
        )
        queries.items.append(
            Query(
                names=names,
                type=cluster_type,
                parsed=wanted,
                sense=sense,
                areas=areas,
                obstacle=obstacle,
                language=self._names_in or language,
                cell=cell,
                offset=offset,
            )
        )
        self._add_position(number, cluster, limits)

        name = names[0] if names else ""
        is_definite = is_owned = False
        if is_nominal and document.text and mentions[0].start is not None:
            is_definite, is_owned = wording.definite_and_owned(
                document.text, mentions[0].start, mentions[0].end or 0, language
            )
        ending = (
            piece_key(lower(name[-_PART_CHARACTERS:]))
            if is_nominal or is_generic or not name.isascii()
            else ""
        )
        start = next((mention.start for mention in mentions if mention.start is not None), 0)
        # A mention that someone marked is taken at its word.
        telling = [mention for mention in named if not mention.adjectival] or named or mentions
        doubted = [1.0 if m.confidence is None else m.confidence for m in telling] or [1.0]
        passage = len(queries.firsts), start // _PASSAGE_CHARACTERS
        key = wanted[0].head.key if wanted and wanted[0].head else ""
        is_alone = len(names) == 1 and not (mentions or areas or cue or offset or number in queries.hints)
        self._traits.append(
            _Traits(
                document=len(queries.firsts),
                passage=self._passages.setdefault(passage, len(self._passages)),
                namesake=self._namesakes.setdefault(key and split_generic(key)[0], number),
                place_probability=sum(doubted) / len(doubted),
                mentions=len(mentions),
                language=_LANGUAGE_NUMBERS.get(language, 0),
                part=wording.part_named(ending) if ending else 0,
                place_class=CLASS_NUMBERS.get(cluster_type, 0),
                cue=cue.number if cue else 0,
                article=article_of(document.text, named[:_MENTIONS_READ])
                if document.text and language == "en"
                else Article.UNKNOWN,
                is_nominal=is_nominal,
                is_deictic=is_nominal and all(mention.type == "DEICTIC" for mention in mentions),
                is_generic=is_generic,
                is_part=bool(ending) and is_part(ending),
                is_definite=is_definite,
                is_owned=is_owned,
                is_upper=name.isupper(),
                is_lower=name.islower(),
                is_limited=bool(areas),
                is_household_name=key in household_names(),
                is_bare_word=is_alone and is_ordinary_word(key) and not wanted[0].readings[-1].qualifiers,
            )
        )

    def _add_position(self, number: int, cluster: Cluster, limits: Limits) -> None:
        hint = (
            point_entry(*cluster.near) if cluster.near else self._hint if limits.hint is None else limits.hint
        )
        if hint is not None:
            self._queries.hints[number] = hint
        if cluster.near and not (cluster.names or cluster.mentions):
            self._queries.points[number] = Point(*cluster.near)
        if limits.unknown or limits.hint is not None:
            self._queries.loose_limits[number] = limits

    def _limits_of(self, cluster: Cluster, name: str, mentions: list[Mention]) -> tuple[Limits, str | None]:
        if mentions and not any(mention.is_linkable for mention in mentions):
            return NO_LIMITS, f"{UNIDENTIFIED}: not one particular place"
        try:
            return self._finder.limits(self._limits, tuple(cluster.within), name), None
        except InputError as error:
            return NO_LIMITS, f"no candidate: {error.cause.partition('. ')[0].replace('The', 'the', 1)}"

    def finish(self, gazetteer: Gazetteer) -> Queries:
        queries = self._queries
        queries.traits = np.fromiter(map(astuple, self._traits), TRAITS, len(queries))
        queries.has_world, queries.extent = gazetteer.has_world, gazetteer.extent
        queries.occurrences = np.array(self._occurrences, OCCURRENCE)
        urls = [link.best_url for link in self._reviewed.values() if link.best_url]
        places = gazetteer.places_by_url(urls) if urls else {}
        for number, link in self._reviewed.items():
            if link.best_url in places:
                queries.decided[number] = gazetteer.main_entries([places[link.best_url].id])
            elif link.lat is not None and link.lon is not None:
                queries.decided[number] = point_entry(link.lat, link.lon)
        return queries


def language_of(document: Document) -> str:
    return (document.lang or "")[:3].lower().rstrip("-_")


def kind_hint(words: str) -> Sense | None:
    """The sense of a user's word for a kind of place: a generic word, or a kind as links print it."""
    label = words.strip().lower().replace(" ", "_")
    of_kind = (sense for sense in SENSES.values() if any(kind.label == label for kind in sense.kinds))
    return split_generic(fold(words))[1] or SENSES.get(label) or next(of_kind, None)


def _cue(text: str | None, named: list[Mention]) -> Sense | None:
    for mention in named[:_MENTIONS_READ] if text else ():
        if mention.start is not None and (
            sense := wording.kind_beside(text or "", mention.start, mention.end or 0)
        ):
            return sense
    return None
