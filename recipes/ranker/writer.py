"""What every way of naming a place draws on."""

from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from geolinker.documents.model import Tag
from geolinker.gazetteer.records import Place
from geolinker.kinds import DIVISIONS, LARGE_DIVISIONS, SETTLEMENTS, Kind
from geolinker.names import rules
from geolinker.names.generics import SENSES, Sense
from recipes.ranker.gaps import Gaps
from recipes.ranker.region import Region

_ENGLISH = rules.read_data(rules.DATA / "languages/en.toml")
_JAPANESE = rules.read_data(rules.DATA / "languages/ja.toml")
_USUAL_GENERIC_WORDS = 3  # the first of a sense
TOWNS_AND_ABOVE = LARGE_DIVISIONS | SETTLEMENTS


class Writer(NamedTuple):
    """The imagined author: the places that they know, those that the gazetteer lacks, and their luck."""

    region: Region
    gaps: Gaps
    random: Random


@dataclass
class Naming:
    """Words for a place. With no `place`, the right answer is NOT_FOUND."""

    name: str
    place: Place | None
    tag: Tag = "MATCH"
    is_bare: bool = False  # nothing in it says which level of division is meant


def words(list_name: str, is_japanese: bool) -> list[str]:
    return rules.split_list((_JAPANESE if is_japanese else _ENGLISH).get(list_name, ""))


def generic_word(random: Random, sense: Sense, is_japanese: bool) -> str | None:
    listed = (_JAPANESE["attached"] if is_japanese else _ENGLISH["generic"]).get(sense.name)
    return random.choice(rules.split_list(listed)[:_USUAL_GENERIC_WORDS]) if listed else None


def sense_for(random: Random, kind: Kind) -> Sense | None:
    """Usually the kind's own word, and sometimes a loose one, as a village may be called a town."""
    is_loose = random.random() < (0.3 if kind in DIVISIONS else 0.08)
    senses = [sense for sense in SENSES.values() if kind in (sense.loose_kinds if is_loose else sense.kinds)]
    return (
        random.choices(senses, [5 if sense.main_kind == kind else 1 for sense in senses])[0]
        if senses
        else None
    )
