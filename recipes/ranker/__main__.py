"""Fit the shipped ranker.

It learns from `atd.train`, `idrisi.train`, the training sets of `languages/` and generated examples.
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

import click
import numpy as np

from bench.common import data_option
from bench.gazetteers import cache_option, gazetteer_of
from geolinker.documents.model import Cluster, Document
from geolinker.documents.reading import read_documents
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.linking.areas import AreaFinder
from geolinker.linking.queries import Scope, build_queries
from geolinker.linking.ranker import SHIPPED, Calibration, Layer, Ranker
from geolinker.linking.ranking import rank
from geolinker.linking.training.examples import Examples, gather_examples, miss_rates
from geolinker.linking.training.fitting import Schedule, averaged, fit, untrained_ranker
from recipes.ranker.documents import DocumentMaker
from recipes.ranker.gaps import Gaps, GazetteerWithGaps
from recipes.ranker.real_text import fit_place_weights, plainly_linked
from recipes.ranker.region import Region

CLUSTERS = {"world": 100_000, "japan": 60_000, "vancouver": 22_000, "minsk": 7_000} | dict.fromkeys(
    ["liechtenstein", "andorra", "monaco", "helsinki", "heidelberg", "luxembourg-admin"], 10_000
)
REAL_TEXT_WEIGHT = 3
UNDER_REAL_TEXT, REAL_TEXT_STRIDE = ("japan", "vancouver", "liechtenstein", "helsinki"), 12
GAP_SEEDS = range(5)  # with the last, an extract has no world under it
ATD_WEIGHT = 45
IDRISI_WEIGHT = 8
WIDTHS = (64, 24)
NETWORKS = 3
SCHEDULE = Schedule(epochs=20, rate=8e-3, decay=0.15)
ROUGH_SHARE = 0.12
# Enough to tell which places a document is about, until there is a fitted ranker to do it.
FIRST_GUESS = {"worse name": -1, "inexact": -3, "part of": -2, "rivals": -1}


@click.command(help=__doc__)
@data_option
@cache_option
def main(data: Path, cache: Path) -> None:
    regions = {
        name: Region(None if name == "world" else gazetteer_of(name, data, cache)) for name in CLUSTERS
    }
    ranker = first_guess()
    # Context features come from the ranker's own earlier rounds, so a rough ranker prepares the examples.
    for share, networks in ((ROUGH_SHARE, 1), (1, NETWORKS)):
        ranker = fitted(Examples.join(list(all_examples(regions, data, ranker, share))), ranker, networks)
    with Gazetteer([], world=True) as world:
        ranker.calibration = ranker.calibration._replace(place_weights=fit_place_weights(data, world, ranker))
    ranker.save(SHIPPED)


def first_guess() -> Ranker:
    """Its inputs are every feature, as a document with context and a hint shows them."""
    document = Document("", clusters=[Cluster(name, names=[name]) for name in ("Vaduz", "Schaan")])
    with Gazetteer([], world=True) as gazetteer:
        queries = build_queries([document], gazetteer, AreaFinder(gazetteer), Scope("47,9"))
        *_, ranking = rank(gazetteer, untrained_ranker(["part of"], []), queries)
    weights = np.array([[FIRST_GUESS.get(name, 0) for name in ranking.features]], float)
    return Ranker(list(ranking.features), [Layer(weights, np.array([[0.0]]))])


def fitted(examples: Examples, before: Ranker, networks: int) -> Ranker:
    click.echo(
        f"Fitting {len(examples.counts):,} examples with {len(examples.is_right):,} candidates", err=True
    )
    rankers = [
        fit(untrained_ranker(before.inputs, WIDTHS, seed), examples, SCHEDULE, seed)
        for seed in range(networks)
    ]
    ranker = averaged(rankers)
    ranker.calibration = Calibration(miss_rates(examples), np.empty(0))
    return ranker


def all_examples(regions: dict[str, Region], data: Path, ranker: Ranker, share: float) -> Iterator[Examples]:
    for name, clusters in CLUSTERS.items():
        region = regions[name]
        for seed in GAP_SEEDS:
            gaps, has_world = Gaps.drawn(region, seed), not region.db or seed != GAP_SEEDS[-1]
            maker = DocumentMaker(region, gaps, regions, seed, has_world=has_world)
            with GazetteerWithGaps(region, gaps, world=has_world) as gazetteer:
                yield from gather_examples(
                    maker.documents(int(clusters * share / len(GAP_SEEDS))),
                    gazetteer,
                    ranker,
                    is_whole_truth=True,
                )
    with Gazetteer(regions["japan"].db, world=True) as japan, Gazetteer([], world=True) as world:
        travelogues = read_documents([data / "japan/atd.train.jsonl.gz"])
        yield from gather_examples(travelogues, japan, ranker, ATD_WEIGHT * share)
        tweets = without_repeats(list(read_documents([data / "world/idrisi.train.jsonl.gz"])))
        yield from gather_examples(tweets, world, ranker, IDRISI_WEIGHT * share)
        if share == 1:
            real_text = list(plainly_linked(data, world, ranker))
            yield from gather_examples(real_text, world, ranker, REAL_TEXT_WEIGHT)
            # Loading an extract does not change what such names mean.
            for first, name in enumerate(UNDER_REAL_TEXT):
                with Gazetteer(regions[name].db, world=True) as gazetteer:
                    yield from gather_examples(real_text[first::REAL_TEXT_STRIDE], gazetteer, ranker)


def without_repeats(documents: list[Document], most: int = 6) -> Iterator[Document]:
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
