"""Build a generation from its sources. Each layer is read, arranged and written."""

import uuid
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from geolinker.gazetteer.extents import extent_of, joint_extent
from geolinker.gazetteer.layer import Layer, LayerMemory
from geolinker.gazetteer.manifest import (
    FORMAT,
    GazetteerInfo,
    LayerInfo,
    LayerName,
    SourceInfo,
    encode_manifest,
)
from geolinker.gazetteer.records import Trait, has_trait
from geolinker.gazetteer.schema import MANIFEST
from geolinker.ingest.archive import write_archive
from geolinker.ingest.arranging.arrange import arrange_extracts, arrange_own_places
from geolinker.ingest.arranging.arrangement import Arrangement
from geolinker.ingest.elements import Batch
from geolinker.ingest.reading.catalogue import Catalogue
from geolinker.ingest.reading.describe import describe
from geolinker.ingest.reading.extracts import read_extracts
from geolinker.ingest.reading.osm_files import Extract
from geolinker.ingest.reading.own_places import own_batches
from geolinker.ingest.reading.relations import Relations
from geolinker.ingest.sources import Source, now
from geolinker.ingest.spool import Spool
from geolinker.ingest.writing.addresses import gather_addresses, write_addresses
from geolinker.ingest.writing.layer import write_layer
from geolinker.ingest.writing.writer import Writer
from geolinker.kinds import Kind
from geolinker.names import indexing
from geolinker.processes import in_background, mapped, seldom_collecting

# Called with what is being done, how much of it is done, and how much there is if that is known.
Progress = Callable[[str, int, int | None], None]

_PARALLEL_FROM_BYTES = 2**20


class Summary(NamedTuple):
    """The gazetteer after an ingest or update, whether it changed, and what else its user should know."""

    info: GazetteerInfo
    changed: bool
    notes: list[str]


def no_progress(description: str, done: int, total: int | None) -> None:
    pass


def build(sources: Sequence[Source], writer: Writer, progress: Progress | None) -> GazetteerInfo:
    """Write and publish a whole generation, which depends on the sources' data and not on its history."""
    progress = progress or no_progress
    extracts = [source for source in sources if source.info.layer == "base"]
    layers: dict[LayerName, LayerInfo] = {}
    if extracts:
        layers["base"] = _build_base(extracts, writer, progress)
    else:
        writer.start_empty()
    layers |= _build_own(
        [source for source in sources if source.info.layer == "own"], layers, writer, progress
    )
    return publish(writer, layers, [source.info for source in sources])


def build_own(
    lists: Sequence[Source], current: GazetteerInfo, writer: Writer, progress: Progress | None
) -> GazetteerInfo:
    """Publish the current generation with these lists in place of its own places."""
    writer.start_with_base()
    layers: dict[LayerName, LayerInfo] = {
        name: layer for name, layer in current.layers.items() if name != "own"
    }
    layers |= _build_own(lists, layers, writer, progress or no_progress)
    kept = [source for source in current.sources if source.layer != "own"]
    return publish(writer, layers, [*kept, *(source.info for source in lists)])


def finish_layer(
    writer: Writer,
    name: LayerName,
    catalogue: Catalogue,
    arrangement: Arrangement,
    progress: Progress,
    *,
    parallel: bool,
) -> LayerInfo:
    catalogue.forget_columns()
    names = write_layer(writer, name, catalogue, arrangement, partial(progress, "Writing"), parallel=parallel)
    entries = arrangement.entries
    is_place = ~has_trait(entries, Trait.ALIAS)
    kinds = Counter(entries["kind"][is_place].tolist())
    is_local = is_place & ~has_trait(entries, Trait.OUTSIDE)
    return LayerInfo(
        generation=uuid.uuid4().hex,
        places=kinds.total(),
        names=names,
        kinds={Kind(kind).label: count for kind, count in sorted(kinds.items(), key=lambda k: (-k[1], k[0]))},
        skipped=catalogue.skipped,
        repaired=catalogue.repaired,
        extent=extent_of(arrangement.lat[is_local], arrangement.lon[is_local]),
    )


