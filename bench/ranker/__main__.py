"""Fit the shipped ranker and its famous names, from `atd.train`, `idrisi.train` and generated examples."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

import click
import numpy as np

from bench.common import data_option
from bench.gazetteers import REGIONS, cache_option, gazetteer_of
from bench.ranker.examples import ExampleMaker
from bench.ranker.region import Gaps, GazetteerWithGaps, Region
from geolinker.documents.kinds import Kind
from geolinker.documents.model import Cluster, Document
from geolinker.documents.reading import read_documents
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.linking.areas import AreaFinder
from geolinker.linking.fame import save_fame
from geolinker.linking.queries import Scope, build_queries
from geolinker.linking.ranker import SHIPPED, Layer, Ranker
from geolinker.linking.ranking import rank
from geolinker.linking.training.fitting import Schedule, averaged, fit, untrained_ranker
from geolinker.linking.training.lessons import Lessons, gather_lessons
from geolinker.names.indexing import Role, index_names

CLUSTERS = {"world": 70_000, "japan": 65_000, "vancouver": 18_000, "minsk": 3_000} | dict.fromkeys(
    ["liechtenstein", "andorra", "monaco", "helsinki", "heidelberg", "luxembourg-admin"], 8_000
)
ATD_WEIGHT = 36
IDRISI_WEIGHT = 3
WIDTHS = (64, 24)
NETWORKS = 3
SCHEDULE = Schedule(epochs=14, rate=4e-3, decay=0.04)
FAMOUS_POPULATION = {Kind.CONTINENT: 0, Kind.COUNTRY: 0, Kind.STATE: 600_000, Kind.CITY: 100_000}
# Enough to tell which places a document is about, until there is a fitted ranker to do it.
FIRST_GUESS = {
    "worse name": -3,
    "less prominent": -3,
    "inexact": -3,
    "part of": -2,
    "near 30 km": 2,
    "rivals": -1,
}


@click.command(help=__doc__)
@data_option
@cache_option
def main(data: Path, cache: Path) -> None:
    regions = {name: Region(gazetteer_of(name, data, cache)) for name in REGIONS}
    save_fame(famous_names(regions["world"]))
    inputs = feature_names(regions["liechtenstein"].db)
    weights = np.array([[FIRST_GUESS.get(name, 0) for name in inputs]], float)
    ranker = Ranker(inputs, [Layer(weights, np.array([[2.0]]))])
    # Context features come from the ranker's own earlier rounds, so a rough ranker prepares the real lessons.
    for share, networks in ((0.15, 1), (1, NETWORKS)):
        lessons = Lessons.join(list(all_lessons(regions, data, ranker, share)))
        click.echo(
            f"Fitting {len(lessons.counts):,} lessons with {len(lessons.is_right):,} candidates", err=True
        )
        ranker = averaged(
            [fit(untrained_ranker(inputs, WIDTHS, seed), lessons, SCHEDULE, seed) for seed in range(networks)]
        )
    ranker.save(SHIPPED)


def famous_names(world: Region) -> dict[str, tuple[int, int, bytes]]:
    bearers = {}
    for place in sorted(
        world.places, key=lambda place: (place.kind <= Kind.COUNTRY, world.population(place))
    ):
        population = 1e9 if place.kind == Kind.CONTINENT else world.population(place)
        if population >= FAMOUS_POPULATION.get(place.kind, np.inf):
            bearer = round(10 * np.log10(population)), int(place.kind), (place.country_code or "").encode()
            for name in index_names(world.tags[place.id], place.kind):
                is_country_code = place.kind == Kind.COUNTRY and name.key in _codes(world.tags[place.id])
                if not name.generic and (name.role <= Role.TRANSLATION or is_country_code):
                    bearers[name.key.replace(" ", "")] = bearer
    return bearers


def _codes(tags: dict[str, str]) -> set[str]:
    return {code.lower() for tag, code in tags.items() if tag.startswith("ISO3166-1")}


def feature_names(db: Path) -> list[str]:
    """Every feature, as a document with context and a hint shows them."""
    clusters = [Cluster(name, names=[name]) for name in ("Vaduz", "Schaan")]
    with Gazetteer(db) as gazetteer:
        queries = build_queries(
            [Document("", clusters=clusters)], gazetteer, AreaFinder(gazetteer), Scope("47,9")
        )
        *_, ranking = rank(gazetteer, untrained_ranker(["part of"], []), queries)
    return list(ranking.features)


def all_lessons(regions: dict[str, Region], data: Path, ranker: Ranker, share: float) -> Iterator[Lessons]:
    for name, clusters in CLUSTERS.items():
        region = regions[name]
        others = [*regions.values(), *[regions["world"]] * 2 * len(regions)]
        for seed in range(3):
            gaps = Gaps(region, seed)
            documents = ExampleMaker(region, gaps, others, seed).documents(int(clusters * share / 3))
            with GazetteerWithGaps(region.db, gaps) as gazetteer:
                yield from gather_lessons(documents, gazetteer, ranker)
    with Gazetteer(regions["japan"].db) as japan, Gazetteer(regions["world"].db) as world:
        yield from gather_lessons(
            read_documents([data / "japan/atd.train.jsonl.gz"]), japan, ranker, ATD_WEIGHT * share
        )
        tweets = without_repeats(list(read_documents([data / "world/idrisi.train.jsonl.gz"])))
        yield from gather_lessons(tweets, world, ranker, IDRISI_WEIGHT * share)


def without_repeats(documents: list[Document], most: int = 4) -> Iterator[Document]:
    """A few places fill most of the tweets, and would teach only themselves."""
    seen: Counter[str | None] = Counter()
    Random(0).shuffle(documents)
    for document in documents:
        names = [mention.text for mention in document.mentions or ()]
        if any(seen[name] < most for name in names):
            seen.update(names)
            yield document


if __name__ == "__main__":
    main()
