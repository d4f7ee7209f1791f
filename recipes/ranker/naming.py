"""The ways in which people write a place's name, rightly and wrongly."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from anyascii import anyascii
from opencc import OpenCC
from rapidfuzz import fuzz

from geolinker.documents.model import Tag
from geolinker.gazetteer.records import Place
from geolinker.kinds import (
    DIVISIONS,
    LARGE_DIVISIONS,
    LOCATIONS,
    QUARTERS,
    SETTLEMENTS,
    Kind,
    kinds,
)
from geolinker.linking.kind_fit import HAS_PARTS, IS_CONTAINER
from geolinker.names import rules
from geolinker.names.characters import UNSPACED
from geolinker.names.folding import compact, fold
from geolinker.names.generics import SENSES, Sense, split_generic
from geolinker.names.indexing import DERIVED_ROLES, Role, is_name_key, short_forms
from geolinker.names.spellings import spelled_out
from geolinker.names.vocabulary import aliases
from recipes.ranker.gaps import Gaps
from recipes.ranker.region import Region, core_of
from recipes.ranker.rewording import described, retransliterated, with_other_words

_WORDS = {
    False: rules.read_data(rules.DATA / "languages/en.toml"),
    True: rules.read_data(rules.DATA / "languages/ja.toml"),
}
_OLD_KANJI = OpenCC("jp2t")
_TOWNS_AND_ABOVE = LARGE_DIVISIONS | SETTLEMENTS
_LEFT_UNSAID = {
    Kind.REGION: 0.15,
    Kind.COUNTY: 0.5,
    Kind.SEA: 1,
    Kind.RIVER: 1,
    Kind.MOUNTAIN: 1,
    Kind.STREET: 0.3,
}  # how readily its generic word is
_MADE_UP = {
    False: ["Blue Room Grill", "Sunrise Kiosk", "Heritage Collection"],
    True: ["みどりの森", "ふれあい館", "七福亭"],
}


def words(list_name: str, is_japanese: bool) -> list[str]:
    return rules.split_list(_WORDS[is_japanese].get(list_name, ""))


def generic_word(random: Random, sense: Sense, is_japanese: bool) -> str | None:
    listed = _WORDS[is_japanese]["attached" if is_japanese else "generic"].get(sense.name)
    return random.choice(rules.split_list(listed)[:3]) if listed else None


def sense_for(random: Random, kind: Kind) -> Sense | None:
    """Usually the kind's own word, and sometimes a loose one, as a village may be called a town."""
    is_loose = random.random() < (0.3 if kind in DIVISIONS else 0.08)
    senses = [sense for sense in SENSES.values() if kind in (sense.loose_kinds if is_loose else sense.kinds)]
    return (
        random.choices(senses, [5 if sense.main_kind == kind else 1 for sense in senses])[0]
        if senses
        else None
    )


def _respelt(random: Random, romaji: str) -> str:
    return romaji.replace("nb", "mb").replace("o", random.choice(["ou", "oo"]), random.randrange(1, 3))


@dataclass
class Naming:
    """Words for a place. With no `place`, the right answer is NOT_FOUND."""

    name: str
    place: Place | None
    tag: Tag = "MATCH"
    is_bare: bool = False  # nothing in it says which level of division is meant


