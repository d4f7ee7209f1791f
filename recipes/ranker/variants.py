"""Other forms of a place's own name, right and wrong. Each gives None where the name does not allow it."""

import re
from functools import cache
from random import Random

from anyascii import anyascii
from opencc import OpenCC
from rapidfuzz import fuzz

from geolinker.gazetteer.records import Place
from geolinker.kinds import DIVISIONS, SETTLEMENTS, Kind, kinds
from geolinker.names.characters import UNSPACED
from geolinker.names.folding import compact, fold
from geolinker.names.generics import split_generic
from geolinker.names.indexing import DERIVED_ROLES, Role, is_name_key, short_forms
from geolinker.names.spellings import spelled_out
from geolinker.names.vocabulary import aliases
from recipes.ranker.region import core_of
from recipes.ranker.rewording import described, retransliterated, with_other_words
from recipes.ranker.writer import Naming, Writer, generic_word, sense_for

_OLD_KANJI = OpenCC("jp2t")
# How readily the generic word of each kind is left out.
_LEFT_UNSAID = {
    Kind.REGION: 0.15,
    Kind.COUNTY: 0.5,
    Kind.SEA: 1,
    Kind.RIVER: 1,
    Kind.MOUNTAIN: 1,
    Kind.STREET: 0.3,
}


def respelt(random: Random, romaji: str) -> str:
    return romaji.replace("nb", "mb").replace("o", random.choice(["ou", "oo"]), random.randrange(1, 3))


@cache
def _aliases_by_key() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for alias, meanings in aliases().items():
        for key, _ in meanings:
            found.setdefault(key, []).append(alias)
    return found


def plain(writer: Writer, place: Place, name: str) -> Naming:
    return Naming(name, place, is_bare=split_generic(fold(name))[1] is None)


def core_name(writer: Writer, place: Place, name: str) -> str:
    core, sense = split_generic(fold(name))
    if not sense or place.kind not in sense.kinds | sense.loose_kinds:
        return name
    if UNSPACED.search(name):
        return name[: len(core)] if fold(name).startswith(core) else name[-len(core) :]
    return core.title()


def without_generic(writer: Writer, place: Place, name: str) -> Naming | None:
    core = core_name(writer, place, name)
    is_likely = writer.random.random() < _LEFT_UNSAID.get(place.kind, 1 if place.kind in DIVISIONS else 0.7)
    return Naming(core, place, is_bare=True) if len(core) > 1 and is_likely else None


def with_generic(writer: Writer, place: Place, name: str) -> Naming | None:
    is_japanese = bool(UNSPACED.search(name))
    own = split_generic(fold(name))[1]
    sense = own if own and place.kind in own.kinds else sense_for(writer.random, place.kind)
    if not sense or not (word := generic_word(writer.random, sense, is_japanese)):
        return None
    core = core_name(writer, place, name)
    if writer.random.random() < 0.07 and (misspelt := with_typo(writer, place, core)):
        core = misspelt.name
    if is_japanese:
        return Naming(core + word, place)
    return Naming(
        writer.random.choice([f"{core} {word}"] * 3 + [f"{word} {core}", f"{word} of {core}"]), place
    )


def in_other_case(writer: Writer, place: Place, name: str) -> Naming:
    lowered = name.lower()
    forms = [
        lowered,
        name.upper(),
        name.replace(" ", ""),
        f"{name}'s",
        (spelled_out(lowered) or name).title(),
    ]
    if UNSPACED.search(name):
        forms = [_OLD_KANJI.convert(name), f"{name[:2]} {name[2:]}", f"「{name}」"]
    else:
        forms += [anyascii(name), name.removesuffix("s"), f"{name}s"]
        forms += [respelt(writer.random, name)] * 6 * (place.country_code == "JP")
    return plain(writer, place, writer.random.choice(forms))


def with_typo(writer: Writer, place: Place, name: str) -> Naming | None:
    random = writer.random
    if len(name) < (4 if UNSPACED.search(name) else 5):
        return None
    alphabet = name + ("" if UNSPACED.search(name) or not name.isascii() else "aeiouyhnrstl")
    for _ in range(1 + (len(name) > 8 and random.random() < 0.25)):
        at = random.randrange(0 if random.random() < 0.1 else 1, len(name) - 1)
        this, following, other = name[at], name[at + 1], random.choice(alphabet)
        changed = random.choice(
            [
                following,
                following + this,
                other + following,
                this + other + following,
                this * 2 + following,
            ]
        )
        name = name[:at] + changed + name[at + 2 :]
    return plain(writer, place, name)


