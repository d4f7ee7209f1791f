"""Documents with gold links, generated from a region's own places."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import cast

from bench.ranker.naming import Namer, Naming, generic_word, sense_for, words
from bench.ranker.region import Gaps, Region
from geolinker.documents.kinds import Kind
from geolinker.documents.model import Cluster, Document, Link, Mention, MentionType, PlaceClass
from geolinker.gazetteer.records import Place
from geolinker.linking.fame import famous_bearers
from geolinker.linking.kind_fit import IS_CONTAINER, IS_LANDMARK
from geolinker.names.characters import UNSPACED
from geolinker.names.folding import fold
from geolinker.names.generics import SENSES

_ABROAD_KM = 40


@dataclass
class _Item:
    naming: Naming
    place_class: PlaceClass
    before: str = ""  # the words that lead up to it
    is_nominal: bool = False
    is_qualifier: bool = False


class ExampleMaker:
    """`others` supply the names of places that lie outside the region."""

    def __init__(self, region: Region, gaps: Gaps, others: list[Region], seed: int) -> None:
        self._region, self._gaps, self._others = region, gaps, others
        self._random = Random(seed)
        self._namer = Namer(region, gaps, self._random)
        lesser = [place for place in region.places if place.kind >= Kind.STATION and not place.wikidata]
        fame = famous_bearers(fold(place.name) for place in lesser)
        self._named_after_abroad = [
            place
            for place, bearer in zip(lesser, fame, strict=True)
            if bearer["population"] and bearer["country"].decode() != place.country_code
        ]
        self._borrowed_names = {place.name for place in self._named_after_abroad}
        self._is_detailed = any(place.kind == Kind.STREET for place in region.places)

    def documents(self, clusters: int) -> Iterator[Document]:
        while clusters > 0:
            document = self._lone_name() if self._random.random() < 0.8 else self._story()
            clusters -= len(document.clusters or ())
            yield document

    def _lone_name(self) -> Document:
        random = self._random
        place = self._region.draw(random, random.choice([0.7, 1]))
        if len(self._region.named_after_towns) > 10 and random.random() < 0.06:
            place = random.choice(self._region.named_after_towns)
        item = (self._abroad() if random.random() < 0.1 else None) or self._item(place, is_edited=False)
        if random.random() < 0.1:
            role, places = random.choice(list(self._region.places_by_role.items()))
            place = random.choice(places)
            if place.id not in self._gaps.renamed and len(places) > 5:
                item = _Item(self._namer.rare_name(place, role), place.kind.place_class)
        cluster = self._cluster("c", item, is_typed=random.random() < 0.4)
        if item.naming.place and item.naming.tag == "MATCH" and random.random() < 0.1:
            if item.naming.place == self._region.lower_namesake(place):
                item.naming.place = random.choice([place, item.naming.place])
            cluster.link = self._cluster("c", item, is_typed=True).link
            cluster.kind = item.naming.place.kind.label
        if item.naming.place and random.random() < 0.15:
            (hint,) = self._region.draw_near(random, item.naming.place, random.choice([10, 100, 1000]), 1)
            cluster.near = (hint.lat, hint.lon)
        return Document("lone", clusters=[cluster])

    def _story(self) -> Document:
        """One or two legs of a journey or a report, with their divisions and some far places."""
        random, region = self._random, self._region
        items: list[_Item] = []
        centre = region.draw(random, random.choice([0.5, 0.7]))
        legs = random.choice([1, 1, 1, 1, 2, 3, 4])
        for _ in range(legs):
            nearby = region.draw_near(
                random,
                centre,
                random.choice([10, 40, 200, 1500, 6000]),
                random.choice([0, 1, 1, 2, 4, 7]) + 2 * (legs > 1),
            )
            for place in dict.fromkeys([centre, *nearby]):
                items += self._visit(place)
            onward = region.draw_near(random, centre, 5000, 1)[0]
            centre = onward if random.random() < 0.7 else self._well_known()
        for _ in range(random.choice([0, 0, 1, 2])):
            far = (self._abroad() if random.random() < 0.5 else None) or self._item(self._well_known(), True)
            items.insert(random.randrange(len(items) + 1), far)
        return self._written(list({item.naming.name: item for item in items}.values()))

    def _well_known(self) -> Place:
        """What a text can name from afar, with nothing around it to say where it is."""
        draws = [self._region.draw(self._random, self._random.choice([1, 1.4])) for _ in range(5)]
        return next(
            (p for p in draws if p.wikidata or p.kind <= Kind.TOWN or p.kind == Kind.STATION), draws[0]
        )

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
        if IS_CONTAINER[place.kind] and item.naming.place and not is_japanese and random.random() < 0.25:
            part = Naming(random.choice(words("parts", is_japanese)), item.naming.place, "PART_OF")
            yield _Item(part, "FAC", random.choice(["the ", "its "]), is_nominal=True)
        if not is_japanese and random.random() < 0.25 and place.kind >= Kind.TOWN and self._is_detailed:
            yield self._nominal(place)

    def _nominal(self, near: Place) -> _Item:
        """A landmark beside the last place, or something that cannot be identified."""
        random = self._random
        landmarks = [
            p
            for p in self._region.draw_near(random, near, 40, 6)
            if IS_LANDMARK[p.kind] and p.kind != near.kind
        ]
        sense = sense_for(random, landmarks[0].kind) if landmarks else None
        if sense and (word := generic_word(random, sense, False)):
            return _Item(Naming(word, landmarks[0]), landmarks[0].kind.place_class, "the ", is_nominal=True)
        sense = random.choice(list(SENSES.values()))
        naming = Naming(generic_word(random, sense, False) or "place", None)
        return _Item(
            naming, min(sense.kinds).place_class, random.choice(["a ", "the ", "our "]), is_nominal=True
        )

    def _item(self, place: Place, is_edited: bool) -> _Item:
        random = self._random
        place = self._region.fitting_namesake(place) or place
        item = _Item(self._namer.name(place, is_edited), place.kind.place_class)
        sense = sense_for(random, place.kind if random.random() < 0.85 else random.choice(list(Kind)[:14]))
        if (
            is_edited
            and sense
            and place.kind <= Kind.VILLAGE
            and item.naming.is_bare
            and random.random() < 0.25
        ):
            item.before = f"the {generic_word(random, sense, False)} of "
        elif (
            item.naming.is_bare
            and item.naming.place
            and random.random() < (0.96 if place.kind <= Kind.STOP else 0.85)
        ):
            item.naming.place = self._region.lower_namesake(place) or place
            item.place_class = item.naming.place.kind.place_class
        return item

    def _abroad(self) -> _Item | None:
        random = self._random
        if self._named_after_abroad and random.random() < 0.15:
            return _Item(Naming(random.choice(self._named_after_abroad).name, None), "LOC")
        other = random.choice(self._others)
        place = other.draw(random)
        if (
            self._region.km_to(place) < _ABROAD_KM
            or place.country_code == self._region.places[0].country_code
        ):
            return None
        language = "name:ja" if UNSPACED.search(self._region.places[0].name) else "name:en"
        return _Item(Naming(other.tags[place.id].get(language, place.name), None), place.kind.place_class)

    def _cluster(self, cluster_id: str, item: _Item, is_typed: bool, mistyped: float = 0.015) -> Cluster:
        place = item.naming.place
        is_borrowed = item.naming.name in self._borrowed_names and not is_typed and item.place_class != "LOC"
        is_found = place is not None and place.id not in self._gaps.removed
        link = Link(item.naming.tag, best_url=place.url) if place and is_found else Link("NOT_FOUND")
        place_class = (
            item.place_class if self._random.random() > mistyped else self._random.choice(["LOC", "FAC"])
        )
        cluster_type = cast(PlaceClass, place_class) if is_typed else None
        names = [item.naming.name]
        if place and item.naming.tag == "MATCH" and not item.is_nominal and self._random.random() < 0.06:
            other = self._namer.name(place, is_edited=True)
            other_name = other.name if other.place == place and other.tag == "MATCH" else "Quillhaven"
            names.insert(self._random.randrange(2), other_name)
        return Cluster(cluster_id, names=names, type=cluster_type, link=None if is_borrowed else link)

    def _written(self, items: list[_Item]) -> Document:
        random = self._random
        is_typed, has_text = random.random() < 0.5, random.random() < 0.85
        text, mentions, clusters = "", [], []
        for number, item in enumerate(items):
            if item.is_qualifier or (random.random() < 0.08 and not item.before):
                text += ", "
            else:
                text += (
                    ".\n\n" * (random.random() < 0.15 and not item.is_nominal)
                    + " so" * int(1 + random.expovariate(1 / 15))
                    + " "
                    + item.before
                )
            # A tagger cannot tell the class of a name that has no generic word, which few Japanese ones lack.
            is_guess = has_text and item.naming.is_bare and not UNSPACED.search(item.naming.name)
            cluster = self._cluster(str(number), item, is_typed, mistyped=0.35 if is_guess else 0.03)
            form = "NOM" if item.is_nominal else "NAME"
            mention = Mention(
                str(number),
                len(text),
                len(text) + len(item.naming.name),
                form="NOM" if item.is_nominal else "NAME",
            )
            mention.type = cast(MentionType, f"{cluster.type}_{form}") if cluster.type else None
            text += item.naming.name
            if has_text or not (item.is_nominal or item.before):
                cluster.mentions = [mention.id] * has_text
                mentions.append(mention)
                clusters.append(cluster)
        return Document(
            "story",
            text=text if has_text else None,
            mentions=mentions if has_text else None,
            clusters=clusters,
        )
