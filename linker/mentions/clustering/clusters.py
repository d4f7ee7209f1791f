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
from geolinker.mentions.clustering.markables import DESCRIBING, Markable, markables_of
from geolinker.mentions.clustering.naming import cluster_names, distinct_names
from geolinker.mentions.clustering.referents import Referent, named_referents
from geolinker.mentions.languages.language import DATA
from geolinker.mentions.lookup.evidence import Evidence
from geolinker.mentions.tagging.prose import as_prose

# Given a mention and its choices, of which the first is a new place, returns one of them.
Chooser = Callable[[Sequence[Markable], int, list[Choice]], Choice]

WEIGHTS_FILE = DATA / "antecedents.json"
_RECENT_PLACES = 10


def weighing(weights: Mapping[str, float]) -> Chooser:
    """Takes the choice whose features weigh the most."""

    def choose(markables: Sequence[Markable], position: int, choices: list[Choice]) -> Choice:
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
    markables = with_full_names(text, markables_of(document, text, mentions), evidence)
    resolver = _Resolver(text, markables, evidence, choose)
    referents = resolver.referents()
    names_at: dict[int, list[str]] = {}
    for referent in referents:
        names_at |= dict.fromkeys(referent.members, _names(text, markables, sorted(referent.members)))
    clusters = []
    for number, referent in enumerate(referents, 1):
        positions = sorted(referent.members)
        members = [mentions[position] for position in positions]
        names = names_at[positions[0]] or _named_by_whole(text, markables, positions[0], names_at)
        described = [
            (resolver.descriptions[own], own) for own in referent.members if own in resolver.descriptions
        ]
        pairs = [(mentions[subject].id, mentions[own].id) for subject, own in described]
        ids = [mention.id for mention in members]
        clusters.append(
            Cluster(f"c{number}", ids, names or cluster_names(document, members), merged_type(members), pairs)
        )
    attributive = {mentions[position].id for position in resolver.descriptions}
    marked = [replace(m, attributive=True) if m.id in attributive else m for m in document.mentions or ()]
    return replace(document, mentions=marked, clusters=clusters)


def _names(text: str, markables: list[Markable], positions: list[int]) -> list[str]:
    """Those with a qualifier replace the bare ones."""
    named = [markables[position] for position in positions if markables[position].form == "name"]
    qualified = {
        markable.words.lower(): name
        for markable in reversed(named)
        if (name := qualified_name(text, markable))
    }
    return distinct_names(qualified.get(markable.words.lower(), markable.words) for markable in named)


def _named_by_whole(
    text: str, markables: list[Markable], position: int, names_at: Mapping[int, list[str]]
) -> list[str]:
    """A part's name, from the whole that it is written with: "the cathedral's crypt", 白毫寺境内."""
    part = markables[position]
    if part.is_part:
        for whole, gap in ((position - 1, "owns"), (position + 1, "part_of")):
            if names := names_at.get(whole):
                first, second = (markables[at].mention for at in sorted((whole, position)))
                if (
                    first.end
                    and second.start
                    and part.language.pattern(gap, "between").fullmatch(text, first.end, second.start)
                ):
                    return [(" " if part.language.is_spaced else "").join([names[0], part.words])]
    return []


class _Resolver:
    """Resolves coreference in one pass over the mentions, with the latest places in view."""

    def __init__(
        self, text: str, markables: list[Markable], evidence: Evidence | None, choose: Chooser
    ) -> None:
        self._text = text
        self._sites = markables
        self._choose = choose
        names = {n: each for n, each in enumerate(markables) if each.form == "name" and each.words}
        known = evidence.look_up({name.words for name in names.values()}) if evidence else {}
        self._named = named_referents(names, known)
        self._recent: dict[Referent, None] = {}  # the latest last
        self._by_head: dict[str, Referent] = {}
        self._first_named: Referent | None = None
        self.descriptions: dict[int, int] = {}  # an attributive mention's position, and that of its subject

    def referents(self) -> list[Referent]:
        """In the order of their first mentions."""
        for position, markable in enumerate(self._sites):
            choices = [antecedents.new_place(markable), *self._choices(position)] if markable.words else []
            chosen = self._choose(self._sites, position, choices) if len(choices) > 1 else Choice(None, [])
            self._add(position, chosen)
        return sorted(self._recent, key=lambda referent: referent.members[0])

    def _choices(self, position: int) -> Iterator[Choice]:
        text, markables = self._text, self._sites
        if own := self._named.get(position):
            if not own.current().members:
                for earlier in islice(reversed(self._recent), 1):
                    yield from antecedents.other_names(text, markables, position, own, earlier)
            return
        in_view = dict.fromkeys(islice(reversed(self._recent), _RECENT_PLACES))
        in_view |= dict.fromkeys(
            filter(None, [self._first_named, self._by_head.get(markables[position].head)])
        )
        sorts = set()
        for rank, referent in enumerate(in_view):
            sort = referent.noun.sense if referent.noun else referent.place_class
            yield from antecedents.antecedent(text, markables, position, referent, rank, sort in sorts)
            sorts.add(sort)
        if following := self._named.get(position + 1):
            yield from antecedents.following_name(text, markables, position, following.current())

    def _add(self, position: int, chosen: Choice) -> None:
        markable, own = self._sites[position], self._named.get(position)
        if own and chosen.referent:
            own.current().merged_into = chosen.referent
        referent = own.current() if own else chosen.referent or Referent(markable.place_class)
        if markable.form == "nominal":
            if markable.noun and not referent.noun and markable.noun.place_class:
                referent.noun, referent.kinds = markable.noun, referent.kinds or markable.noun.kinds
            referent.heads.add(markable.head)
            if chosen.referent and self._describes(markable, chosen):
                self.descriptions[position] = chosen.other
        if not referent.members:
            referent.is_plural, referent.is_part = markable.is_plural, markable.is_part
        referent.is_topic |= markable.role == "topic"
        referent.members.append(position)
        self._recent.pop(referent, None)
        self._recent[referent] = None
        self._by_head[markable.head] = referent
        if own:
            self._first_named = self._first_named or referent

    @staticmethod
    def _describes(markable: Markable, chosen: Choice) -> bool:
        is_japanese_predicate = markable.role == "predicate" and not markable.language.is_spaced
        return chosen.between in DESCRIBING or (is_japanese_predicate and markable.determiner == "bare")