def unlisted_name(writer: Writer, place: Place, name: str) -> Naming | None:
    """Another of its real names, which the gazetteer with gaps does not know."""
    if place.id not in writer.gaps.renamed:
        return None
    tags = writer.region.tags[place.id]
    others = [
        other
        for tag, value in tags.items()
        if is_name_key(tag) and "old" not in tag
        for other in value.split(";")
    ]
    close = [other for other in others if 65 <= fuzz.ratio(compact(fold(other)), compact(fold(name))) < 100]
    return Naming(writer.random.choice(close), place) if close else None


def shortened(writer: Writer, place: Place, name: str) -> Naming | None:
    if place.kind in DIVISIONS and writer.random.random() < 0.8:
        return None
    if UNSPACED.search(name):
        return Naming(name[writer.random.randrange(2, 5) :], place) if len(core_of(name)) > 5 else None
    pieces = name.split()
    if len(pieces) < 3:
        return None
    del pieces[writer.random.randrange(len(pieces))]
    return Naming(" ".join(pieces), place)


def trimmed(writer: Writer, place: Place, name: str) -> Naming | None:
    """Without the town or the owner that the mapped name includes."""
    if place.kind in DIVISIONS:
        return None
    for town in place.divisions:
        short = name.removeprefix(town.rstrip("市町村区県都府")).lstrip("市町村区県都府立 ")
        short = re.sub(f" (?:de |of |di )?{re.escape(town)}$", "", short)
        if short != name and len(core_of(short)) > 1:
            return Naming(short, place)
    if UNSPACED.search(name) or writer.random.random() < 0.5:
        return None
    pieces = re.split(" (?:de|of|at|di) ", name)
    short = pieces[0] if " " in pieces[0] and pieces[1:] else name.partition(" ")[2]
    core, sense = split_generic(fold(short))
    return Naming(short, place) if sense and len(core) > 1 else None


def reordered(writer: Writer, place: Place, name: str) -> Naming | None:
    first, _, rest = name.partition(" ")
    return Naming(f"{rest} {first}", place) if rest else None


def as_code(writer: Writer, place: Place, name: str) -> Naming | None:
    codes = [key for key in writer.region.keys_of(place) if key.role in DERIVED_ROLES]
    code = writer.random.choice(codes) if codes else None
    if code is None or (
        code.role == Role.INITIALS and place.kind == Kind.CITY and writer.region.population(place) < 2e6
    ):
        return None
    return Naming(code.key.title() if code.role == Role.ROMANISED else code.key.upper(), place)


def reworded(writer: Writer, place: Place, name: str) -> Naming | None:
    other = with_other_words(writer.random, name) if place.kind not in DIVISIONS else None
    return Naming(other, place) if other else None


def as_described(writer: Writer, place: Place, name: str) -> Naming | None:
    sense = sense_for(writer.random, place.kind)
    word = generic_word(writer.random, sense, is_japanese=False) if sense else None
    other = described(writer.random, name, word) if place.kind not in DIVISIONS else None
    return Naming(other, place) if other else None


def in_other_letters(writer: Writer, place: Place, name: str) -> Naming | None:
    other = retransliterated(writer.random, name)
    return plain(writer, place, other) if other else None


def short_form(writer: Writer, place: Place, name: str) -> Naming | None:
    short = list(short_forms(fold(place.name))) if place.kind in SETTLEMENTS else []
    return plain(writer, place, short[0].title()) if short else None


def as_alias(writer: Writer, place: Place, name: str) -> Naming | None:
    english = fold(writer.region.tags[place.id].get("name:en", place.name))
    if place.kind in kinds("continent country state region") and english in _aliases_by_key():
        alias = writer.random.choice(_aliases_by_key()[english])
        return Naming(alias.title() if len(alias) > 3 else alias.upper(), place)
    if place.kind == Kind.CITY and name.isascii() and writer.random.random() < 0.08:
        return Naming(name.rstrip("ae") + writer.random.choice(["ian", "er", "ite", "ers", "ians"]), place)
    return None
