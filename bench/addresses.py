"""How many of an extract's addresses link to their own element, how fast, and what they add to an ingest."""

import json
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import NamedTuple

import click
import osmium

from bench.common import data_option
from bench.gazetteers import extract_of
from geolinker import Cluster, Document, Linker
from geolinker.cli.terminal import print_table
from geolinker.documents.urls import osm_url
from geolinker.ingest.pipeline import ingest

# As people write them, where the number follows the street.
STYLES = (
    "{street} {number}, {postcode} {town}",
    "{street} {number}, {postcode} {town}",
    "{street} {number}, {town}",
    "{short} {number}, {postcode} {town}",
    "{short} {number} {town}",
    "{street} {spaced}, {postcode} {town}, {country}",
    "{number} {street}, {town}",
    "{town}, {street} {number}",
    "{street} {number} {code}-{postcode} {town}",
)
INGESTS = 3
PEER_SAMPLE = 1000


class Written(NamedTuple):
    text: str
    url: str


@click.command(help=__doc__)
@data_option
@click.option("--region", default="liechtenstein", show_default=True)
@click.option(
    "--nominatim",
    type=click.Path(exists=True, path_type=Path),
    help="The Python of Nominatim's environment. NOMINATIM_DATABASE_DSN names a database with this region.",
)
def main(data: Path, region: str, nominatim: Path | None) -> None:
    extract = extract_of(region, data)
    addresses = written_addresses(extract, region.title(), Random(0))
    with tempfile.TemporaryDirectory() as folder:
        ingest([extract], db := Path(folder, "warm.db"))
        ingests = [
            cpu_seconds(lambda at=Path(folder, f"{run}.db"): ingest([extract], at)) for run in range(INGESTS)
        ]
        documents = [Document("row", clusters=[Cluster("c1", names=[each.text])]) for each in addresses]
        with Linker(db) as linker:
            start = time.process_time()
            links = [document.clusters[0].link for document in linker.link_all(documents)]
            seconds = time.process_time() - start
        is_right = [
            link.tag == "MATCH" and link.best_url == each.url
            for link, each in zip(links, addresses, strict=True)
        ]
        rows = [
            ("Addresses", f"{len(addresses):,}"),
            ("Linked to their own element", f"{sum(is_right) / len(addresses):.3f}"),
            ("Linked a CPU second", f"{len(addresses) / seconds:,.0f}"),
            ("Ingest, CPU seconds", f"{min(ingests):.2f}"),
        ]
        if nominatim:
            sample = Random(0).sample(range(len(addresses)), min(PEER_SAMPLE, len(addresses)))
            share, speed = by_nominatim(nominatim, [addresses[at] for at in sample], Path(folder))
            own = sum(is_right[at] for at in sample) / len(sample)
            rows.append((f"Of {len(sample):,} of them: geolinker, Nominatim", f"{own:.3f}, {share:.3f}"))
            rows.append(("Nominatim, linked a second", f"{speed:,.0f}"))
    print_table(["Measure", region], rows)


def written_addresses(extract: Path, country: str, chance: Random) -> list[Written]:
    """Every element with a house number, including those that lack a street or share their address."""
    addresses = []
    for element in osmium.FileProcessor(str(extract)).with_filter(
        osmium.filter.KeyFilter("addr:housenumber")
    ):
        tags = element.tags
        street, number = tags.get("addr:street") or tags.get("addr:place", ""), tags["addr:housenumber"]
        postcode = tags.get("addr:postcode", "")
        text = chance.choice(STYLES if postcode else STYLES[:-1]).format(
            street=street,
            short=street.replace("strasse", "str.").replace("straße", "str."),
            number=number,
            spaced=f"{number[:-1]} {number[-1].upper()}" if number[-1].isalpha() else number,
            postcode=postcode,
            town=tags.get("addr:city", ""),
            country=country,
            code=tags.get("addr:country", ""),
        )
        text = chance.choices([str, str.lower, str.upper], [8, 1, 1])[0](" ".join(text.split()).strip(", "))
        addresses.append(Written(text, osm_url(element.type_str(), element.id)))
    return addresses


def cpu_seconds(work: Callable[[], object]) -> float:
    """With those of the worker processes."""

    def spent() -> float:
        usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return sum(usage.ru_utime + usage.ru_stime for usage in usages)

    start = spent()
    work()
    return spent() - start


def by_nominatim(python: Path, addresses: list[Written], folder: Path) -> tuple[float, float]:
    """The share whose top hit is their own element, and how many it answers a second."""
    done = subprocess.run(
        [python, Path(__file__).with_name("nominatim_addresses.py"), folder],
        input=json.dumps([each.text for each in addresses]),
        capture_output=True,
        text=True,
        check=True,
    )
    hits, seconds = json.loads(done.stdout)
    right = sum(
        bool(hit) and osm_url(hit[0].lower(), hit[1]) == each.url
        for hit, each in zip(hits, addresses, strict=True)
    )
    return right / len(addresses), len(addresses) / seconds


if __name__ == "__main__":
    main()
