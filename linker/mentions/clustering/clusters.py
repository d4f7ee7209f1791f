"""Group a document's mentions by the place that they refer to."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice

import msgspec
from msgspec.structs import replace

from geolinker.documents.model import Cluster, Document, merged_type
from geolinker.mentions.clustering import antecedents
from geolinker.mentions.clustering.antecedents import Choice
from geolinker.mentions.clustering.full_names import qualified_name, with_full_names
from geolinker.mentions.clustering.naming import cluster_names, distinct_names
from geolinker.mentions.clustering.referents import Referent, named_referents
from geolinker.mentions.clustering.sites import DESCRIBING, Site, sites_of
from geolinker.mentions.languages.language import DATA
from geolinker.mentions.lookup.evidence import Evidence
from geolinker.mentions.tagging.prose import as_prose

# Given a mention and its choices, of which the first is a new place, returns one of them.
Chooser = Callable[[Sequence[Site], int, list[Choice]], Choice]

WEIGHTS_FILE = DATA / "antecedents.json"
_RECENT_PLACES = 10


def weighing(weights: Mapping[str, float]) -> Chooser:
    """Takes the choice whose features weigh the most."""

    def choose(sites: Sequence[Site], position: int, choices: list[Choice]) -> Choice:
        return max(
            choices, key=lambda choice: sum([weights.get(feature, 0.0) for feature in choice.features])
        )

    return choose


@cache
def shipped_chooser() -> Chooser:
    return weighing(msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=dict[str, float]))


def with_clusters(document: Document, evidence: Evidence | None, choose: Chooser) -> Document:
    """A copy with clusters, whose descriptions are marked attributive."""
    mentions = [mention for mention in document.mentions or () if mention.is_linkable]
    if all(mention.start is not None for mention in mentions):
        mentions.sort(key=lambda mention: mention.start or 0)
    text = as_prose(document.text or "")
    sites = with_full_names(text, sites_of(document, text, mentions), evidence)
    reader = _Reader(text, sites, evidence, choose)
    referents = reader.referents()
    names_at: dict[int, list[str]] = {}
    for referent in referents:
        names_at |= dict.fromkeys(referent.members, _names(text, sites, sorted(referent.members)))
    clusters = []
    for number, referent in enumerate(referents, 1):
        positions = sorted(referent.members)
        members = [mentions[position] for position in positions]
        names = names_at[positions[0]] or _named_by_whole(text, sites, positions[0], names_at)
        described = [
            (reader.descriptions[own], own) for own in referent.members if own in reader.descriptions
        ]
        pairs = [(mentions[subject].id, mentions[own].id) for subject, own in described]
        ids = [mention.id for mention in members]
        clusters.append(
            Cluster(f"c{number}", ids, names or cluster_names(document, members), merged_type(members), pairs)
        )
    attributive = {mentions[position].id for position in reader.descriptions}
    marked = [replace(m, attributive=True) if m.id in attributive else m for m in document.mentions or ()]
    return replace(document, mentions=marked, clusters=clusters)


def _names(text: str, sites: list[Site], positions: list[int]) -> list[str]:
    """Those with a qualifier replace the bare ones."""
    named = [sites[position] for position in positions if sites[position].form == "name"]
    qualified = {site.words.lower(): name for site in reversed(named) if (name := qualified_name(text, site))}
    return distinct_names(qualified.get(site.words.lower(), site.words) for site in named)


def _named_by_whole(
    text: str, sites: list[Site], position: int, names_at: Mapping[int, list[str]]
) -> list[str]:
    """A part's name, from the whole that it is written with: "the cathedral's crypt", 白毫寺境内."""
    part = sites[position]
    if part.is_part:
        for whole, gap in ((position - 1, "owns"), (position + 1, "part_of")):
            if names := names_at.get(whole):
                first, second = (sites[at].mention for at in sorted((whole, position)))
                if (
                    first.end
                    and second.start
                    and part.language.pattern(gap, "between").fullmatch(text, first.end, second.start)
                ):
                    return [(" " if part.language.is_spaced else "").join([names[0], part.words])]
    return []


class _Reader:
    """Goes through the mentions once, keeping the places most lately mentioned in view."""

    def __init__(self, text: str, sites: list[Site], evidence: Evidence | None, choose: Chooser) -> None:
        self._text = text
        self._sites = sites
        self._choose = choose
        names = {
            n: (site.words, site.mention)
            for n, site in enumerate(sites)
            if site.form == "name" and site.words
        }
        known = evidence.look_up({words for words, _ in names.values()}) if evidence else {}
        self._named = named_referents(names, known)
        self._recent: dict[Referent, None] = {}  # the latest last
        self._by_head: dict[str, Referent] = {}
        self._first_named: Referent | None = None
        self.descriptions: dict[int, int] = {}  # an attributive mention's position, and that of its subject

    def referents(self) -> list[Referent]:
        """In the order of their first mentions."""
        for position, site in enumerate(self._sites):
            choices = [antecedents.new_place(site), *self._choices(position)] if site.words else []
            chosen = self._choose(self._sites, position, choices) if len(choices) > 1 else Choice(None, [])
            self._add(position, chosen)
        return sorted(self._recent, key=lambda referent: referent.members[0])

    def _choices(self, position: int) -> Iterator[Choice]:
        text, sites = self._text, self._sites
        if own := self._named.get(position):
            if not own.current().members:
                for earlier in islice(reversed(self._recent), 1):
                    yield from antecedents.other_names(text, sites, position, own, earlier)
            return
        in_view = dict.fromkeys(islice(reversed(self._recent), _RECENT_PLACES))
        in_view |= dict.fromkeys(filter(None, [self._first_named, self._by_head.get(sites[position].head)]))
        sorts = set()
        for rank, referent in enumerate(in_view):
            sort = referent.noun.sense if referent.noun else referent.place_class
            yield from antecedents.antecedent(text, sites, position, referent, rank, sort in sorts)
            sorts.add(sort)
        if following := self._named.get(position + 1):
            yield from antecedents.following_name(text, sites, position, following.current())

    def _add(self, position: int, chosen: Choice) -> None:
        site, own = self._sites[position], self._named.get(position)
        if own and chosen.referent:
            own.current().merged_into = chosen.referent
        referent = own.current() if own else chosen.referent or Referent(site.place_class)
        if site.form == "nominal":
            if site.noun and not referent.noun and site.noun.place_class:
                referent.noun, referent.kinds = site.noun, referent.kinds or site.noun.kinds
            referent.heads.add(site.head)
            if chosen.referent and self._describes(site, chosen):
                self.descriptions[position] = chosen.other
        if not referent.members:
            referent.is_plural, referent.is_part = site.is_plural, site.is_part
        referent.is_topic |= site.role == "topic"
        referent.members.append(position)
        self._recent.pop(referent, None)
        self._recent[referent] = None
        self._by_head[site.head] = referent
        if own:
            self._first_named = self._first_named or referent

    @staticmethod
    def _describes(site: Site, chosen: Choice) -> bool:
        is_japanese_predicate = site.role == "predicate" and not site.language.is_spaced
        return chosen.between in DESCRIBING or (is_japanese_predicate and site.determiner == "bare")
