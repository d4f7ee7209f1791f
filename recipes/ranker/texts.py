"""From generated names to clusters with gold links, and to a text around them."""

from random import Random
from typing import cast

from geolinker.documents.model import Cluster, Document, Link, Mention, MentionType, PlaceClass
from geolinker.kinds import LOCATIONS
from geolinker.names.characters import UNSPACED
from recipes.ranker.gaps import Gaps
from recipes.ranker.items import Item
from recipes.ranker.namer import Namer
from recipes.ranker.region import Region


class TextMaker:
    """`world` is the built-in one, if it lies under the region."""

    def __init__(
        self, region: Region, gaps: Gaps, world: Region | None, namer: Namer, random: Random
    ) -> None:
        self._region, self._gaps, self._world = region, gaps, world
        self._namer, self._random = namer, random

    def cluster(self, cluster_id: str, item: Item, is_typed: bool, mistyped: float = 0.015) -> Cluster:
        random, place = self._random, item.naming.place
        is_found = place is not None and place.id not in self._gaps.removed
        link: Link | None = (
            Link(item.naming.tag, best_url=place.url) if place and is_found else Link("NOT_FOUND")
        )
        # A café called Milan, which the gazetteer lacks, is no reason to doubt what "Milan" means.
        is_borrowed = self._world and self._world.is_well_known(item.naming.name)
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

    def written(self, items: list[Item]) -> Document:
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
            cluster = self.cluster(str(number), item, is_typed, mistyped)
            form = "NOM" if item.is_nominal else "NAME"
            mention = Mention(str(number), len(text), len(text) + len(item.naming.name))
            mention.form = form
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
