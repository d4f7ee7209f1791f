"""A review project of 50,000 clusters: the time of its long requests, and their longest wait with no news."""

import gc
import time
from collections.abc import Callable
from itertools import cycle, islice, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from flask.testing import FlaskClient
from msgspec.structs import replace
from sqlalchemy import Engine, select
from werkzeug.test import TestResponse

from bench.common import data_option
from geolinker.cli.terminal import print_table
from geolinker.collector import OBJECTS_BETWEEN_COLLECTIONS
from geolinker.documents.model import Cluster, Document, Link, Review
from geolinker.documents.reading import read_documents
from geolinker.ingest.pipeline import ingest
from geolinker.linking.linker import Linker
from geolinker.web.app import create_app
from geolinker.web.progress import listener
from geolinker.web.projects import Project, Team
from geolinker.web.review.clusters import label_of
from geolinker.web.review.copies import in_batches, load_copies, save_copy
from geolinker.web.review.importing import Import, create_project
from geolinker.web.store import tables
from geolinker.web.store.database import open_projects

DISPUTED_ONE_IN = 10


@click.command()
@data_option
@click.option("--db", help="A gazetteer of liechtenstein.osm.pbf.  [default: build one]")
@click.option("--clusters", default=50_000, show_default=True)
@click.option("--per-document", default=50, show_default=True, help="1 is a table with no groups.")
def main(data: Path, db: str | None, clusters: int, per_document: int) -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)  # as the server does
    gold = read_documents([data / "osm" / "gold" / "liechtenstein.jsonl.gz"])
    names = cycle(
        [
            name
            for each in gold
            for cluster in each.clusters or ()
            if (name := label_of(cluster, each, each.mentions_by_id()))
        ]
    )
    documents = [
        Document(
            str(number),
            clusters=[Cluster(f"c{n}", names=[name]) for n, name in enumerate(islice(names, per_document))],
        )
        for number in range(clusters // per_document)
    ]
    with TemporaryDirectory() as folder:
        if db is None:
            ingest([data / "osm" / "liechtenstein.osm.pbf"], db := f"{folder}/gazetteer.db")
        with Linker(db) as linker, open_projects(f"{folder}/projects.db") as engine:
            project = Project(kind="review", name="bench", owner="a", team=Team(("a",)))
            project = create_project(engine, linker, project, Import(documents, [], "a"))
            client, api = create_app(linker, engine).test_client(), f"/api{project.address}"
            client.post("/signin", data={"name": "a"})
            rows = [
                _timed("add a second annotator to every document", lambda: _set_team(client, api, "a, b"))
            ]
            _decide_all(engine, project)
            rows += [
                _timed("agreement page", lambda: client.get(f"{api}/agreement")),
                _timed("gold as JSONL", lambda: client.get(f"{api}/export")),
                _timed("an annotator's CSV", lambda: client.get(f"{api}/export?annotator=a&format=csv")),
                _timed(
                    "add a third annotator when all is decided", lambda: _set_team(client, api, "a, b, c")
                ),
            ]
    print_table(("request", "CPU seconds", "longest with no progress"), rows)


def _set_team(client: FlaskClient, api: str, annotators: str) -> TestResponse:
    return client.put(f"{api}/annotators", json={"annotators": annotators})


def _decide_all(engine: Engine, project: Project) -> None:
    """Both accept every suggestion, but the second finds some not found."""

    def decided(cluster: Cluster, who: str, disputes: bool) -> Cluster:
        link = Link("NOT_FOUND") if disputes or not cluster.link else cluster.link
        return replace(cluster, link=replace(link, confidence=None, review=Review(who)))

    disputes = cycle(range(DISPUTED_ONE_IN))
    with engine.begin() as connection:
        batches = in_batches(connection.scalars(select(tables.documents.c.id)).all(), "Deciding")
        for copy in (copy for batch in batches for copy in load_copies(connection, project.id, batch)):
            clusters = [
                decided(cluster, copy.annotator, copy.annotator == "b" and next(disputes) == 0)
                for cluster in copy.document.clusters or ()
            ]
            save_copy(connection, project.id, copy, replace(copy.document, clusters=clusters))


def _timed(label: str, call: Callable[[], TestResponse]) -> tuple[str, float, float]:
    moments = [time.process_time()]
    listener.set(lambda _: moments.append(time.process_time()))
    if (response := call()).status_code != 200:
        raise click.ClickException(response.text)
    moments.append(time.process_time())
    silence = max(later - earlier for earlier, later in pairwise(moments))
    return label, round(moments[-1] - moments[0], 1), round(silence, 1)


if __name__ == "__main__":
    main()
