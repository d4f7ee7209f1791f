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
from geolinker.agreement.scores import Estimate
from geolinker.agreement.system import SystemScores, score_system
from geolinker.cli.terminal import print_table
from geolinker.documents.reading import read_documents

NEWS = ("lgl", "gwn", "trnews", "idrisi")


@click.command(help=__doc__)
@data_option
@cache_option
@click.option("--split", type=click.Choice(["dev", "train"]), default="dev", show_default=True)
def main(data: Path, cache: Path, split: str) -> None:
    print_table(["Set", "Measure", "geolinker"], list(rows(data, cache, split)))


def rows(data: Path, cache: Path, split: str) -> Iterator[tuple[str, str, str]]:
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
        yield f"atd.{split}, {subset} clusters", "grouped In-DB / OO-DB F1", f1(atd.subsets[subset])
    yield f"atd.{split}", "calibration error / Brier", figures(atd.calibration_error, atd.brier)
    pooled = score(*((extract, f"osm/gold/{extract}") for extract in EXTRACTS))
    yield "osm/gold, pooled", "grouped In-DB / OO-DB F1", f1(pooled.subsets["all"])
    for corpus in NEWS:
        news = score(("world", f"world/{corpus}.{split}"))
        yield f"{corpus}.{split}", "mentions within 161 km", figures(news.mentions_within_161_km)
    cases = read_cases(data / "name-cases.jsonl")
    with tempfile.TemporaryDirectory() as folder:
        wrong = [
            case["id"] for case in cases if not is_right(case, link_case(case, Path(folder, case["id"])))
        ]
    yield "name-cases", "cases right", " ".join([f"{len(cases) - len(wrong)} of {len(cases)}", *wrong])


def in_osm_only(document: Document) -> Document:
    """Gold for an extract calls whatever the extract lacks NOT_FOUND."""
    clusters = [
        cluster
        if cluster.link and cluster.link.source in ("osm", None)
        else replace(cluster, link=Link("NOT_FOUND"))
        for cluster in document.clusters or ()
    ]
    return replace(document, clusters=clusters)


def f1(scores: LinkScores) -> str:
    return f"{scores.in_db.f1:.3f} / {scores.oo_db.f1:.3f}"


def figures(*estimates: Estimate) -> str:
    return " / ".join(f"{estimate.value:.3f}" for estimate in estimates)


if __name__ == "__main__":
    main()
