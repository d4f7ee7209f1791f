"""How the time to score grows with the number of clusters: `python -m bench.scoring`."""

import random
import time
from collections.abc import Callable, Iterator
from functools import partial

import click

from geolinker.agreement.annotators import agree
from geolinker.agreement.coreference import score_coreference
from geolinker.agreement.system import score_system
from geolinker.cli.terminal import print_table
from geolinker.documents.model import Cluster, Document, Link, Mention, MentionType
from geolinker.documents.urls import osm_url

SIZES = (10_000, 30_000, 100_000)
_NOISE = 0.1
_TAGS: tuple[MentionType, ...] = ("LOC_NAME", "FAC_NAME", "FAC_NOM")


def annotate(clusters: int, per_document: int, seed: int, confidence: float | None = None) -> list[Document]:
    """One annotator's version of a corpus with two mentions a cluster. A tenth of each layer is noise."""
    noise = random.Random(seed)

    def blurred(number: int) -> int:
        return number + (noise.random() < _NOISE)

    documents = []
    for first in range(0, clusters, per_document):
        mentions = [
            Mention(f"m{n}", 10 * n, blurred(10 * n + 4), type=_TAGS[blurred(n) % 3])
            for n in range(2 * per_document)
        ]
        members: list[list[str]] = [[f"m{2 * n}"] for n in range(per_document)]
        for n in range(per_document):
            members[blurred(n) % per_document].append(f"m{2 * n + 1}")
        places = [2 * blurred(first + n) for n in range(per_document)]
        chains = [
            Cluster(f"c{n}", members[n], link=_link(place, confidence)) for n, place in enumerate(places)
        ]
        documents.append(Document(str(first), mentions=mentions, clusters=chains))
    return documents


def _link(place: int, confidence: float | None) -> Link:
    if place % 5 == 0:
        return Link("NOT_FOUND", confidence=confidence)
    url, same_urls = osm_url("node", place), [osm_url("node", place + 1)]
    return Link(
        "MATCH", "osm", url, same_urls=same_urls, lat=place % 90, lon=place % 180, confidence=confidence
    )


def _jobs(clusters: int) -> Iterator[tuple[str, Callable[[], object]]]:
    for shape, size in (("50 clusters a document", 50), ("one document", clusters)):
        first, second = annotate(clusters, size, 1), annotate(clusters, size, 2)
        yield f"agree, {shape}", partial(agree, {"a": first, "b": second})
        yield f"score, {shape}", partial(score_system, first, annotate(clusters, size, 2, confidence=0.9))
    # Every cluster overlaps two of the other side's, so CEAF-e cannot split the problem.
    key, response = ([(2 * n + shift, 2 * n + shift + 1) for n in range(clusters)] for shift in (0, 1))
    yield "coreference, one chain of overlaps", partial(score_coreference, key, response)


@click.command(help=__doc__)
def main() -> None:
    seconds: dict[str, list[float]] = {}
    for clusters in SIZES:
        for name, job in _jobs(clusters):
            start = time.process_time()
            job()
            seconds.setdefault(name, []).append(time.process_time() - start)
    rows = [
        [
            name,
            *(f"{spent:.2f} ({spent / size * 1e6:.0f} µs)" for spent, size in zip(times, SIZES, strict=True)),
        ]
        for name, times in seconds.items()
    ]
    print_table(["", *(f"{size:,} clusters" for size in SIZES)], rows, "CPU seconds, and time a cluster")


if __name__ == "__main__":
    main()
