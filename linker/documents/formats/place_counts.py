"""Each place across many documents, with how often and in which words they mention it."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from msgspec.structs import replace

from geolinker.documents.model import Cluster, Document, Link, Mention


@dataclass(slots=True)
class CountedPlace:
    link: Link  # a MATCH, if the place has any
    mentions: int = 0
    parts: int = 0  # of the mentions, those of something that is only PART_OF the place
    documents: int = 0
    spellings: Counter[str] = field(default_factory=Counter)
    lowest_confidence: float | None = None

    @property
    def name(self) -> str:
        """The gazetteer's name for it, or else the documents'."""
        known = self.link.place and self.link.place.name
        return known or next(iter(self.commonest_spellings()), self.link.best_url or "")

    def commonest_spellings(self) -> list[str]:
        return [spelling for spelling, _ in self.spellings.most_common()]

    def add(self, link: Link, mentions: int, spellings: Iterable[str]) -> None:
        if self.link.tag != "MATCH" and link.tag == "MATCH":
            self.link = link
        self.mentions += mentions
        self.parts += mentions if link.tag == "PART_OF" else 0
        self.spellings.update(filter(None, spellings))
        confidences = [each for each in (self.lowest_confidence, link.confidence) if each is not None]
        self.lowest_confidence = min(confidences, default=None)

    def summary_link(self) -> Link:
        """The link without what holds for only one of its mentions."""
        return replace(self.link, confidence=self.lowest_confidence, reason=None, other_urls=[], review=None)


def place_key(link: Link | None) -> Hashable | None:
    """What links to one place share. None for a link that leads nowhere."""
    if link is None or link.tag == "NOT_FOUND":
        return None
    if link.best_url and link.source != "web":
        return link.best_url, *link.joint_urls
    return link.best_url, link.lat, link.lon  # the branches of a firm share its web site


def counted_mentions(cluster: Cluster, mentions: dict[str, Mention], *, adjectival: bool) -> list[Mention]:
    """A cluster of names alone, such as a table's row, counts as one mention."""
    if not cluster.mentions:
        return [Mention(cluster.id, text=next(iter(cluster.names), None))]
    members = (mentions[member] for member in cluster.mentions)
    return [mention for mention in members if adjectival or not mention.adjectival]


def count_places(documents: Iterable[Document], *, adjectival: bool = False) -> dict[Hashable, CountedPlace]:
    """By `place_key`, the most mentioned first. Memory grows with the places, not the documents."""
    places: dict[Hashable, CountedPlace] = {}
    for document in documents:
        mentions, seen = document.mentions_by_id(), set()
        for cluster in document.clusters or ():
            key = place_key(cluster.link)
            members = counted_mentions(cluster, mentions, adjectival=adjectival)
            if key and cluster.link and members:
                place = places.setdefault(key, CountedPlace(cluster.link))
                names = (document.text_of(each) or "" for each in members if each.is_name)
                place.add(cluster.link, len(members), (" ".join(name.split()) for name in names))
                place.documents += key not in seen
                seen.add(key)
    return dict(sorted(places.items(), key=lambda item: -item[1].mentions))
