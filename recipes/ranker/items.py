"""The names of a generated text, each with what it means and the words before it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from random import Random

from geolinker.documents.model import PlaceClass
from geolinker.gazetteer.records import Place
from geolinker.kinds import AREAS, DIVISIONS, LARGE_DIVISIONS, LOCATIONS, SETTLEMENTS, Kind, kinds
from geolinker.linking.kind_fit import HAS_PARTS, IS_CONTAINER, IS_LANDMARK, IS_NAMED_AFTER
from geolinker.names.characters import UNSPACED
from geolinker.names.generics import SENSES
from geolinker.names.words import KINDS_BY_PART
from recipes.ranker.namer import Namer
from recipes.ranker.region import Region
from recipes.ranker.writer import Naming, generic_word, sense_for, words

_WITH_ARTICLE = {Kind.RIVER: 0.98, Kind.SEA: 0.98, Kind.BAY: 0.6, Kind.REGION: 0.6, Kind.COUNTRY: 0.1}


@dataclass
class Item:
    naming: Naming
    place_class: PlaceClass
    before: str = ""  # the words that lead up to it
    is_nominal: bool = False
    is_qualifier: bool = False


class ItemMaker:
    """`regions` supply the names of places that lie outside this one."""

    def __init__(
        self, region: Region, regions: Mapping[str, Region], namer: Namer, random: Random, *, has_world: bool
    ) -> None:
        self._region, self._namer, self._random, self._has_world = region, namer, random, has_world
        self._world = regions["world"]
        self._extracts = [other for other in regions.values() if other.db and other is not region]

    def visit(self, place: Place) -> Iterator[Item]:
        random = self._random
        item = self.item(place, is_edited=True)
        is_japanese = bool(UNSPACED.search(item.naming.name))
        yield item
        divisions = self._region.divisions_of(place)
        if divisions and random.random() < 0.3:
            division = self.item(random.choice(divisions), is_edited=True)
            division.is_qualifier = random.random() < 0.4
            yield division
        if HAS_PARTS[place.kind] and item.naming.place and random.random() < 0.25:
            yield from self._part_of(item.naming.place, is_japanese)
        if (
            not is_japanese
            and random.random() < 0.25
            and place.kind not in LARGE_DIVISIONS
            and self._region.is_detailed
        ):
            yield self._nominal(place)

    def _part_of(self, host: Place, is_japanese: bool) -> Iterator[Item]:
        """Mostly a part that such a place has. Any other belongs to something that is not on the map."""
        random = self._random
        parts = [part for part in KINDS_BY_PART if part.isascii() != is_japanese]
        own = [part for part in parts if host.kind.label in KINDS_BY_PART[part].split()]
        if IS_CONTAINER[host.kind] and not is_japanese:
            own += [part for part in words("parts", is_japanese) if part not in KINDS_BY_PART]
        part = random.choice(own if own and random.random() < 0.8 else parts)
        if part in own and random.random() < 0.2:
            lesser = self._region.draw_near(random, host, 5, 1)
            yield from (self.item(sight, is_edited=True) for sight in lesser if sight.kind not in LOCATIONS)
        naming = Naming(part, host if part in own else None, "PART_OF")
        yield Item(
            naming,
            host.kind.place_class,
            "" if is_japanese else random.choice(["the ", "its "]),
            is_nominal=True,
        )

    def _nominal(self, near: Place) -> Item:
        """A landmark beside the last place, or something that cannot be identified."""
        random = self._random
        around = self._region.draw_near(random, near, 40, 6)
        landmarks = [place for place in around if IS_LANDMARK[place.kind] and place.kind != near.kind]
        sense = sense_for(random, landmarks[0].kind) if landmarks else None
        if sense and (word := generic_word(random, sense, is_japanese=False)):
            return Item(Naming(word, landmarks[0]), landmarks[0].kind.place_class, "the ", is_nominal=True)
        sense = random.choice(list(SENSES.values()))
        naming = Naming(generic_word(random, sense, is_japanese=False) or "place", None)
        return Item(
            naming, sense.main_kind.place_class, random.choice(["a ", "the ", "our "]), is_nominal=True
        )

    def item(self, place: Place, is_edited: bool, is_alone: bool = False) -> Item:
        random = self._random
        place = self._region.fitting_namesake(place) or place
        item = Item(self._namer.name(place, is_edited), place.kind.place_class)
        sense = sense_for(random, place.kind if random.random() < 0.85 else random.choice(sorted(AREAS)))
        means_the_town = 1 if IS_NAMED_AFTER[place.kind] else 0.99
        is_called = (
            is_edited and not is_alone and place.kind in LARGE_DIVISIONS | SETTLEMENTS and item.naming.is_bare
        )
        if (
            is_called
            and sense
            and random.random() < (0.35 if place.kind in kinds("county municipality") else 0.1)
        ):
            item.before = f"the {generic_word(random, sense, is_japanese=False)} of "
        elif item.naming.is_bare and item.naming.place and random.random() < means_the_town:
            item.naming.place = self._region.meaning_of_bare_name(place, random)
            item.place_class = item.naming.place.kind.place_class
        if self._namer.language == "en" and not item.before and item.naming.place:
            item.before = self._article(item.naming.place)
        return item

    def _article(self, place: Place) -> str:
        with_article = _WITH_ARTICLE.get(place.kind, 0.004 if place.kind in DIVISIONS else 0.3)
        return "the " if self._random.random() < with_article else self._random.choice(["in ", ""])

    def elsewhere(self) -> Item | None:
        """A place of the world, or a lesser one of another extract, which no layer has."""
        random = self._random
        if self._region.db and random.random() < 0.7:
            return self.far_item()
        other = random.choice(self._extracts)
        place = other.draw(random, 0.5)
        if place.wikidata or place.kind in DIVISIONS - kinds("hamlet neighbourhood locality"):
            return None
        if other.population(place) > 400 or (not self._region.db and other.tags[place.id].get("wikipedia")):
            return None
        name = other.tags[place.id].get("name:ja" if self._region.is_japanese else "name:en", place.name)
        return Item(Naming(name, None), place.kind.place_class)

    def far_item(self) -> Item | None:
        random = self._random
        if random.random() < 0.6:
            return self.of_world(self._world.draw(random, random.choice([0.7, 0.85, 1, 1.2])))
        around = self._region.draw(random, 0.5)
        return self.of_world(self._world.draw_near(random, around, random.choice([10, 100, 2000]), 1)[0])

    def of_world(self, place: Place) -> Item | None:
        """None for a namesake of one of the region's own, which may be the same place."""
        if self._region.has_location_like(place.name) or (
            self._region.is_japanese and place.country_code == "JP"
        ):
            return None
        place = self._world.lower_namesake(place) or place
        language = "ja" if self._region.is_japanese else self._namer.language
        name = self._world.tags[place.id].get(f"name:{language}", place.name).partition(";")[0]
        naming = Naming(name, place if self._has_world else None, is_bare=True)
        return Item(naming, place.kind.place_class, self._article(place) if language == "en" else "")