def publish(
    writer: Writer, layers: Mapping[LayerName, LayerInfo], sources: list[SourceInfo], generation: str = ""
) -> GazetteerInfo:
    def total(counts: Iterator[dict[str, int]]) -> dict[str, int]:
        return dict(sum(map(Counter, counts), Counter[str]()).most_common())

    parts = layers.values()
    info = GazetteerInfo(
        format=FORMAT,
        name_rules=indexing.RULES_VERSION,
        generation=generation or uuid.uuid4().hex,
        built=now(),
        sources=sources,
        layers=dict(layers),
        places=sum(layer.places for layer in parts),
        names=sum(layer.names for layer in parts),
        addresses=sum(layer.addresses for layer in parts),
        kinds=total(layer.kinds for layer in parts),
        skipped=total(layer.skipped for layer in parts),
        repaired=total(layer.repaired for layer in parts),
        extent=joint_extent(layer.extent for layer in parts),
    )
    writer.write(MANIFEST, {"id": [0], "content": [encode_manifest(info)]})
    writer.publish()
    return info


def _build_base(sources: Sequence[Source], writer: Writer, progress: Progress) -> LayerInfo:
    parallel = _is_large(sources)
    extracts = _by_date(sources)
    with (
        seldom_collecting(),
        closing(Spool(writer.scratch)) as spool,
        closing(Spool(writer.scratch)) as houses,
        in_background(
            partial(gather_addresses, extracts, houses),
            parallel=parallel and not any(extract.is_large for extract in extracts),  # for lack of memory
        ) as gathered,
    ):
        catalogue = _read_extracts(extracts, spool, writer, progress, parallel=parallel)
        progress("Arranging", 0, None)
        layer = finish_layer(
            writer, "base", catalogue, arrange_extracts(catalogue), progress, parallel=parallel
        )
        progress("Addresses", 0, None)
        addresses = gathered()
        write_addresses(writer, addresses, houses)
    progress("Finishing", 0, None)
    write_archive(writer, "base", sources)
    return replace(layer, addresses=addresses.houses, skipped=layer.skipped | addresses.skipped)


def _build_own(
    lists: Sequence[Source], below: Mapping[LayerName, LayerInfo], writer: Writer, progress: Progress
) -> dict[LayerName, LayerInfo]:
    if not lists:
        return {}
    parallel = _is_large(lists)
    base = Layer(writer.written(), LayerMemory("base", below["base"])) if below else None
    with seldom_collecting(), closing(Spool(writer.scratch)) as spool:
        catalogue = Catalogue(spool)
        for described in mapped(describe, own_batches(source.path for source in lists), parallel=parallel):
            catalogue.add(described)
        catalogue.settle([])
        arrangement = arrange_own_places(catalogue, base)
        layer = finish_layer(writer, "own", catalogue, arrangement, progress, parallel=parallel)
    write_archive(writer, "own", lists)
    return {"own": layer}


def _is_large(sources: Sequence[Source]) -> bool:
    return sum(source.path.stat().st_size for source in sources) >= _PARALLEL_FROM_BYTES


def _by_date(sources: Sequence[Source]) -> list[Extract]:
    """Versions settle most overlaps. Where they are equal, the later data wins, and then the later source."""
    by_date = sorted(sources, key=lambda source: source.info.replication.timestamp or "~")
    return [source.extract._replace(number=number) for number, source in enumerate(by_date)]


def _read_extracts(
    extracts: Sequence[Extract], spool: Spool, writer: Writer, progress: Progress, *, parallel: bool
) -> Catalogue:
    catalogue = Catalogue(spool)
    progress("Reading", 0, None)
    with (
        closing(Spool(writer.scratch)) as members,
        in_background(partial(Relations, extracts, members), parallel=parallel) as relations,
    ):

        def batches() -> Iterator[Batch]:
            yield from read_extracts(extracts, relations, members)
            writer.start_empty()  # while the workers finish, since importing Alembic takes a while

        for described in mapped(describe, batches(), parallel=parallel):
            catalogue.add(described)
            progress(f"Reading: {catalogue.count:,} named elements", 0, None)
    catalogue.settle(extracts)
    return catalogue
