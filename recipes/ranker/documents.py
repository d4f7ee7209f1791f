"""Documents with gold links, generated from a region's own places, in several genres.

Here and in the modules beside it, a number that is compared with `random.random()` is how often a writer does
what follows, and one beside a choice is its weight. They are estimates, each used once.
"""

from collections.abc import Iterator, Mapping
from random import Random
from typing import cast

from geolinker.documents.model import Cluster, Document
from geolinker.gazetteer.records import Place
from geolinker.kinds import DIVISIONS, LARGE_DIVISIONS, SETTLEMENTS, Kind, kinds
from geolinker.linking.queries import SPEAKERS
from geolinker.names.characters import UNSPACED
from recipes.ranker.gaps import Gaps
from recipes.ranker.items import Item, ItemMaker
from recipes.ranker.namer import Namer
from recipes.ranker.region import Region, state_and_country
from recipes.ranker.texts import TextMaker
from recipes.ranker.writer import Naming

_LANGUAGES = {"en": 70, "de": 6, "fr": 5, "es": 5, "pt": 2, "ru": 3, "nl": 1, "sv": 1, "zh": 2, "": 8}
_HOME_COUNTRIES = {"en": ["US", "US", "US", "GB", "CA AU NZ IE", SPEAKERS["en"]]}  # who writes most of it
_NAMED_FROM_AFAR = LARGE_DIVISIONS | kinds("city town station")


