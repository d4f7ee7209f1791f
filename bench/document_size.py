"""What a cluster costs in short and in long documents, made of the same distinct names."""

import time
from pathlib import Path

import click

from bench.common import data_option
from bench.gazetteers import cache_option, gazetteer_of
from bench.workloads import distinct_names
from geolinker import Cluster, Document, Linker
from geolinker.cli.terminal import print_table

NAMES = 2000
SIZES = (1, 20, 200, 2000)


@click.command(help=__doc__)
@data_option
@cache_option
def main(data: Path, cache: Path) -> None:
    names = [
        cluster.names for document in distinct_names("world", data) for cluster in document.clusters or ()
    ]
    clusters = [Cluster(str(number), names=own) for number, own in enumerate(names[:NAMES])]
    rows = []
    with Linker(gazetteer_of("world", data, cache)) as linker:
        for size in SIZES:
            documents = [Document(str(at), clusters=clusters[at : at + size]) for at in range(0, NAMES, size)]
            seconds = min(cpu_seconds(linker, documents) for _ in range(5))
            rows.append([size, f"{seconds / len(clusters) * 1e6:.0f}"])
    print_table(["Clusters a document", "CPU µs a cluster, with warm caches"], rows)


def cpu_seconds(linker: Linker, documents: list[Document]) -> float:
    start = time.process_time()
    list(linker.link_all(documents))
    return time.process_time() - start


if __name__ == "__main__":
    main()
