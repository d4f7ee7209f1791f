"""Names to time linking with."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

from msgspec.structs import replace

from bench.common import misspelt
from geolinker import Document
from geolinker.documents.reading import read_documents
from geolinker.mentions.clustering.naming import cluster_names

MISSPELT_SHARE = 0.1


def distinct_names(region: str, data: Path) -> Iterator[Document]:
    """The region's corpora with each name once, so no cache helps. A tenth get a typo; many are absent."""
    random = Random(0)
    seen: set[str] = set()
    for document in read_documents(sorted((data / region).glob("*.jsonl.gz"))):
        mentions, clusters = document.mentions_by_id(), []
        for cluster in document.clusters or ():
            names = cluster.names or cluster_names(document, [mentions[m] for m in cluster.mentions])
            if any(map(str.strip, names)) and seen.isdisjoint(names):
                seen.update(names)
                if random.random() < MISSPELT_SHARE:
                    names = [misspelt(name, 1, random) for name in names]
                clusters.append(replace(cluster, names=names, link=None))
        if clusters:
            kept = [mentions[mention] for cluster in clusters for mention in cluster.mentions]
            yield replace(document, mentions=kept, clusters=clusters)
