"""The single cases on which two annotations differ, for a person to read or adjudicate."""

from collections.abc import Iterator
from typing import Literal

import msgspec

from geolinker.agreement.breakdown import tag_of
from geolinker.agreement.groups import UrlGroups
from geolinker.agreement.labels import GROUPED, NEAR_KM, ORIGINAL, Labeller, is_only_a_point
from geolinker.agreement.mentions import match_mentions
from geolinker.agreement.pairing import PairBy, pair_clusters
from geolinker.distance import distance_km
from geolinker.documents.model import Cluster, Document, Link, Mention, PlaceSummary
from geolinker.documents.urls import urls_of

Cause = Literal["different entries", "found by one", "PART_OF", "same group", "unanswered", "unpaired"]
_CONTEXT_CHARACTERS = 60


class Excerpt(msgspec.Struct, frozen=True):
    """A mention in its text. Where that is withheld, `words` is a name or an id."""

    before: str
    words: str
    after: str

    @classmethod
    def of(cls, text: str, start: int, end: int, reach: int) -> "Excerpt":
        """With up to `reach` characters on each side."""
        before = "…" + text[start - reach : start] if start > reach else text[:start]
        after = text[end : end + reach] + "…" if end + reach < len(text) else text[end:]
        return cls(before, text[start:end], after)


class Choice(msgspec.Struct, frozen=True):
    """One side's cluster. The place's name and kind come from the link, or else from the gazetteer."""

    cluster: str
    mentions: list[str]
    tag: str | None  # None where there is no link
    urls: list[str]
    name: str | None
    kind: str | None
    point: tuple[float, float] | None  # latitude, longitude


class LinkDisagreement(msgspec.Struct, frozen=True):
    """With the cause "same group", only the URLs differ. With "unpaired", one side lacks the cluster."""

    document: str
    excerpt: Excerpt
    cause: Cause
    first: Choice | None
    second: Choice | None
    distance_km: float | None


class MentionDisagreement(msgspec.Struct, frozen=True):
    """Each side's words and tag, or None where it marked nothing."""

    document: str
    excerpt: Excerpt
    first: tuple[str, str] | None
    second: tuple[str, str] | None


def link_disagreements(
    first: Document,
    second: Document,
    groups: UrlGroups,
    pair_by: PairBy,
    *,
    is_system: bool = False,
    near_km: float = NEAR_KM,
) -> Iterator[LinkDisagreement]:
    """With `is_system`, the first is gold, and the second's suggestions are its answers."""
    ours, theirs = _Side(first, groups), _Side(second, groups)
    pairs = pair_clusters(first, second, pair_by)
    labeller = Labeller(groups)
    for our, their in pairs:
        if not _is_decided(our.link) or not (is_system or _is_decided(their.link)):
            continue
        choices = ours.choice(our), theirs.choice(their)
        distance = _distance(*choices)
        if is_system and is_only_a_point(our.link) and distance is not None and distance <= near_km:
            continue
        if cause := _cause(our.link, their.link, labeller):
            yield LinkDisagreement(first.id, ours.excerpt(our), cause, *choices, distance)
    our_paired, their_paired = ({pair[side].id for pair in pairs} for side in (0, 1))
    for our in first.clusters or ():
        if our.id not in our_paired and (not is_system or _is_decided(our.link)):
            yield LinkDisagreement(first.id, ours.excerpt(our), "unpaired", ours.choice(our), None, None)
    for their in second.clusters or ():
        if their.id not in their_paired and not is_system:
            yield LinkDisagreement(
                first.id, theirs.excerpt(their), "unpaired", None, theirs.choice(their), None
            )


def mention_disagreements(first: Document, second: Document) -> list[MentionDisagreement]:
    """In the order of the text."""
    found = []
    for ours, theirs, level in match_mentions(first, second):
        document, mention = (first, ours) if ours else (second, theirs)
        if mention and level != "exact":
            marks = (_mark(first, ours), _mark(second, theirs))
            found.append(
                (mention.start or 0, MentionDisagreement(first.id, _excerpt(document, mention), *marks))
            )
    return [disagreement for _, disagreement in sorted(found, key=lambda placed: placed[0])]


class _Side:
    def __init__(self, document: Document, groups: UrlGroups) -> None:
        self._document = document
        self._mentions = document.mentions_by_id()
        self._groups = groups

    def excerpt(self, cluster: Cluster) -> Excerpt:
        members = [self._mentions[member] for member in cluster.mentions]
        shown = min(members, key=lambda mention: not mention.is_name, default=None)
        if shown and (self._document.text_of(shown) or not cluster.names):
            return _excerpt(self._document, shown)
        return Excerpt("", "; ".join(cluster.names) or cluster.id, "")

    def choice(self, cluster: Cluster) -> Choice:
        words = [_words(self._document, self._mentions[member]) for member in cluster.mentions]
        link = cluster.link
        if link is None:
            return Choice(cluster.id, words, None, [], None, None, None)
        place = self._groups.place_of(link)
        summary = link.place or (place.summary() if place else PlaceSummary())
        point = self._groups.point_of(link)
        return Choice(cluster.id, words, link.tag, urls_of(link), summary.name, summary.kind, point)


def _is_decided(link: Link | None) -> bool:
    return link is not None and not link.is_suggestion


def _cause(ours: Link | None, theirs: Link | None, labeller: Labeller) -> Cause | None:
    if ours is None or theirs is None:
        return "unanswered"
    if labeller.agree(ours, theirs, ORIGINAL):
        return None
    if labeller.agree(ours, theirs, GROUPED):
        return "same group"
    if "NOT_FOUND" in (ours.tag, theirs.tag):
        return "found by one"
    retagged = msgspec.structs.replace(theirs, tag=ours.tag)
    return "PART_OF" if labeller.agree(ours, retagged, GROUPED) else "different entries"


def _distance(first: Choice, second: Choice) -> float | None:
    return float(distance_km(*first.point, *second.point)) if first.point and second.point else None


def _words(document: Document, mention: Mention) -> str:
    return document.text_of(mention) or mention.id


def _mark(document: Document, mention: Mention | None) -> tuple[str, str] | None:
    return (_words(document, mention), tag_of(mention)) if mention else None


def _excerpt(document: Document, mention: Mention) -> Excerpt:
    if not document.text or mention.start is None or mention.end is None:
        return Excerpt("", _words(document, mention), "")
    excerpt = Excerpt.of(document.text, mention.start, mention.end, _CONTEXT_CHARACTERS)
    return msgspec.structs.replace(excerpt, words=_words(document, mention))
