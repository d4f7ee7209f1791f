"""An update against the ingest of the same extract: `python -m bench.update --copies 26`.

The changes are made up. They come in clumps of elements with consecutive ids, which were mapped together, at
random places all over the extract. Half of the clumps are moved or renamed, and the rest are deleted or
copied.
"""

import shutil
from collections.abc import Iterator
from contextlib import closing
from itertools import count
from pathlib import Path
from random import Random
from typing import Any

import click
import numpy as np
import osmium
from osmium.osm import mutable

from bench.common import data_option
from bench.gazetteers import cache_option
from bench.scale import cost_of
from bench.tile import merge_extracts, tile
from geolinker.cli.terminal import print_table
from geolinker.gazetteer.houses import STEPS_PER_DEGREE
from geolinker.gazetteer.ids import ID_TYPES, NODE, OSM_TYPES, TYPE_LETTERS, WAY
from geolinker.ingest.archive import Current, current_info, held_extracts
from geolinker.ingest.storing.data import OsmData
from geolinker.ingest.storing.pages import Details, Page, decode_details
from geolinker.ingest.workspace import Workspace

_ACTIONS = {"modify": 50, "create": 35, "delete": 15}  # in percent
_FIRST_NEW_ID = 2 * 10**10
_MOVE_DEGREES = 0.00005  # about 5 m


def write_changes(db: Path, share: float, clump: int, path: Path) -> int:
    """Changes to this share of the gazetteer's elements, and at least one. Returns how many."""
    chance, new_ids, written = Random(0), count(_FIRST_NEW_ID), 0
    with closing(Current(db)) as current, osmium.SimpleWriter(str(path), overwrite=True) as writer:
        data = OsmData([one.copy for one in held_extracts(current, current_info(db), Workspace(path.parent))])
        for element_type in OSM_TYPES:
            for span in data.sections(element_type):
                page = data.within(element_type, span, details=True)
                clumps = max(int(len(page) * share / clump + chance.random()), not written)
                for start in sorted(chance.sample(range(0, len(page) - clump, clump), clumps)):
                    (action,) = chance.choices(list(_ACTIONS), list(_ACTIONS.values()))
                    for row in range(start, start + clump):
                        writer.add(_changed(element_type, page.take(np.array([row])), action, new_ids))
                    written += clump
                if not share:
                    return written
    return written


def _changed(element_type: int, element: Page, action: str, new_ids: Iterator[int]) -> Any:
    details = decode_details(element.details[0]) if element.details[0] else Details({})
    if "name" in details.tags:
        details.tags["name"] += " II"
    common = {
        "id": next(new_ids) if action == "create" else int(element.ids[0]) // len(ID_TYPES),
        "version": 1 if action == "create" else int(element.versions[0]) + 1,
        "visible": action != "delete",
        "tags": details.tags,
    }
    if element_type == NODE:
        lon, lat = (axis[0] / STEPS_PER_DEGREE for axis in (element.lon, element.lat))
        return mutable.Node(location=(lon, lat + _MOVE_DEGREES), **common)
    members = [divmod(member, len(ID_TYPES)) for member in element.members.tolist()]
    if element_type == WAY:
        return mutable.Way(nodes=[node for node, _ in members], **common)
    listed = zip(members, details.roles, strict=True)
    return mutable.Relation(members=[(TYPE_LETTERS[kind], id, role) for (id, kind), role in listed], **common)


@click.command(help=__doc__)
@data_option
@cache_option
@click.option("--copies", default=26, show_default=True, help="Of the merged extracts. 26 make 300 MB.")
@click.option("--share", default=0.002, show_default=True, help="Of the elements, that change.")
@click.option("--clump", "clumps", multiple=True, default=[20, 1], show_default=True)
def main(data: Path, cache: Path, copies: int, share: float, clumps: tuple[int, ...]) -> None:
    cache.mkdir(parents=True, exist_ok=True)
    db, updated, changes = (cache / name for name in (f"merged-{copies}.db", "updated.db", "changes.osc.gz"))
    if not (extract := db.with_suffix(".osm.pbf")).exists():
        tile(merge_extracts(data, cache), copies, extract)
    db.unlink(missing_ok=True)
    costs = {"Ingest": cost_of("ingest", extract, "--db", db)}
    for its_share, clump in [*((share, clump) for clump in clumps), (0, 1)]:
        changed = write_changes(db, its_share, clump, changes)
        shutil.copyfile(db, updated)
        costs[f"{changed:,} changes in clumps of {clump}"] = cost_of("update", changes, "--db", updated)
    whole = costs["Ingest"]
    rows = [
        (
            name,
            f"{cost.seconds:.1f} ({cost.seconds / whole.seconds:.1%})",
            f"{cost.cpu_seconds:.1f} ({cost.cpu_seconds / whole.cpu_seconds:.1%})",
            f"{cost.peak_bytes / 1e6:,.0f}",
        )
        for name, cost in costs.items()
    ]
    print_table(["Work", "Seconds", "CPU seconds", "Peak MB"], rows)


if __name__ == "__main__":
    main()
