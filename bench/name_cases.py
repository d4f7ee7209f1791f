"""Cases that are each a world of their own: a few elements, a cluster, and what it should link to."""

import json
from pathlib import Path
from typing import Any

from geolinker import Cluster, Document, Link, Linker
from tests.worlds import build_gazetteer

Case = dict[str, Any]


def read_cases(path: Path) -> list[Case]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def link_case(case: Case, db: str | Path) -> Link:
    """Ingest the case's elements into an empty gazetteer, and link its cluster there."""
    context = [Cluster(name, names=[name]) for name in case.get("context", ())]
    document = Document(
        case["id"], clusters=[Cluster("asked", names=case["names"], type=case.get("type")), *context]
    )
    with Linker(build_gazetteer(case["elements"], db), world=False) as linker:
        link = (linker.link(document).clusters or [])[0].link
    assert link
    return link


def is_right(case: Case, link: Link) -> bool:
    expected = [f"https://www.openstreetmap.org/{element}" for element in case["expect"].get("ids", ())]
    return link.tag == case["expect"]["tag"] and link.best_url in (expected or [None])
