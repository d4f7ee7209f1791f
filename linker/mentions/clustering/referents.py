"""The places that a document speaks of, as far as their names alone tell them apart."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from geolinker.documents.model import ClusterType, merged_type
from geolinker.kinds import Kind
from geolinker.mentions.clustering.markables import Markable
from geolinker.mentions.languages.language import language_of
from geolinker.mentions.languages.nouns import NOUN_OF_SENSE, Noun, head_noun
from geolinker.mentions.lookup.evidence import Known, Renown, key_of
from geolinker.mentions.lookup.knowledge import world_rank
from geolinker.mentions.ranks import (
    COUNTRY_RANK,
    METROPOLIS_RANK,
    TOWN_RANK,
)
from geolinker.names.folding import compact
from geolinker.names.generics import CONNECTORS, split_generic
from geolinker.names.vocabulary import homes_of

_SETTLEMENTS = ("city", "town", "village")
_SHORTEST_NAME, _MOST_INITIALS = 3, 5  # letters
# The rank of a metropolis is left out, since most states have it too.
_KINDS_OF_RANK = {
    **dict.fromkeys(range(TOWN_RANK, METROPOLIS_RANK), frozenset({Kind.CITY, Kind.TOWN, Kind.MUNICIPALITY})),
    COUNTRY_RANK: frozenset({Kind.COUNTRY}),
}


@dataclass(slots=True, eq=False)
class Referent:
    """One place, and what its mentions so far say of it."""

    place_class: str = "UNK"
    is_named: bool = False
    noun: Noun | None = None  # the generic word of its name, or the head of its first nominal
    kinds: frozenset[Kind] = frozenset()  # none where they are not known
    heads: set[str] = field(default_factory=set)
    members: list[int] = field(default_factory=list)  # positions among the document's mentions
    is_topic: bool = False
    is_plural: bool = False
    is_part: bool = False
    merged_into: "Referent | None" = None

    def current(self) -> "Referent":
        referent = self
        while referent.merged_into:
            referent = referent.merged_into
        return referent


def named_referents(names: Mapping[int, Markable], known: Mapping[str, Known]) -> dict[int, Referent]:
    """By position. A name's spellings and its short and long forms share one referent."""
    by_key: dict[str, dict[ClusterType, Referent]] = {}
    keys: dict[Referent, str] = {}
    referents = {}
    typed_first = sorted(names, key=lambda position: names[position].mention.type is None)
    for position in typed_first:
        words, mention = names[position].words, names[position].mention
        key, place_class = key_of(words) or words, merged_type([mention])
        namesakes = by_key.setdefault(compact(key), {})
        if place_class == "UNK" and namesakes:
            place_class = next(iter(namesakes))
        if place_class not in namesakes:
            namesakes[place_class] = _described(key, place_class, known.get(words))
            keys[namesakes[place_class]] = key
        referents[position] = namesakes[place_class]
    _join_forms(keys)
    return {position: referent.current() for position, referent in referents.items()}


def _described(key: str, place_class: str, known: Known | None) -> Referent:
    sense = split_generic(key)[1]
    noun = NOUN_OF_SENSE[sense.name] if sense else head_noun(key, language_of("en")) if " " in key else None
    if noun and (noun.place_class is None or place_class not in ("UNK", noun.place_class)):
        noun = None  # the town of Oak Park is no park
    kinds = noun.kinds if noun else frozenset()
    if known and known.renown >= Renown.NOTED and not noun:
        kinds = frozenset(kind for kind in known.kinds if place_class in ("UNK", kind.place_class))
    elif not noun and place_class in ("UNK", "LOC"):
        kinds = _KINDS_OF_RANK.get(_rank(key), kinds)
    return Referent(place_class, is_named=True, noun=noun, kinds=kinds, heads=set(key.split()[-1:]))


def _rank(key: str) -> int:
    return world_rank(key) if key.isascii() and len(key) >= _SHORTEST_NAME else 0


def _join_forms(keys: Mapping[Referent, str]) -> None:
    long_forms: dict[str, dict[str, Referent]] = {}  # by core, then by sense
    for referent, key in keys.items():
        core, sense = split_generic(key)
        if core and sense and referent.noun:
            same = long_forms.setdefault(compact(core), {}).setdefault(sense.name, referent)
            if same is not referent and _is_same_word(key, keys[same], core):
                referent.merged_into = same
    by_key = {key: referent for referent, key in keys.items()}
    by_initials = {_initials(key): referent for referent, key in keys.items() if " " in key}
    for referent, key in keys.items():
        forms = long_forms.get(compact(key), {})
        fitting = [long for sense, long in forms.items() if _is_short_for(referent, key, sense)]
        if key.endswith("s"):  # "the Chathams"
            plural = long_forms.get(compact(key[:-1]), {})
            fitting += [plural[sense] for sense in ("island", "range") if sense in plural]
        if (
            len(key) <= _MOST_INITIALS
            and key in by_initials
            and _rank(key) not in range(TOWN_RANK, COUNTRY_RANK)
        ):
            fitting.append(by_initials[key])
        fitting += [by_key[name] for name in homes_of(key) if name in by_key]
        targets = {long.current() for long in fitting} - {referent.current()}
        if len(targets) == 1 and not referent.merged_into:
            referent.merged_into = targets.pop()


def _is_same_word(key: str, other: str, core: str) -> bool:
    """Nara railway station is Nara Station, but Oak Road is not Oak Avenue."""
    shorter, longer = sorted((set(name.replace(core, " ").split()) for name in (key, other)), key=len)
    return shorter <= longer or {*shorter, *longer} == {"mount", "mountain"}


def _is_short_for(short: Referent, key: str, sense: str) -> bool:
    """A town's name is never short for its station or its lake, nor Kansas for Kansas City."""
    if short.noun:
        return short.noun.sense == sense  # "Wat Pho" and "Wat Pho temple"
    if short.place_class == "FAC":
        return NOUN_OF_SENSE[sense].place_class == "FAC"
    return sense in _SETTLEMENTS and short.place_class != "LINE" and _rank(key) < METROPOLIS_RANK


def _initials(key: str) -> str:
    return "".join(word[0] for word in key.split() if word not in CONNECTORS)
