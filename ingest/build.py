"""Build a generation from its sources: read, describe, group, contain, write."""

import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import NamedTuple

import msgspec
import numpy as np

from geolinker.documents.kinds import Kind
from geolinker.gazetteer.manifest import FORMAT, GazetteerInfo
from geolinker.gazetteer.records import Box
from geolinker.ingest.catalogue import Catalogue
from geolinker.ingest.contain import contain
from geolinker.ingest.describe import describe
from geolinker.ingest.draft import Draft
from geolinker.ingest.elements import Batch, Table
from geolinker.ingest.group import group
from geolinker.ingest.own_places import own_batches
from geolinker.ingest.places import form_places
from geolinker.ingest.read import read_extracts
from geolinker.ingest.relations import Relations
from geolinker.ingest.sources import Source, archive_rows, now
from geolinker.ingest.spool import Spool
from geolinker.ingest.tables import Tables
from geolinker.ingest.workers import in_background, mapped, seldom_collecting
from geolinker.names import indexing

# Called with what is being done, how much of it is done, and how much there is if that is known.
Progress = Callable[[str, int, int | None], None]

_PARALLEL_FROM_BYTES = 2**20
_MOST_NOTES = 10


class Summary(NamedTuple):
    """The gazetteer after an ingest or update, whether it changed, and what else its user should know."""

    info: GazetteerInfo
    changed: bool
    notes: list[str]


def build(sources: Sequence[Source], draft: Draft, progress: Progress | None) -> Summary:
    """Write and publish the generation, which depends on the sources' data and not on its history."""
    progress = progress or (lambda *_: None)
    parallel = sum(source.path.stat().st_size for source in sources) >= _PARALLEL_FROM_BYTES
    with seldom_collecting(), closing(Spool(draft.scratch)) as spool:
        catalogue = _read(sources, spool, draft, progress, parallel=parallel)
        tables = _arrange(catalogue, progress)
        name_count = tables.write(draft.write, partial(progress, "Writing"), parallel=parallel)
    progress("Finishing", 0, None)
    for row in archive_rows(sources):
        draft.write("archive", [row])
    kinds, counts = np.unique(tables.places["kind"], return_counts=True)
    info = GazetteerInfo(
        format=FORMAT,
        name_rules=indexing.RULES_VERSION,
        generation=uuid.uuid4().hex,
        built=now(),
        sources=[source.info for source in sources],
        places=len(tables.places),
        names=name_count,
        kinds={Kind(kinds[index]).label: int(counts[index]) for index in np.argsort(-counts, kind="stable")},
        skipped=catalogue.skipped,
        repaired=catalogue.repaired,
        extent=_extent(tables.places),
    )
    draft.write("manifest", [(0, msgspec.json.encode(info).decode())])
    draft.publish()
    notes = [f"No entry is known by {url}, so its alias is not used." for url in catalogue.unmatched_aliases]
    return Summary(info, True, notes[:_MOST_NOTES])


def _read(
    sources: Sequence[Source], spool: Spool, draft: Draft, progress: Progress, *, parallel: bool
) -> Catalogue:
    # Versions settle most overlaps. Where they are equal, the later data wins, and then the later source.
    by_date = sorted(sources, key=lambda source: source.info.replication.timestamp or "~")
    extracts = [
        source.extract._replace(number=number)
        for number, source in enumerate(by_date)
        if source.info.type == "osm"
    ]
    catalogue = Catalogue(spool)
    progress("Reading", 0, None)
    lists = [source.path for source in sources if source.info.type == "places"]
    with (
        closing(Spool(draft.scratch)) as members,
        in_background(partial(Relations, extracts, members), parallel=parallel) as relations,
    ):

        def batches() -> Iterator[Batch]:
            yield from read_extracts(extracts, relations, members)
            yield from own_batches(lists)
            draft.create_tables()  # while the workers finish, since importing Alembic takes a while

        for described in mapped(describe, batches(), parallel=parallel):
            catalogue.add(described)
            progress(f"Reading: {catalogue.count:,} named elements", 0, None)
    catalogue.settle(extracts)
    return catalogue


def _arrange(catalogue: Catalogue, progress: Progress) -> Tables:
    progress("Grouping", 0, None)
    places = form_places(catalogue.elements, group(catalogue.elements, catalogue.memberships))
    progress("Finding divisions", 0, None)
    parents = contain(catalogue, places)
    catalogue.forget_columns()
    return Tables(catalogue, places, parents)


def _extent(places: Table) -> Box | None:
    """The narrowest box around the places' points, which may cross the antimeridian."""
    if not len(places):
        return None
    lon = np.sort(places["lon"])
    gaps = np.diff(lon, prepend=lon[-1] - 360)
    west = int(gaps.argmax()) if gaps.max() > 90 else 0
    return Box(float(lon[west]), float(places["lat"].min()), float(lon[west - 1]), float(places["lat"].max()))
