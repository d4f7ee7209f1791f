"""How right the links are on the dev sets, with the shipped ranker and default settings."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import click
from msgspec.structs import replace

from bench.common import data_option
from bench.gazetteers import EXTRACTS, cache_option, gazetteer_of
from bench.name_cases import is_right, link_case, read_cases
from geolinker import Document, Link, Linker
from geolinker.agreement.labels import LinkScores
from geolinker.agreement.system import SystemScores, score_system
from geolinker.cli.terminal import print_table
from geolinker.documents.reading import read_documents

NEWS = ("lgl", "gwn", "trnews", "idrisi")


@click.command(help=__doc__)
@data_option
@cache_option
@click.option("--split", type=click.Choice(["dev", "train"]), default="dev", show_default=True)
def main(data: Path, cache: Path, split: str) -> None:
    print_table(
        ["Figure", "geolinker"], [(name, f"{value:.3f}") for name, value in figures(data, cache, split)]
    )


def figures(data: Path, cache: Path, split: str) -> Iterator[tuple[str, float]]:
    def score(*sets: tuple[str, str]) -> SystemScores:
        gold: list[Document] = []
        predicted: list[Document] = []
        for region, file in sets:
            documents = [
                replace(d, id=f"{region} {d.id}") for d in read_documents([data / f"{file}.jsonl.gz"])
            ]
            with Linker([] if region == "world" else gazetteer_of(region, data, cache), world=True) as linker:
                predicted += linker.link_all(document.without_links() for document in documents)
            gold += documents
        return score_system(gold, predicted if region == "world" else map(in_osm_only, predicted))

    atd = score(("japan", f"japan/atd.{split}"))
    for subset in ("named", "all"):
        yield from grouped_f1(f"atd, {subset} clusters", atd.subsets[subset])
    yield "atd: calibration error", atd.calibration_error.value
    yield "atd: Brier score", atd.brier.value
    pooled = score(*((extract, f"osm/gold/{extract}") for extract in EXTRACTS))
    yield from grouped_f1("osm/gold", pooled.subsets["all"])
    for corpus in NEWS:
        yield (
            f"{corpus}: within 161 km",
            score(("world", f"world/{corpus}.{split}")).mentions_within_161_km.value,
        )
    cases = read_cases(data / "name-cases.jsonl")
    with tempfile.TemporaryDirectory() as folder:
        failing = [
            case["id"] for case in cases if not is_right(case, link_case(case, Path(folder, case["id"])))
        ]
    if failing:
        click.echo(f"These name cases fail: {', '.join(failing)}", err=True)
    yield "name-cases: share right", 1 - len(failing) / len(cases)


def in_osm_only(document: Document) -> Document:
    """Gold for an extract calls whatever the extract lacks NOT_FOUND."""
    clusters = [
        cluster
        if cluster.link and cluster.link.source in ("osm", None)
        else replace(cluster, link=Link("NOT_FOUND"))
        for cluster in document.clusters or ()
    ]
    return replace(document, clusters=clusters)


def grouped_f1(name: str, scores: LinkScores) -> Iterator[tuple[str, float]]:
    yield f"{name}: In-DB F1", scores.in_db.f1
    yield f"{name}: OO-DB F1", scores.oo_db.f1


if __name__ == "__main__":
    main()
