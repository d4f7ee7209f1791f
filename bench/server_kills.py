"""Kills the server at random moments while annotators decide, and checks what it had acknowledged."""

import json
import random
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import httpx

from bench.common import data_option
from bench.serving import serving
from geolinker.cli.terminal import print_table
from geolinker.ingest.pipeline import ingest

CLUSTERS = 20


@dataclass
class Annotator:
    """Gives the clusters of one document new answers, round and round. Answer n is a URL that ends in n."""

    name: str
    api: str
    document: int
    acknowledged: int = 0  # how many answers
    faults: list[str] = field(default_factory=list)
    unacknowledged: int = 0  # answers that were stored just before a kill cut off the reply

    def check(self, url: str) -> None:
        """The document must be exactly what the acknowledged answers, and at most one more, make it."""
        with self._client(url) as client:
            sheet = client.get(f"{self.api}/documents/{self.document}").raise_for_status().json()
        stored = sheet["revision"]
        expected = {f"c{number % CLUSTERS}": _answer(number) for number in range(stored)}
        links = {cluster["id"]: cluster["link"] for cluster in sheet["document"]["clusters"]}
        found = {key: link["best_url"] for key, link in links.items() if "review" in link}
        if stored - self.acknowledged not in (0, 1) or found != expected:
            self.faults.append(f"{self.name}: {self.acknowledged} acknowledged, {stored} stored, {found}")
        self.unacknowledged += stored - self.acknowledged
        self.acknowledged = stored

    def work_until_killed(self, url: str) -> None:
        with self._client(url) as client:
            while True:
                answer = {"tag": "MATCH", "url": _answer(self.acknowledged)}
                action = {"do": "decide", "cluster": f"c{self.acknowledged % CLUSTERS}", "answer": answer}
                edit = {"annotator": self.name, "revision": self.acknowledged, "action": action}
                try:
                    client.post(f"{self.api}/documents/{self.document}/edits", json=edit).raise_for_status()
                except httpx.TransportError:
                    return
                self.acknowledged += 1

    def _client(self, url: str) -> httpx.Client:
        return httpx.Client(base_url=url, timeout=60, trust_env=False, cookies={"geolinker_name": self.name})


@click.command()
@data_option
@click.option("--kills", default=50, show_default=True)
@click.option("--projects", help="A postgresql:// URL with no accounts.  [default: a SQLite file]")
def main(data: Path, kills: int, projects: str | None) -> None:
    moments = random.Random(0)
    with TemporaryDirectory() as folder:
        db, projects = f"{folder}/gazetteer.db", projects or f"{folder}/projects.db"
        ingest([data / "osm" / "liechtenstein.osm.pbf"], db)
        with serving(db, projects) as served:
            team = _create_project(served.url, ["a", "b", "c"])
        for _ in range(kills):
            with serving(db, projects) as served, ThreadPoolExecutor(len(team)) as pool:
                for annotator in team:
                    annotator.check(served.url)
                working = [pool.submit(annotator.work_until_killed, served.url) for annotator in team]
                time.sleep(moments.uniform(0.3, 1.5))
                served.process.kill()
                for future in working:
                    future.result()
        with serving(db, projects) as served:
            for annotator in team:
                annotator.check(served.url)
    faults = [fault for annotator in team for fault in annotator.faults]
    cut_off = sum(annotator.unacknowledged for annotator in team)
    counts = (kills, sum(annotator.acknowledged for annotator in team) - cut_off, cut_off, len(faults))
    print_table(
        ("kills", "decisions acknowledged", "stored but not acknowledged", "lost or half written"), [counts]
    )
    if faults:
        raise click.ClickException("\n".join(faults))


def _answer(number: int) -> str:
    return f"https://example.org/{number}"


def _create_project(url: str, names: list[str]) -> list[Annotator]:
    document = {
        "id": "1",
        "clusters": [{"id": f"c{number}", "names": ["Vaduz"]} for number in range(CLUSTERS)],
    }
    form: dict[str, Any] = {"name": "kills", "annotators": ",".join(names), "readers": len(names)}
    with httpx.Client(
        base_url=url, timeout=60, trust_env=False, cookies={"geolinker_name": names[0]}
    ) as client:
        created = client.post("/api/projects", data=form, files={"files": ("1.jsonl", json.dumps(document))})
        api = f"/api/projects/{created.raise_for_status().json()['id']}"
        document_id = client.post(f"{api}/next", json={}).json()["document"]
    return [Annotator(name, api, document_id) for name in names]


if __name__ == "__main__":
    main()
