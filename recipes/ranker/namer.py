"""Choose among the ways in which people write a place's name."""

from collections.abc import Callable
from random import Random

from geolinker.gazetteer.records import Place
from geolinker.kinds import Kind
from geolinker.names.characters import UNSPACED
from geolinker.names.folding import compact, fold
from geolinker.names.indexing import Role, is_name_key
from recipes.ranker import additions, variants
from recipes.ranker.gaps import Gaps
from recipes.ranker.region import Region
from recipes.ranker.writer import TOWNS_AND_ABOVE, Naming, Writer


class Namer:
    def __init__(self, region: Region, gaps: Gaps, random: Random) -> None:
        self._region, self._gaps, self._random = region, gaps, random
        self.language = ""  # of the text that is being written
        self._writer = Writer(region, gaps, random)

    def name(self, place: Place, is_edited: bool) -> Naming:
        """Edited text has fewer typos and qualifiers than a column of a spreadsheet."""
        weights: dict[Callable[[Writer, Place, str], Naming | None], float] = {
            variants.plain: 40,
            variants.without_generic: 14,
            variants.with_generic: 18,
            variants.in_other_case: 9,
            variants.with_typo: (2.5 if self._region.db else 1) if is_edited else 14,
            additions.qualified: 5 if is_edited else 18,
            variants.as_alias: 25,
            variants.unlisted_name: 30,
            additions.with_part: 4,
            additions.with_side: 3,
            additions.in_address: 12,
            additions.with_operator: 10,
            additions.as_another_kind: 5,
            variants.shortened: 3,
            variants.trimmed: 35,
            additions.with_town: 7,
            variants.reordered: 3,
            variants.as_code: 3 if is_edited else 8,
            variants.reworded: 22,
            variants.as_described: 10,
            variants.in_other_letters: 90,
            additions.owned_by_town: 4,
        }
        name = self._listed_name(place)
        way = self._random.choices(list(weights), list(weights.values()))[0]
        if is_edited and not self._region.db and self._random.random() < 0.5:  # the news is plainly written
            way = self._random.choice([variants.plain, variants.as_alias])
        if place.kind in (Kind.COUNTY, Kind.SEA, Kind.RIVER) and is_edited and self._random.random() < 0.2:
            way = variants.without_generic
        if place.kind in TOWNS_AND_ABOVE and UNSPACED.search(name) and self._random.random() < 0.3:
            way = variants.without_generic
        if self._random.random() < 0.4 and (short := variants.short_form(self._writer, place, name)):
            return short
        naming = way(self._writer, place, name)
        # Stations are mapped without the word for station, and seldom spoken of without it.
        if (
            (naming is None or naming.is_bare)
            and place.kind == Kind.STATION
            and self._random.random() < (0.97 if is_edited else 0.7)
        ):
            naming = variants.with_generic(
                self._writer, place, naming.name if naming and way == variants.with_typo else name
            )
        return naming or variants.plain(self._writer, place, name)

    def loose_name(self, place: Place) -> Naming:
        """One that differs from the listed name in its words, where the name allows that."""
        ways = [
            variants.without_generic,
            variants.with_generic,
            variants.trimmed,
            variants.shortened,
            variants.in_other_letters,
            variants.reworded,
            variants.reworded,
            variants.as_described,
            additions.owned_by_town,
            additions.in_address,
        ]
        name = self._listed_name(place)
        ways += [additions.with_town] * (3 if UNSPACED.search(name) else 1)
        namings = (way(self._writer, place, name) for way in self._random.sample(ways, 4))
        return next(filter(None, namings), None) or variants.plain(self._writer, place, name)

    def guidebook_name(self, place: Place) -> Naming:
        """Its name in plain English words, or its most telling ones."""
        ways = [variants.as_described, variants.reworded, variants.trimmed, additions.by_town_and_kind]
        namings = (way(self._writer, place, place.name) for way in self._random.sample(ways, len(ways)))
        return next(filter(None, namings), None) or self.loose_name(place)

    def odd_spelling(self, place: Place) -> Naming:
        """One that folding alone does not undo."""
        name = self._listed_name(place)
        ways = self._random.choices(
            [variants.in_other_case, variants.with_typo, additions.in_address], [5, 1, 1], k=6
        )
        namings = filter(None, (way(self._writer, place, name) for way in ways))
        return next(
            (n for n in namings if compact(fold(n.name)) != compact(fold(name))),
            variants.plain(self._writer, place, name),
        )

    def rare_name(self, place: Place, role: Role) -> Naming:
        """One of the place's keys of a role that chance alone would seldom draw."""
        keys = [key.key for key in self._region.keys_of(place) if key.role == role]
        name = self._random.choice(keys)
        if name.isascii() and role != Role.CODE and self._random.random() < 0.3:
            name = variants.respelt(self._random, name) if place.country_code == "JP" else name
        if role == Role.WITH_OPERATOR and place.kind == Kind.STATION:
            return Naming(name.removesuffix("駅") + ("駅" if UNSPACED.search(name) else " station"), place)
        return variants.plain(self._writer, place, name.upper() if role == Role.CODE else name.title())

    def _listed_name(self, place: Place) -> str:
        tags = self._region.tags[place.id]
        if place.id in self._gaps.renamed:
            return place.name
        is_sure = f"name:{self.language}" in tags or self.language == "en"
        if self.language and not self._region.db and self._random.random() < (0.9 if is_sure else 0.5):
            return tags.get(f"name:{self.language}", place.name).partition(";")[0]
        # The world's other names are mostly other languages', which few cells and no English text would use.
        is_open = bool(self._region.db) or self._random.random() < {"en": 0.1, "": 0.4}.get(self.language, 1)
        names_by_weight = {
            60: [place.name],
            20: [tags.get("name:en", "")],
            8: [tags.get("short_name", ""), tags.get("official_name", "")],
            7: [value for tag, value in tags.items() if tag.startswith("name:") and is_name_key(tag)]
            * is_open,
            6: [tags.get("alt_name", "") * is_open, tags.get("loc_name", ""), tags.get("old_name", "")],
        }
        choices = {
            weight: names
            for weight, values in names_by_weight.items()
            if (names := [n for v in values for n in v.split(";") if n])
        }
        return self._random.choice(self._random.choices(list(choices.values()), list(choices))[0])