class DocumentMaker:
    def __init__(
        self, region: Region, gaps: Gaps, regions: Mapping[str, Region], seed: int, *, has_world: bool
    ) -> None:
        self._region, self._gaps, self._world = region, gaps, regions["world"]
        self._random = random = Random(seed)
        self._namer = namer = Namer(region, gaps, random)
        is_over_world = has_world and bool(region.db)
        self._items = ItemMaker(region, regions, namer, random, has_world=has_world)
        self._texts = TextMaker(region, gaps, self._world if is_over_world else None, namer, random)
        self._abroad = (
            DocumentMaker(self._world, Gaps(), regions, seed, has_world=True) if is_over_world else None
        )

    def documents(self, clusters: int) -> Iterator[Document]:
        of_world = {
            self._lone_name: 45,
            self._shared_name: 60,
            self._story: 28,
            self._story_of_a_namesake: 6,
            self._chance_namesake: 6,
            self._world_news: 12,
            self._misspelt: 15,
        }
        of_extract = {
            self._lone_name: 70,
            self._sight: 25 if self._region.is_japanese else 45,
            self._guidebook_sight: 20 if self._region.is_detailed and self._region.sights else 0,
            self._story: 19,
            self._story_abroad: 6,
            self._name_abroad: 22 if self._abroad else 0,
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
        item = (self._items.elsewhere() if random.random() < 0.12 else None) or self._items.item(
            place, is_edited=False
        )
        if random.random() < 0.06:
            role, places = random.choice(list(self._region.places_by_role.items()))
            place = random.choice(places)
            if place.id not in self._gaps.renamed and len(places) > 5:
                item = Item(self._namer.rare_name(place, role), place.kind.place_class)
        cluster = self._texts.cluster("c", item, is_typed=random.random() < 0.3)
        if item.naming.place and item.naming.place.id in self._region.tags:
            self._add_hints(cluster, item, place)
        return Document("lone", clusters=[cluster])

    def _name_abroad(self) -> Document:
        """A place of the world, often in the extract's surroundings."""
        self._namer.language = ""
        if self._abroad and self._random.random() < 0.5:
            document = self._random.choice([self._abroad._lone_name, self._abroad._misspelt])()
            names = [name for cluster in document.clusters or () for name in cluster.names]
            is_distinct = not any(
                self._region.has_location_like(name) or UNSPACED.search(name) for name in names
            )
            return document if is_distinct else Document("lone", clusters=[])
        item = self._items.far_item()
        return Document("lone", clusters=[self._texts.cluster("c", item, is_typed=False)] if item else [])

    def _shared_name(self) -> Document:
        """A plain name that several places bear, which chance alone would seldom draw."""
        self._namer.language = ""
        power = self._random.choice([1, 1.15, 1.3])
        while not self._region.has_namesakes(place := self._region.draw(self._random, power)):
            pass
        return Document(
            "lone",
            clusters=[
                self._texts.cluster(
                    "c", self._items.item(place, is_edited=True, is_alone=True), is_typed=False
                )
            ],
        )

    def _misspelt(self) -> Document:
        """A lesser place in another spelling, or with a typo."""
        self._namer.language = ""
        place = self._region.draw(self._random, 0.5)
        place = self._region.lower_namesake(place) or self._region.fitting_namesake(place) or place
        item = Item(self._namer.odd_spelling(place), place.kind.place_class)
        return Document(
            "lone", clusters=[self._texts.cluster("c", item, is_typed=self._random.random() < 0.2)]
        )

    def _sight(self) -> Document:
        """A lesser place under a name that is not quite the map's, by itself or after its town."""
        random = self._random
        self._choose_language()
        while (place := self._region.draw(random, 0.5)).kind in DIVISIONS and random.random() < 0.9:
            pass
        item = Item(self._namer.loose_name(place), place.kind.place_class)
        if item.naming.is_bare and self._region.lower_namesake(place):
            item = self._items.item(place, is_edited=True)
        return self._alone_or_after_its_town(place, item)

    def _guidebook_sight(self) -> Document:
        self._choose_language()
        place = self._random.choice(self._region.sights)
        return self._alone_or_after_its_town(place, Item(self._namer.guidebook_name(place), "FAC"))

    def _alone_or_after_its_town(self, place: Place, item: Item) -> Document:
        random = self._random
        if random.random() < 0.45:
            return Document("lone", clusters=[self._texts.cluster("c", item, is_typed=random.random() < 0.3)])
        around = [*self._region.divisions_of(place)[:1], *self._region.draw_near(random, place, 300, 1)]
        others = [*random.sample(around, random.randint(1, len(around)))]
        return self._texts.written([*(self._items.item(other, is_edited=True) for other in others), item])

    def _add_hints(self, cluster: Cluster, item: Item, drawn: Place) -> None:
        """What the other columns of a table say: a kind, a position, or a limit."""
        random, place = self._random, cast(Place, item.naming.place)
        if item.naming.tag == "MATCH" and random.random() < 0.1:
            if place == self._region.lower_namesake(drawn):
                place = item.naming.place = random.choice([drawn, place])
            cluster.link, cluster.kind = self._texts.cluster("c", item, is_typed=True).link, place.kind.label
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
        own = [self._items.item(centre, is_edited=True, is_alone=True)]
        if (states := region.divisions_of(centre)[-2:-1]) and random.random() < 0.4:  # "Holland, Michigan"
            own.append(Item(Naming(states[0].name, states[0], is_bare=True), "LOC", is_qualifier=True))
        elif len(others) < 2:
            return Document("story", clusters=[])
        places = random.sample(others, random.randint(0 if own[1:] else 2, len(others)))
        places += [self._well_known(centre.country_code or "") for _ in range(random.randrange(3))]
        visits = [own, *(list(self._items.visit(place)) for place in places)]
        random.shuffle(visits)
        return self._texts.written([item for visit in visits for item in visit])

    def _chance_namesake(self) -> Document:
        """The opposite case: a famous place, in a text that happens to name a city near a namesake of it."""
        random, region = self._random, self._region
        home = self._choose_language()
        while not (namesakes := region.lesser_namesakes(famous := region.draw(random, 1.1), "")):
            pass
        namesake = random.choice(namesakes)
        around = region.draw_near(random, namesake, random.choice([100, 400, 1500]), 8)
        city = max(around, key=region.population)
        if region.population(famous) < 100 * region.population(namesake) or region.population(city) < 100_000:
            return Document("story", clusters=[])
        places = [famous, random.choice([city, city, *region.divisions_of(namesake)[-2:]])]
        places += [self._well_known(random.choice([home, ""])) for _ in range(random.randrange(4))]
        random.shuffle(places)
        items = [self._items.item(place, is_edited=True) for place in places]
        for item in items:
            item.before = item.before or "from "  # after a comma, its state would say that it is the namesake
        return self._texts.written(items)

    def _story(self) -> Document:
        """One or two legs of a journey or a local report, with their divisions and some far places."""
        random, region = self._random, self._region
        home = self._choose_language()
        items: list[Item] = []
        centre = region.draw(random, random.choice([0.3, 0.5, 0.7]), home if random.random() < 0.85 else "")
        legs = random.choice([1, 1, 1, 1, 2, 3, 4] if region.db else [1, 1, 1, 1, 1, 2, 3])
        for _ in range(legs):
            among = random.choice([10, 40, 200, 1500, 6000] if region.db else [15, 40, 100, 300, 1500])
            nearby = region.draw_near(
                random, centre, among, random.choice([0, 1, 1, 2, 4, 7]) + 2 * (legs > 1)
            )
            for place in dict.fromkeys([centre, *nearby]):
                items += self._items.visit(place)
            onward = region.draw_near(random, centre, 5000, 1)[0]
            centre = onward if random.random() < 0.7 else self._well_known(centre.country_code or "")
        for _ in range(random.choice([0, 0, 1, 2, 3])):
            country = random.choice([centre.country_code or "", home, ""])
            far = (self._items.elsewhere() if random.random() < 0.5 else None) or self._items.item(
                self._well_known(country), is_edited=True
            )
            items.insert(random.randrange(len(items) + 1), far)
        if not region.db and len(items) > 1 and random.random() < 0.25:
            # A house, a street or a farm nearby, which has the name of a town elsewhere.
            namesake = region.draw(random, random.choice([0.45, 0.8]), SPEAKERS.get(self._namer.language, ""))
            is_far = namesake.kind in SETTLEMENTS and state_and_country(namesake) != state_and_country(centre)
            if is_far and region.population(namesake) < (300_000 if region.has_namesakes(namesake) else 5000):
                items.insert(
                    random.randrange(len(items)), Item(Naming(namesake.name, None, is_bare=True), "LOC")
                )
        return self._texts.written(items)

    def _world_news(self) -> Document:
        """Countries and great cities, with now and then a lesser place in one of them."""
        random, region = self._random, self._region
        home = self._choose_language()
        items: list[Item] = []
        for _ in range(random.choice([1, 1, 2, 3, 4, 6])):
            place = region.draw(random, random.choice([1, 1.2]), random.choice([home, "", ""]))
            items += self._items.visit(place)
            if place.country_code and random.random() < 0.3:
                items += self._items.visit(region.draw(random, 0.8, place.country_code))
        return self._texts.written(items)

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
        items = list(filter(None, map(self._items.of_world, places)))
        for place in (
            self._region.draw(random, 0.7) for _ in range(random.choice([1, 2, 3]) if items else 0)
        ):
            if place.kind not in LARGE_DIVISIONS | {Kind.CITY} and (
                not place.wikidata or random.random() < 0.4
            ):
                name = self._namer.name(place, is_edited=True).name
                items.insert(
                    random.randrange(len(items) + 1), Item(Naming(name, None), place.kind.place_class)
                )
        return self._texts.written(items)

    def _choose_language(self) -> str:
        """Sets the language of the next text, and returns the countries where its writer may be at home."""
        random = self._random
        language = random.choices(list(_LANGUAGES), list(_LANGUAGES.values()))[0]
        if self._region.is_japanese:
            language = random.choice(["ja", "ja", "ja", ""])
        self._namer.language = language
        if self._region.db or not language:
            return ""
        return random.choice(_HOME_COUNTRIES.get(language, [SPEAKERS[language]]))

    def _well_known(self, countries: str) -> Place:
        """What a text can name from afar, with nothing around it to say where it is."""
        draws = [self._region.draw(self._random, self._random.choice([1, 1.2]), countries) for _ in range(5)]
        return next((place for place in draws if place.wikidata or place.kind in _NAMED_FROM_AFAR), draws[0])
