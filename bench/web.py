"""The server on Japan: the latency of a search, a document and a review decision, and 32 clients at once."""

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import httpx
import numpy as np
from msgspec.structs import replace

from bench.common import data_option
from bench.serving import serving
from geolinker.cli.terminal import print_table
from geolinker.documents.codec import to_json_line
from geolinker.documents.model import Document
from geolinker.documents.reading import read_documents
from geolinker.ingest.pipeline import ingest

CLUSTERS = 50
CLIENTS = 32
ROUNDS = 200

Call = Callable[[httpx.Client], httpx.Response]


@click.command()
@data_option
@click.option("--db", help="A gazetteer of japan.osm.pbf.  [default: build one]")
@click.option("--seconds", default=60, show_default=True, help="How long the clients keep calling.")
def main(data: Path, db: str | None, seconds: int) -> None:
    gold = [each.without_links() for each in read_documents(sorted((data / "japan").glob("atd.*.jsonl.gz")))]
    documents = [_cut(each) for each in gold if len(each.clusters or ()) >= CLUSTERS]
    names = dict.fromkeys(
        name for each in gold for cluster in each.clusters or () for name in cluster.names[:1]
    )
    searches: list[Call] = [partial(_search, name) for name in names]
    links: list[Call] = [partial(_link, to_json_line(document)) for document in documents]
    with TemporaryDirectory() as folder:
        if db is None:
            ingest([data / "japan" / "japan.osm.pbf"], db := f"{folder}/japan.db")
        with serving(db, f"{folder}/projects.db") as served, _client(served.url) as client:
            searches.pop()(client)  # the first request loads the name rules
            rows = [
                _row(f"search, {len(searches):,} different names", _timed(client, searches)),
                _row(
                    f"link, {len(links)} documents of {CLUSTERS} clusters",
                    _timed(client, islice(cycle(links), ROUNDS)),
                ),
                _row("review decision in such a document", _timed(client, _decisions(client, documents))),
                _row(
                    f"{CLIENTS} clients for {seconds} s, one call in ten a link",
                    _load(served.url, searches, links, seconds),
                ),
            ]
    print_table(("request", "requests", "errors", "median ms", "95th percentile ms"), rows)


def _cut(document: Document) -> Document:
    clusters = (document.clusters or [])[:CLUSTERS]
    members = {member for cluster in clusters for member in cluster.mentions}
    return replace(
        document, clusters=clusters, mentions=[m for m in document.mentions or () if m.id in members]
    )


def _client(url: str) -> httpx.Client:
    return httpx.Client(base_url=url, timeout=60, trust_env=False)


def _search(name: str, client: httpx.Client) -> httpx.Response:
    return client.get("/api/search", params={"q": name})


def _link(body: bytes, client: httpx.Client) -> httpx.Response:
    return client.post("/api/link", content=body, headers={"Content-Type": "application/json"})


def _decisions(client: httpx.Client, documents: list[Document]) -> Iterator[Call]:
    files = {"files": ("corpus.jsonl", b"".join(map(to_json_line, documents)))}
    project = client.post("/api/projects", data={"name": "bench"}, files=files).raise_for_status().json()
    api = f"/api/projects/{project['id']}"
    for _ in range(ROUNDS):
        head = client.post(f"{api}/next", json={}).json()
        path = f"{api}/documents/{head['document']}"
        action = {"do": "decide", "cluster": head["cluster"], "answer": {"tag": "NOT_FOUND"}}
        edit = {
            "annotator": project["owner"],
            "revision": client.get(path).json()["revision"],
            "action": action,
        }
        yield partial(httpx.Client.post, url=f"{path}/edits", json=edit)


def _timed(client: httpx.Client, calls: Iterable[Call]) -> list[float | None]:
    """Each call's milliseconds, or None for one that failed."""
    times: list[float | None] = []
    for call in calls:
        start = time.perf_counter()
        try:
            call(client).raise_for_status()
            times.append(1000 * (time.perf_counter() - start))
        except httpx.HTTPError:
            times.append(None)
    return times


def _load(url: str, searches: list[Call], links: list[Call], seconds: int) -> list[float | None]:
    end = time.monotonic() + seconds

    def calls(seed: int) -> Iterator[Call]:
        random = np.random.default_rng(seed)
        while time.monotonic() < end:
            pool = links if random.random() < 0.1 else searches
            yield pool[random.integers(len(pool))]

    def one_client(seed: int) -> list[float | None]:
        with _client(url) as client:
            return _timed(client, calls(seed))

    with ThreadPoolExecutor(CLIENTS) as pool:
        return [each for times in pool.map(one_client, range(CLIENTS)) for each in times]


def _row(label: str, times: list[float | None]) -> tuple[object, ...]:
    answered = [each for each in times if each is not None]
    return label, len(times), len(times) - len(answered), *np.percentile(answered, [50, 95]).round(1)


if __name__ == "__main__":
    main()
