"""Documents with gold links, generated from a region's own places."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from random import Random
from typing import cast

from geolinker.documents.model import Cluster, Document, Link, Mention, MentionType, PlaceClass
from geolinker.gazetteer.records import Place
from geolinker.kinds import AREAS, DIVISIONS, LARGE_DIVISIONS, LOCATIONS, SETTLEMENTS, Kind, kinds
from geolinker.linking.kind_fit import HAS_PARTS, IS_CONTAINER, IS_LANDMARK, IS_NAMED_AFTER
from geolinker.linking.queries import SPEAKERS
from geolinker.names.characters import UNSPACED
from geolinker.names.generics import SENSES
from geolinker.names.words import KINDS_BY_PART
from recipes.ranker.gaps import Gaps
from recipes.ranker.naming import Namer, Naming, generic_word, sense_for, words
from recipes.ranker.region import Region

_LANGUAGES = {"en": 70, "de": 6, "fr": 5, "es": 5, "pt": 2, "ru": 3, "nl": 1, "sv": 1, "zh": 2, "": 8}
_HOME_COUNTRIES = {"en": ["US", "US", "US", "GB", "CA AU NZ IE", SPEAKERS["en"]]}  # who writes most of it
_WITH_ARTICLE = {Kind.RIVER: 0.98, Kind.SEA: 0.98, Kind.BAY: 0.6, Kind.REGION: 0.6, Kind.COUNTRY: 0.1}
_NAMED_FROM_AFAR = LARGE_DIVISIONS | kinds("city town station")


@dataclass
class _Item:
    naming: Naming
    place_class: PlaceClass
    before: str = ""  # the words that lead up to it
    is_nominal: bool = False
    is_qualifier: bool = False


class DocumentMaker:
    """`regions` supply the names of places that lie outside this one."""

    def __init__(
        self, region: Region, gaps: Gaps, regions: Mapping[str, Region], seed: int, *, has_world: bool
    ) -> None:
        self._region, self._gaps, self._has_world = region, gaps, has_world
        self._world = regions["world"]
        self._extracts = [other for other in regions.values() if other.db and other is not region]
        self._random = Random(seed)
        self._namer = Namer(region, gaps, self._random)
        self._is_detailed = bool(region.db) and any(place.kind == Kind.STREET for place in region.places)
        self._abroad = (
            DocumentMaker(self._world, Gaps(), regions, seed, has_world=True) if region.db else None
        )
        self._is_japanese = bool(region.db and UNSPACED.search(region.places[0].name))

    def documents(self, clusters: int) -> Iterator[Document]:
        of_world = {
            self._lone_name: 45,
            self._shared_name: 60,
            self._story: 28,
            self._story_of_a_namesake: 6,
            self._world_news: 12,
            self._misspelt: 15,
        }
        of_extract = {
            self._lone_name: 70,
            self._sight: 25 if self._is_japanese else 45,
            self._story: 19,
            self._story_abroad: 3,
            self._name_abroad: 22,
            self._misspelt: 30,
        }
        genres = of_extract if self._region.db else of_world
        while clusters > 0:
            document = self._random.choices(list(genres), list(genres.values()))[0]()
            clusters -= len(document.clusters or ())
            yield document

    def _lone_name(self) -> Document:
        random = self._random
        self._namer.language = ""
        place = self._region.draw(
            random, random.choice([0.6, 0.8, 1, 1, 1.15] if self._region.db else [0.8, 1, 1.15, 1.3])
        )
        if len(self._region.named_after_towns) > 10 and random.random() < 0.06:
            place = random.choice(self._region.named_after_towns)
        item = (self._elsewhere() if random.random() < 0.12 else None) or self._item(place, is_edited=False)
        if random.random() < 0.06:
            role, places = random.choice(list(self._region.places_by_role.items()))
            place = random.choice(places)
            if place.id not in self._gaps.renamed and len(places) > 5:
                item = _Item(self._namer.rare_name(place, role), place.kind.place_class)
        cluster = self._cluster("c", item, is_typed=random.random() < 0.3)
        if item.naming.place and item.naming.place.id in self._region.tags:
            self._add_hints(cluster, item, place)
        return Document("lone", clusters=[cluster])

    def _name_abroad(self) -> Document:
        """A place of the world, often in the extract's surroundings."""
        self._namer.language = ""
        if self._abroad and self._has_world and self._random.random() < 0.5:
            document = self._random.choice([self._abroad._lone_name, self._abroad._misspelt])()
            names = [name for cluster in document.clusters or () for name in cluster.names]
            is_distinct = not any(
                self._region.has_location_like(name) or UNSPACED.search(name) for name in names
            )
            return document if is_distinct else Document("lone", clusters=[])
        item = self._far_item()
        return Document("lone", clusters=[self._cluster("c", item, is_typed=False)] if item else [])

    def _shared_name(self) -> Document:
        """A plain name that several places bear, which chance alone would seldom draw."""
        self._namer.language = ""
        power = self._random.choice([1, 1.15, 1.3])
        while not self._region.has_namesakes(place := self._region.draw(self._random, power)):
            pass
        return Document(
            "lone",
            clusters=[self._cluster("c", self._item(place, is_edited=True, is_alone=True), is_typed=False)],
        )

    def _misspelt(self) -> Document:
        """A lesser place in another spelling, or with a typo."""
        self._namer.language = ""
        place = self._region.draw(self._random, 0.5)
        place = self._region.lower_namesake(place) or self._region.fitting_namesake(place) or place
        item = _Item(self._namer.odd_spelling(place), place.kind.place_class)
        return Document("lone", clusters=[self._cluster("c", item, is_typed=self._random.random() < 0.2)])

    def _sight(self) -> Document:
        """A lesser place under a name that is not quite the map's, by itself or after its town."""
        random = self._random
        self._choose_language()
        while (place := self._region.draw(random, 0.5)).kind in DIVISIONS and random.random() < 0.9:
            pass
        item = _Item(self._namer.loose_name(place), place.kind.place_class)
        if item.naming.is_bare and self._region.lower_namesake(place):
            item = self._item(place, is_edited=True)
        if random.random() < 0.5:
            return Document("lone", clusters=[self._cluster("c", item, is_typed=random.random() < 0.3)])
        around = [*self._region.divisions_of(place)[:1], *self._region.draw_near(random, place, 300, 1)]
        others = [*random.sample(around, random.randint(1, len(around)))]
        return self._written([*(self._item(other, is_edited=True) for other in others), item])

    def _add_hints(self, cluster: Cluster, item: _Item, drawn: Place) -> None:
        """What the other columns of a table say: a kind, a position, or a limit."""
        random, place = self._random, cast(Place, item.naming.place)
        if item.naming.tag == "MATCH" and random.random() < 0.1:
            if place == self._region.lower_namesake(drawn):
                place = item.naming.place = random.choice([drawn, place])
            cluster.link, cluster.kind = self._cluster("c", item, is_typed=True).link, place.kind.label
        if random.random() < 0.15:
            (hint,) = self._region.draw_near(random, place, random.choice([10, 100, 1000]), 1)
            if self._region.population(place) > 50_000 and random.random() < 0.4:  # a hint may be far off
                hint = self._region.draw(random, 0.5)
            cluster.near = (hint.lat, hint.lon)
        elif random.random() < 0.12 and place.kind not in LARGE_DIVISIONS:
            codes = [
                self._region.tags[division.id].get("ISO3166-2")
                for division in self._region.divisions_of(place)
            ]
            cluster.within = [code for code in [*codes, place.country_code] if code and ";" not in code][:1]

    def _story_of_a_namesake(self) -> Document:
        """A local report from a lesser bearer of a well-known name, which chance alone would seldom draw."""
        random, region = self._random, self._region
        home = self._choose_language()
        while not (namesakes := region.lesser_namesakes(region.draw(random, 0.9), home)):
            home = home if random.random() < 0.95 else ""
        centre = random.choice(namesakes)
        nearby = region.draw_near(random, centre, random.choice([15, 40, 100]), random.choice([2, 3, 5]))
        others = [place for place in (*nearby, *region.divisions_of(centre)[:1]) if place != centre]
        own = [self._item(centre, is_edited=True, is_alone=True)]
        if (states := region.divisions_of(centre)[-2:-1]) and random.random() < 0.4:  # "Holland, Michigan"
            own.append(_Item(Naming(states[0].name, states[0], is_bare=True), "LOC", is_qualifier=True))
        elif len(others) < 2:
            return Document("story", clusters=[])
        places = random.sample(others, random.randint(0 if own[1:] else 2, len(others)))
        places += [self._well_known(centre.country_code or "") for _ in range(random.randrange(3))]
        visits = [own, *(list(self._visit(place)) for place in places)]
        random.shuffle(visits)
        return self._written([item for visit in visits for item in visit])

    def _story(self) -> Document:
        """One or two legs of a journey or a local report, with their divisions and some far places."""
        random, region = self._random, self._region
        home = self._choose_language()
        items: list[_Item] = []
        centre = region.draw(random, random.choice([0.3, 0.5, 0.7]), home if random.random() < 0.85 else "")
        legs = random.choice([1, 1, 1, 1, 2, 3, 4] if region.db else [1, 1, 1, 1, 1, 2, 3])
        for _ in range(legs):
            among = random.choice([10, 40, 200, 1500, 6000] if region.db else [15, 40, 100, 300, 1500])
            nearby = region.draw_near(
                random, centre, among, random.choice([0, 1, 1, 2, 4, 7]) + 2 * (legs > 1)
            )
            for place in dict.fromkeys([centre, *nearby]):
                items += self._visit(place)
            onward = region.draw_near(random, centre, 5000, 1)[0]
            centre = onward if random.random() < 0.7 else self._well_known(centre.country_code or "")
        for _ in range(random.choice([0, 0, 1, 2, 3])):
            country = random.choice([centre.country_code or "", home, ""])
            far = (self._elsewhere() if random.random() < 0.5 else None) or self._item(
                self._well_known(country), True
            )
            items.insert(random.randrange(len(items) + 1), far)
        if not region.db and len(items) > 1 and random.random() < 0.25:
            # A house, a street or a farm nearby, which has the name of a town elsewhere.
            namesake = region.draw(random, random.choice([0.45, 0.8]), SPEAKERS.get(self._namer.language, ""))
            is_far = namesake.kind in SETTLEMENTS and namesake.divisions[-2:] != centre.divisions[-2:]
            if is_far and region.population(namesake) < (300_000 if region.has_namesakes(namesake) else 5000):
                items.insert(
                    random.randrange(len(items)), _Item(Naming(namesake.name, None, is_bare=True), "LOC")
                )
        return self._written(items)

    def _world_news(self) -> Document:
        """Countries and great cities, with now and then a lesser place in one of them."""
        random, region = self._random, self._region
        home = self._choose_language()
        items: list[_Item] = []
        for _ in range(random.choice([1, 1, 2, 3, 4, 6])):
            place = region.draw(random, random.choice([1, 1.2]), random.choice([home, "", ""]))
            items += self._visit(place)
            if place.country_code and random.random() < 0.3:
                items += self._visit(region.draw(random, 0.8, place.country_code))
        return self._written(items)

    def _story_abroad(self) -> Document:
        """Set elsewhere in the world, where a "Central Station" is not the extract's."""
        random = self._random
        self._choose_language()
        centre = self._world.draw(random, 0.9)
        places = [
            centre,
            *self._world.draw_near(random, centre, random.choice([40, 1000]), random.randrange(3)),
        ]
        places += [self._world.draw(random, 1.2) for _ in range(random.randrange(3))]
        items = list(filter(None, map(self._of_world, places)))
        for place in (
            self._region.draw(random, 0.7) for _ in range(random.choice([1, 2, 3]) if items else 0)
        ):
            if place.kind not in LARGE_DIVISIONS | {Kind.CITY} and (
                not place.wikidata or random.random() < 0.4
            ):
                name = self._namer.name(place, is_edited=True).name
                items.insert(
                    random.randrange(len(items) + 1), _Item(Naming(name, None), place.kind.place_class)
                )
        return self._written(items)

    def _choose_language(self) -> str:
        """Sets the language of the next text, and returns the countries where its writer may be at home."""
        random = self._random
        language = random.choices(list(_LANGUAGES), list(_LANGUAGES.values()))[0]
        if self._is_japanese:
            language = random.choice(["ja", "ja", "ja", ""])
        self._namer.language = language
        if self._region.db or not language:
            return ""
        return random.choice(_HOME_COUNTRIES.get(language, [SPEAKERS[language]]))

    def _well_known(self, countries: str) -> Place:
        """What a text can name from afar, with nothing around it to say where it is."""
        draws = [self._region.draw(self._random, self._random.choice([1, 1.2]), countries) for _ in range(5)]
        return next((place for place in draws if place.wikidata or place.kind in _NAMED_FROM_AFAR), draws[0])

    def _visit(self, place: Place) -> Iterator[_Item]:
        random = self._random
        item = self._item(place, is_edited=True)
        is_japanese = bool(UNSPACED.search(item.naming.name))
        yield item
        divisions = self._region.divisions_of(place)
        if divisions and random.random() < 0.3:
            division = self._item(random.choice(divisions), is_edited=True)
            division.is_qualifier = random.random() < 0.4
            yield division
        if HAS_PARTS[place.kind] and item.naming.place and random.random() < 0.25:
            yield from self._part_of(item.naming.place, is_japanese)
        if (
            not is_japanese
            and random.random() < 0.25
            and place.kind not in LARGE_DIVISIONS
            and self._is_detailed
        ):
            yield self._nominal(place)

    def _part_of(self, host: Place, is_japanese: bool) -> Iterator[_Item]:
        """Mostly a part that such a place has. Any other belongs to something that is not on the map."""
        random = self._random
        parts = [part for part in KINDS_BY_PART if part.isascii() != is_japanese]
        own = [part for part in parts if host.kind.label in KINDS_BY_PART[part].split()]
        if IS_CONTAINER[host.kind] and not is_japanese:
            own += [part for part in words("parts", is_japanese) if part not in KINDS_BY_PART]
        part = random.choice(own if own and random.random() < 0.8 else parts)
        if part in own and random.random() < 0.2:
            lesser = self._region.draw_near(random, host, 5, 1)
            yield from (self._item(sight, is_edited=True) for sight in lesser if sight.kind not in LOCATIONS)
        naming = Naming(part, host if part in own else None, "PART_OF")
        yield _Item(
            naming,
            host.kind.place_class,
            "" if is_japanese else random.choice(["the ", "its "]),
            is_nominal=True,
        )

    def _nominal(self, near: Place) -> _Item:
        """A landmark beside the last place, or something that cannot be identified."""
        random = self._random
        around = self._region.draw_near(random, near, 40, 6)
        landmarks = [place for place in around if IS_LANDMARK[place.kind] and place.kind != near.kind]
        sense = sense_for(random, landmarks[0].kind) if landmarks else None
        if sense and (word := generic_word(random, sense, False)):
            return _Item(Naming(word, landmarks[0]), landmarks[0].kind.place_class, "the ", is_nominal=True)
        sense = random.choice(list(SENSES.values()))
        naming = Naming(generic_word(random, sense, False) or "place", None)
        return _Item(
            naming, sense.main_kind.place_class, random.choice(["a ", "the ", "our "]), is_nominal=True
        )

    def _item(self, place: Place, is_edited: bool, is_alone: bool = False) -> _Item:
        random = self._random
        place = self._region.fitting_namesake(place) or place
        item = _Item(self._namer.name(place, is_edited), place.kind.place_class)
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
            item.before = f"the {generic_word(random, sense, False)} of "
        elif item.naming.is_bare and item.naming.place and random.random() < means_the_town:
            item.naming.place = self._region.meaning_of_bare_name(place, random)
            item.place_class = item.naming.place.kind.place_class
        if self._namer.language == "en" and not item.before and item.naming.place:
            item.before = self._article(item.naming.place)
        return item

    def _article(self, place: Place) -> str:
        with_article = _WITH_ARTICLE.get(place.kind, 0.004 if place.kind in DIVISIONS else 0.3)
        return "the " if self._random.random() < with_article else self._random.choice(["in ", ""])

    def _elsewhere(self) -> _Item | None:
        """A place of the world, or a lesser one of another extract, which no layer has."""
        random = self._random
        if self._region.db and random.random() < 0.7:
            return self._far_item()
        other = random.choice(self._extracts)
        place = other.draw(random, 0.5)
        if place.wikidata or place.kind in DIVISIONS - kinds("hamlet neighbourhood locality"):
            return None
        if other.population(place) > 400 or (not self._region.db and other.tags[place.id].get("wikipedia")):
            return None
        name = other.tags[place.id].get("name:ja" if self._is_japanese else "name:en", place.name)
        return _Item(Naming(name, None), place.kind.place_class)

    def _far_item(self) -> _Item | None:
        random = self._random
        if random.random() < 0.6:
            return self._of_world(self._world.draw(random, random.choice([0.7, 0.85, 1, 1.2])))
        around = self._region.draw(random, 0.5)
        return self._of_world(self._world.draw_near(random, around, random.choice([10, 100, 2000]), 1)[0])

    def _of_world(self, place: Place) -> _Item | None:
        """None for a namesake of one of the region's own, which may be the same place."""
        if self._region.has_location_like(place.name) or (self._is_japanese and place.country_code == "JP"):
            return None
        place = self._world.lower_namesake(place) or place
        language = "ja" if self._is_japanese else self._namer.language
        name = self._world.tags[place.id].get(f"name:{language}", place.name).partition(";")[0]
        naming = Naming(name, place if self._has_world else None, is_bare=True)
        return _Item(naming, place.kind.place_class, self._article(place) if language == "en" else "")

    def _cluster(self, cluster_id: str, item: _Item, is_typed: bool, mistyped: float = 0.015) -> Cluster:
        random, place = self._random, item.naming.place
        is_found = place is not None and place.id not in self._gaps.removed
        link: Link | None = (
            Link(item.naming.tag, best_url=place.url) if place and is_found else Link("NOT_FOUND")
        )
        # A café called Milan, which the gazetteer lacks, is no reason to doubt what "Milan" means.
        is_borrowed = self._has_world and self._region.db and self._world.is_well_known(item.naming.name)
        if is_borrowed and not (is_found and place and (place.kind in LOCATIONS or place.wikidata)):
            link = None
        place_class = item.place_class if random.random() > mistyped else random.choice(["LOC", "FAC"])
        names = [item.naming.name]
        is_local = place is not None and place.id in self._region.tags
        if (
            place
            and is_local
            and item.naming.tag == "MATCH"
            and not item.is_nominal
            and random.random() < 0.06
        ):
            other = self._namer.name(place, is_edited=True)
            other_name = other.name if other.place == place and other.tag == "MATCH" else "Quillhaven"
            names.insert(random.randrange(2), other_name)
        return Cluster(
            cluster_id, names=names, type=cast(PlaceClass, place_class) if is_typed else None, link=link
        )

    def _written(self, items: list[_Item]) -> Document:
        random = self._random
        is_typed, has_text = random.random() < 0.6, random.random() < 0.85
        text, mentions, clusters = "", [], []
        for number, item in enumerate({item.naming.name: item for item in items}.values()):
            if item.is_qualifier or (random.random() < 0.1 and item.before in ("", "in ")):
                text += ", "
            else:
                text += ".\n\n" * (random.random() < 0.15 and not item.is_nominal)
                text += " so" * int(1 + random.expovariate(1 / 25)) + " " + item.before
            # A tagger cannot tell the class of a name that has no generic word, which few Japanese ones lack.
            is_guess = has_text and item.naming.is_bare and not UNSPACED.search(item.naming.name)
            mistyped = 0.03 if not is_guess else 0.15 if item.place_class == "LOC" else 0.7
            cluster = self._cluster(str(number), item, is_typed, mistyped)
            form = "NOM" if item.is_nominal else "NAME"
            mention = Mention(str(number), len(text), len(text) + len(item.naming.name))
            mention.form = "NOM" if item.is_nominal else "NAME"
            mention.type = cast(MentionType, f"{cluster.type}_{form}") if cluster.type else None
            text += item.naming.name + " and" * (item.before == "the " and not item.is_nominal)
            if has_text or not (item.is_nominal or item.before.endswith(" of ")):
                cluster.mentions = [mention.id] * has_text
                mentions.append(mention)
                clusters.append(cluster)
        document = Document("story", lang=self._namer.language or None, clusters=clusters)
        if has_text:
            document.text, document.mentions = text, mentions
        return document
