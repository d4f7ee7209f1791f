"""The values that flow through geolinker. Field names are those of the document format."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

import msgspec

MentionType = Literal[
    "LOC_NAME", "LOC_NOM", "FAC_NAME", "FAC_NOM", "LINE_NAME", "LINE_NOM",
    "TRANS_NAME", "TRANS_NOM", "LOC_OR_FAC", "DEICTIC", "LOC_ORG", "FAC_ORG",
]  # fmt: skip
Specificity = Literal["GENERIC", "SPEC_AMB", "HIE_AMB"]
PlaceClass = Literal["LOC", "FAC", "LINE"]
ClusterType = Literal["LOC", "FAC", "LINE", "UNK", "MIX"]
Tag = Literal["MATCH", "PART_OF", "NOT_FOUND"]
Source = Literal["osm", "wikidata", "wikipedia", "geonames", "web"]

Offset = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
Latitude = Annotated[float, msgspec.Meta(ge=-90, le=90)]
Longitude = Annotated[float, msgspec.Meta(ge=-180, le=180)]
Probability = Annotated[float, msgspec.Meta(ge=0, le=1)]
Span = tuple[Offset, Offset]

_UNLINKED_TYPES = frozenset({"TRANS_NAME", "TRANS_NOM", "LOC_ORG", "FAC_ORG"})
# What other annotation schemes call the things that are no places. Readers keep it in a mention's `label`.
_NO_PLACE_LABELS = frozenset(
    """per person people org organization organisation company pro pron pronoun norp language date time
    money percent cardinal ordinal quantity product work_of_art law event abstract animal object plant
    substance""".split()  # noqa: SIM905
)
_CLASS_OF_MENTION: dict[str | None, PlaceClass] = {
    "LOC_NAME": "LOC", "LOC_NOM": "LOC", "FAC_NAME": "FAC", "FAC_NOM": "FAC",
    "LINE_NAME": "LINE", "LINE_NOM": "LINE",
}  # fmt: skip


class Record(msgspec.Struct, kw_only=True, omit_defaults=True, repr_omit_defaults=True):
    """A JSON object of the document format. `extra` holds the fields that geolinker does not know."""

    extra: dict[str, Any] = {}


class Mention(Record):
    """A stretch of text that refers to a place or an event. Offsets count code points, end exclusive."""

    id: str
    start: Offset | None = None
    end: Offset | None = None
    text: str | None = None
    type: MentionType | None = None
    form: Literal["NAME", "NOM"] | None = None  # where LOC, FAC and LINE are not told apart
    specificity: Specificity | None = None
    attributive: bool = False
    adjectival: bool = False  # an adjective or demonym ("German"), which is linked but is no name
    confidence: Probability | None = None  # that the words refer to a place, where geolinker found them

    @property
    def offsets(self) -> range:
        """Of its characters in the text."""
        return range(self.start or 0, self.end or 0)

    @property
    def is_name(self) -> bool:
        """Whether it is a proper name. A mention with neither type nor form is taken for one."""
        return self.type.endswith(("_NAME", "_ORG")) if self.type else self.form != "NOM"

    @property
    def is_linkable(self) -> bool:
        """Whether it may join a cluster: vehicles, people, organisations and unspecific places may not."""
        is_particular = self.specificity not in ("GENERIC", "SPEC_AMB")
        return self.is_place and self.type not in _UNLINKED_TYPES and is_particular

    @property
    def is_place(self) -> bool:
        """False where another annotation scheme calls it a person, an organisation, a pronoun or the like."""
        label = self.extra.get("label") if self.extra and not self.type else None
        return label is None or str(label).lower() not in _NO_PLACE_LABELS


class PlaceSummary(Record):
    """What a reader needs to recognise an entry. `divisions` runs from the smallest to the largest."""

    name: str | None = None
    kind: str | None = None
    country_code: str | None = None
    divisions: list[str] = []
    wikidata: str | None = None


class Candidate(Record):
    """One place that a cluster may mean. `score` is its probability."""

    url: str
    score: float | None = None
    tag: Tag = "MATCH"
    same_urls: list[str] = []
    lat: Latitude | None = None
    lon: Longitude | None = None
    reason: str | None = None
    place: PlaceSummary | None = None


class Review(Record):
    """Who decided a link, when (ISO 8601), and whether a suggestion was in view."""

    who: str | None = None
    when: str | None = None
    suggestion_shown: bool | None = None


class Link(Record):
    """Where a cluster is, or that it was not found."""

    tag: Tag
    source: Source | None = None
    best_url: str | None = None
    joint_urls: list[str] = []  # further entries that make up the place together with best_url
    other_urls: list[str] = []
    same_urls: list[str] = []
    lat: Latitude | None = None
    lon: Longitude | None = None
    confidence: Probability | None = None
    reason: str | None = None
    place: PlaceSummary | None = None
    candidates: list[Candidate] | None = None
    review: Review | None = None
    radius_m: Annotated[float, msgspec.Meta(ge=0)] | None = None  # how far from the point the place may be

    @property
    def is_suggestion(self) -> bool:
        """Whether geolinker made it and nobody reviewed it."""
        return self.confidence is not None and self.review is None

    def as_candidate(self) -> Candidate:
        """Its place, as a search lists it."""
        return Candidate(
            url=self.best_url or "",
            score=self.confidence,
            tag=self.tag,
            same_urls=self.same_urls,
            lat=self.lat,
            lon=self.lon,
            reason=self.reason,
            place=self.place,
        )


class Cluster(Record):
    """The mentions of one place, or its names alone."""

    id: str
    mentions: list[str] = []
    names: list[str] = []
    type: ClusterType | None = None
    attributive_pairs: list[tuple[str, str]] = []  # directed COREF_ATTR pairs of mention ids
    kind: str | None = None  # a hint, in any words: "station", "hotel"
    near: tuple[Latitude, Longitude] | None = None  # a hint
    within: list[str] = []  # hard limits, all of which hold: a name, an ISO code or a box
    link: Link | None = None


class Document(Record):
    """A text and what is known of it. Where `mentions` or `clusters` is None, nobody has looked yet."""

    id: str
    lang: str | None = None
    subtopic: str | None = None
    date: str | None = None
    text: str | None = None
    paragraphs: list[Span] | None = None
    sentences: list[Span] | None = None
    mentions: list[Mention] | None = None
    clusters: list[Cluster] | None = None
    partly_marked: bool = False  # a source marked only some mentions, and the rest are to be found
    page_starts: list[tuple[Offset, str]] | None = None  # in order, each with its page's number or label

    def mentions_by_id(self) -> dict[str, Mention]:
        return {mention.id: mention for mention in self.mentions or ()}

    def without_links(self) -> "Document":
        if self.clusters is None:
            return self
        return msgspec.structs.replace(
            self, clusters=[msgspec.structs.replace(cluster, link=None) for cluster in self.clusters]
        )

    def text_of(self, mention: Mention) -> str | None:
        """The mention's words, or None where the corpus withholds them."""
        if mention.text or not self.text or mention.start is None:
            return mention.text or None
        return self.text[mention.start : mention.end]


def merged_type(mentions: Iterable[Mention]) -> ClusterType:
    """The type of a cluster with these mentions."""
    classes = {_CLASS_OF_MENTION[mention.type] for mention in mentions if mention.type in _CLASS_OF_MENTION}
    if len(classes) > 1:
        return "MIX"
    return classes.pop() if classes else "UNK"