class Namer:
    def __init__(self, region: Region, gaps: Gaps, random: Random) -> None:
        self._region, self._gaps, self._random = region, gaps, random
        self.language = ""  # of the text that is being written
        self._aliases: dict[str, list[str]] = {}
        for alias, meanings in aliases().items():
            for key, _ in meanings:
                self._aliases.setdefault(key, []).append(alias)

    def name(self, place: Place, is_edited: bool) -> Naming:
        """Edited text has fewer typos and qualifiers than a column of a spreadsheet."""
        ways: dict[Callable[[Place, str], Naming | None], float] = {
            self._plain: 40, self._without_generic: 14, self._with_generic: 18, self._other_case: 9,
            self._typo: 2.5 if is_edited else 14, self._qualified: 5 if is_edited else 18, self._alias: 25,
            self._unlisted_name: 30, self._part: 4, self._side: 3, self._address: 12, self._operator: 10,
            self._other_kind: 5, self._shortened: 3,
            self._trimmed: 35, self._with_town: 7, self._reordered: 3, self._code: 3 if is_edited else 8,
            self._reworded: 22, self._described: 10, self._retransliterated: 90, self._owned_by_town: 4,

        }  # fmt: skip
        name = self._listed_name(place)
        way = self._random.choices(list(ways), list(ways.values()))[0]
        if is_edited and not self._region.db and self._random.random() < 0.5:  # the news is plainly written
            way = self._random.choice([self._plain, self._alias])
        if place.kind in (Kind.COUNTY, Kind.SEA, Kind.RIVER) and is_edited and self._random.random() < 0.2:
            way = self._without_generic
        if place.kind in _TOWNS_AND_ABOVE and UNSPACED.search(name) and self._random.random() < 0.3:
            way = self._without_generic
        if self._random.random() < 0.4 and (short := self._short_form(place, name)):
            return short
        naming = way(place, name)
        # Stations are mapped without the word for station, and seldom spoken of without it.
        if (
            (naming is None or naming.is_bare)
            and place.kind == Kind.STATION
            and self._random.random() < (0.97 if is_edited else 0.7)
        ):
            naming = self._with_generic(place, naming.name if naming and way == self._typo else name)
        return naming or self._plain(place, name)

    def loose_name(self, place: Place) -> Naming:
        """One that differs from the listed name in its words, where the name allows that."""
        ways = [
            self._without_generic,
            self._with_generic,
            self._trimmed,
            self._shortened,
            self._retransliterated,
        ]
        ways += [self._reworded, self._reworded, self._described, self._owned_by_town, self._address]
        name = self._listed_name(place)
        ways += [self._with_town] * (3 if UNSPACED.search(name) else 1)
        namings = (way(place, name) for way in self._random.sample(ways, 4))
        return next(filter(None, namings), None) or self._plain(place, name)

    def odd_spelling(self, place: Place) -> Naming:
        """One that folding alone does not undo."""
        name = self._listed_name(place)
        ways = self._random.choices([self._other_case, self._typo, self._address], [5, 1, 1], k=6)
        namings = filter(None, (way(place, name) for way in ways))
        return next(
            (n for n in namings if compact(fold(n.name)) != compact(fold(name))), self._plain(place, name)
        )

    def rare_name(self, place: Place, role: Role) -> Naming:
        """One of the place's keys of a role that chance alone would seldom draw."""
        keys = [key.key for key in self._region.keys_of(place) if key.role == role]
        name = self._random.choice(keys)
        if name.isascii() and role != Role.CODE and self._random.random() < 0.3:
            name = _respelt(self._random, name) if place.country_code == "JP" else name
        if role == Role.WITH_OPERATOR and place.kind == Kind.STATION:
            return Naming(name.removesuffix("駅") + ("駅" if UNSPACED.search(name) else " station"), place)
        return self._plain(place, name.upper() if role == Role.CODE else name.title())

    def _listed_name(self, place: Place) -> str:
        tags = self._region.tags[place.id]
        if place.id in self._gaps.renamed:
            return place.name
        is_sure = f"name:{self.language}" in tags or self.language == "en"
        if self.language and not self._region.db and self._random.random() < (0.9 if is_sure else 0.5):
            return tags.get(f"name:{self.language}", place.name).partition(";")[0]
        # The world's other names are mostly other languages', which few cells and no English text would use.
        is_open = bool(self._region.db) or self._random.random() < {"en": 0.1, "": 0.4}.get(self.language, 1)
        groups = {
            60: [place.name],
            20: [tags.get("name:en", "")],
            8: [tags.get("short_name", ""), tags.get("official_name", "")],
            7: [value for tag, value in tags.items() if tag.startswith("name:") and is_name_key(tag)]
            * is_open,
            6: [tags.get("alt_name", "") * is_open, tags.get("loc_name", ""), tags.get("old_name", "")],
        }
        choices = {
            weight: names
            for weight, values in groups.items()
            if (names := [n for v in values for n in v.split(";") if n])
        }
        return self._random.choice(self._random.choices(list(choices.values()), list(choices))[0])

    def _plain(self, place: Place, name: str) -> Naming:
        return Naming(name, place, is_bare=split_generic(fold(name))[1] is None)

    def _core(self, place: Place, name: str) -> str:
        core, sense = split_generic(fold(name))
        if not sense or place.kind not in sense.kinds | sense.loose_kinds:
            return name
        if UNSPACED.search(name):
            return name[: len(core)] if fold(name).startswith(core) else name[-len(core) :]
        return core.title()

    def _without_generic(self, place: Place, name: str) -> Naming | None:
        core = self._core(place, name)
        is_likely = self._random.random() < _LEFT_UNSAID.get(
            place.kind, 1 if place.kind in DIVISIONS else 0.7
        )
        return Naming(core, place, is_bare=True) if len(core) > 1 and is_likely else None

    def _with_generic(self, place: Place, name: str) -> Naming | None:
        is_japanese = bool(UNSPACED.search(name))
        own = split_generic(fold(name))[1]
        sense = own if own and place.kind in own.kinds else sense_for(self._random, place.kind)
        if not sense or not (word := generic_word(self._random, sense, is_japanese)):
            return None
        core = self._core(place, name)
        if self._random.random() < 0.07 and (misspelt := self._typo(place, core)):
            core = misspelt.name
        if is_japanese:
            return Naming(core + word, place)
        return Naming(
            self._random.choice([f"{core} {word}"] * 3 + [f"{word} {core}", f"{word} of {core}"]), place
        )

    def _other_case(self, place: Place, name: str) -> Naming:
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
            forms += [_respelt(self._random, name)] * 6 * (place.country_code == "JP")
        return self._plain(place, self._random.choice(forms))

    def _typo(self, place: Place, name: str) -> Naming | None:
        random = self._random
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
        return self._plain(place, name)

    def _qualified(self, place: Place, name: str) -> Naming | None:
        if not place.divisions:
            return None
        random = self._random
        outer = (
            random.choice([*place.divisions, *place.divisions[-2:]])
            if random.random() < 0.9
            else "Old Quarry Side"
        )
        if place.kind not in _TOWNS_AND_ABOVE | {Kind.HAMLET} and random.random() < 0.3:
            towns = [
                p.name
                for p in self._region.draw_near(random, place, 60, 8)
                if p.kind in SETTLEMENTS | QUARTERS and p != place
            ]
            outer = towns[0] if towns else outer
        if random.random() < 0.1:
            name = (self._typo(place, name) or Naming(name, place)).name
        if UNSPACED.search(name) and UNSPACED.search(outer):
            forms = [outer + name, outer + name, f"{outer}の{name}", f"{name}（{outer}）"]
        else:
            forms = [
                *[f"{name}, {outer}"] * 3,
                f"{name} ({outer})",
                f"{name} {outer}",
                f"{name}, {outer}, {place.divisions[-1]}",
                f"{name} in {outer}",
                f"{name} - {outer}",
            ]
        return Naming(random.choice(forms), place, is_bare=split_generic(fold(name))[1] is None)

    def _alias(self, place: Place, name: str) -> Naming | None:
        english = fold(self._region.tags[place.id].get("name:en", place.name))
        if place.kind in kinds("continent country state region") and english in self._aliases:
            alias = self._random.choice(self._aliases[english])
            return Naming(alias.title() if len(alias) > 3 else alias.upper(), place)
        if place.kind == Kind.CITY and name.isascii() and self._random.random() < 0.08:
            return Naming(name.rstrip("ae") + self._random.choice(["ian", "er", "ite", "ers", "ians"]), place)
        return None

    def _unlisted_name(self, place: Place, name: str) -> Naming | None:
        """Another of its real names, which the gazetteer with gaps does not know."""
        if place.id not in self._gaps.renamed:
            return None
        tags = self._region.tags[place.id]
        others = [
            other
            for tag, value in tags.items()
            if is_name_key(tag) and "old" not in tag
            for other in value.split(";")
        ]
        close = [
            other for other in others if 65 <= fuzz.ratio(compact(fold(other)), compact(fold(name))) < 100
        ]
        return Naming(self._random.choice(close), place) if close else None

    def _part(self, place: Place, name: str) -> Naming | None:
        if not HAS_PARTS[place.kind]:
            return None
        random, is_japanese = self._random, bool(UNSPACED.search(name))
        if place.kind == Kind.STATION and not split_generic(fold(name))[1]:
            name += "駅" if is_japanese else " Station"
        is_known = random.random() < 0.8 or not IS_CONTAINER[place.kind]
        part = random.choice(words("parts", is_japanese) if is_known else _MADE_UP[is_japanese])
        if is_japanese:
            return Naming(name + random.choice(["", "", " ", "の"]) + part, place, "PART_OF")
        forms = [f"{name} {part}", f"{name} {part} 2", f"{name}'s {part}", f"the {part} of {name}"]
        return Naming(random.choice(forms), place, "PART_OF")

    def _side(self, place: Place, name: str) -> Naming | None:
        if place.kind not in _TOWNS_AND_ABOVE:
            return None
        random, is_japanese = self._random, bool(UNSPACED.search(name))
        which = random.choice(
            ["modifiers", "modifiers", "fillers", *([] if is_japanese else ["directions"] * 2)]
        )
        word = random.choice(words(which, is_japanese))
        name = name + word if is_japanese else f"{random.choice([word, word.title()])} {name}"
        if which == "directions" and self._region.population(place) < 200_000:
            return Naming(name, None)
        return Naming(name, place, "MATCH" if which == "fillers" else "PART_OF", is_bare=True)

    def _address(self, place: Place, name: str) -> Naming | None:
        random = self._random
        if place.id in self._gaps.removed:  # the answer would then be its town, and not NOT_FOUND
            return None
        number = random.randrange(1, 400)
        town = f", {random.choice(place.divisions[:2])}" if place.divisions and random.random() < 0.6 else ""
        if place.kind == Kind.STREET:
            return Naming(random.choice([f"{number} {name}", f"{name} {number}"]) + town, place, "PART_OF")
        if random.random() < 0.7 and place.kind not in QUARTERS:
            return None
        if place.kind in QUARTERS and UNSPACED.search(name):
            return Naming(
                f"{''.join(place.divisions[-2::-1])}{name}{number % 9 + 1}-{number}", place, "PART_OF"
            )
        if place.kind in SETTLEMENTS:
            if UNSPACED.search(name):
                return Naming(f"{''.join(place.divisions[-2::-1])}{name}楓見台{number}-3", place, "PART_OF")
            street = random.choice([f"{number} Larkhaven Road", f"Erlenriedweg {number}"])
            if random.random() < 0.4:
                return Naming(
                    random.choice([f"{number}05 {name}", f"{name} {number}05"]) + town, place, is_bare=True
                )
            return Naming(f"{street}, {name}{town}", place, "PART_OF")
        return None

    def _operator(self, place: Place, name: str) -> Naming | None:
        if place.kind != Kind.STATION or not UNSPACED.search(name):
            return None
        keys = [key.key for key in self._region.keys_of(place) if key.role == Role.WITH_OPERATOR]
        name = self._random.choice([*(keys or [f"JR{name}"]) * 2, f"山川線{name}"])
        return Naming(name.removesuffix("駅") + "駅", place)

    def _other_kind(self, place: Place, name: str) -> Naming | None:
        """Something that is named after the place, and is not on the map."""
        random, is_japanese = self._random, bool(UNSPACED.search(name))
        sense = random.choice(
            [
                s
                for s in SENSES.values()
                if s.kinds.isdisjoint(DIVISIONS) and place.kind not in s.kinds | s.loose_kinds
            ]
        )
        word = generic_word(random, sense, is_japanese)
        if not word or place.kind not in DIVISIONS:
            return None
        middle = random.choice(
            ["", "", "中央", "観光"] if is_japanese else [" ", " ", " Heritage ", " Community "]
        )
        name = self._core(place, name) + middle + word.title()
        return None if self._region.has_place_like(name) else Naming(name, None)

    def _shortened(self, place: Place, name: str) -> Naming | None:
        if place.kind in DIVISIONS and self._random.random() < 0.8:
            return None
        if UNSPACED.search(name):
            return Naming(name[self._random.randrange(2, 5) :], place) if len(core_of(name)) > 5 else None
        pieces = name.split()
        if len(pieces) < 3:
            return None
        del pieces[self._random.randrange(len(pieces))]
        return Naming(" ".join(pieces), place)

    def _trimmed(self, place: Place, name: str) -> Naming | None:
        """Without the town or the owner that the mapped name includes."""
        if place.kind in DIVISIONS:
            return None
        for town in place.divisions:
            short = name.removeprefix(town.rstrip("市町村区県都府")).lstrip("市町村区県都府立 ")
            short = re.sub(f" (?:de |of |di )?{re.escape(town)}$", "", short)
            if short != name and len(core_of(short)) > 1:
                return Naming(short, place)
        if UNSPACED.search(name) or self._random.random() < 0.5:
            return None
        pieces = re.split(" (?:de|of|at|di) ", name)
        short = pieces[0] if " " in pieces[0] and pieces[1:] else name.partition(" ")[2]
        core, sense = split_generic(fold(short))
        return Naming(short, place) if sense and len(core) > 1 else None

    def _with_town(self, place: Place, name: str) -> Naming | None:
        if place.kind in DIVISIONS:
            return None
        is_japanese = bool(UNSPACED.search(name))
        (neighbour,) = self._region.draw_near(self._random, place, 30, 1)
        before = [*place.divisions[:2], "天徳山" if is_japanese else "Royal"]
        if is_japanese and neighbour != place:
            before += [neighbour.name] * 2
        town = self._random.choice(before).rstrip("市町村区県")
        return Naming(
            town + name if is_japanese else self._random.choice([f"{town} {name}", f"{name} {town}"]), place
        )

    def _reordered(self, place: Place, name: str) -> Naming | None:
        first, _, rest = name.partition(" ")
        return Naming(f"{rest} {first}", place) if rest else None

    def _code(self, place: Place, name: str) -> Naming | None:
        codes = [key for key in self._region.keys_of(place) if key.role in DERIVED_ROLES]
        code = self._random.choice(codes) if codes else None
        if code is None or (
            code.role == Role.INITIALS and place.kind == Kind.CITY and self._region.population(place) < 2e6
        ):
            return None
        return Naming(code.key.title() if code.role == Role.ROMANISED else code.key.upper(), place)

    def _reworded(self, place: Place, name: str) -> Naming | None:
        other = with_other_words(self._random, name) if place.kind not in DIVISIONS else None
        return Naming(other, place) if other else None

    def _described(self, place: Place, name: str) -> Naming | None:
        sense = sense_for(self._random, place.kind)
        word = generic_word(self._random, sense, False) if sense else None
        other = described(self._random, name, word) if place.kind not in DIVISIONS else None
        return Naming(other, place) if other else None

    def _retransliterated(self, place: Place, name: str) -> Naming | None:
        other = retransliterated(self._random, name)
        return self._plain(place, other) if other else None

    def _owned_by_town(self, place: Place, name: str) -> Naming | None:
        """As in "the Landesmuseum in Vaduz"."""
        if place.kind in LOCATIONS or not place.divisions or UNSPACED.search(name):
            return None
        return Naming(f"the {with_other_words(self._random, name) or name} in {place.divisions[0]}", place)

    def _short_form(self, place: Place, name: str) -> Naming | None:
        short = list(short_forms(fold(place.name))) if place.kind in SETTLEMENTS else []
        return self._plain(place, short[0].title()) if short else None
