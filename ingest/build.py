"""Build a generation from its sources. Each layer is read, arranged and written."""

import uuid
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np
from msgspec.structs import replace

from geolinker.collector import seldom_collecting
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
from geolinker.gazetteer.world import is_world_wanted
from geolinker.ingest.archive import write_extracts, write_lists
from geolinker.ingest.arranging.arrange import arrange_extracts, arrange_own_places
from geolinker.ingest.elements import Table
from geolinker.ingest.reading.catalogue import catalogue_of, count_faults
from geolinker.ingest.reading.describe import describe
from geolinker.ingest.reading.extracts import everything, read_elements
from geolinker.ingest.reading.houses import UNUSABLE
from geolinker.ingest.reading.own_places import own_batches
from geolinker.ingest.sources import Extract, PlaceList, now
from geolinker.ingest.storing.data import OsmData
from geolinker.ingest.updating.state import State, write_state
from geolinker.ingest.workspace import Workspace
from geolinker.ingest.writing.addresses import write_addresses
from geolinker.ingest.writing.layer import Layout, write_layer
from geolinker.ingest.writing.writer import Writer
from geolinker.kinds import Kind
from geolinker.names import indexing
from geolinker.processes import in_background


def build_base(extracts: Sequence[Extract], writer: Writer, workspace: Workspace) -> LayerInfo | None:
    """Begin a generation with these extracts. It depends on their data, and not on its history."""
    if not extracts:
        writer.start_empty()
        return None
    workspace = workspace.for_input(sum(extract.copy.size for extract in extracts))
    data = OsmData([extract.copy for extract in extracts])
    inputs = (
        [(extract.info.checksum, extract.info.updated, extract.copy.size) for extract in extracts],
        indexing.RULES_VERSION,
    )
    with seldom_collecting():
        catalogue, addresses = workspace.stage(
            "Reading", inputs, partial(read_elements, data, everything(data))
        )
        # For a large input, the moment that this fork saves is not worth its memory.
        is_forked = workspace.parallel and not workspace.resumable
        with in_background(writer.prepare_empty, parallel=is_forked) as prepared:
            arrangement, world = workspace.stage(
                "Arranging", (inputs, is_world_wanted()), partial(arrange_extracts, catalogue)
            )
            prepared()
        writer.start_empty()
        write_state(writer, State(Layout(catalogue, arrangement), addresses.addressed, world), workspace)
        layer = layer_info(Layout(catalogue, arrangement), addresses.addressed)
        catalogue = catalogue.without_columns()
        names = write_layer(writer, "base", Layout(catalogue, arrangement), workspace)
        write_addresses(writer, addresses, workspace)
    workspace.report("Finishing")
    write_extracts(writer, extracts)
    return replace(layer, names=names)


def build_own(
    lists: Sequence[PlaceList], base: LayerInfo | None, writer: Writer, workspace: Workspace
) -> dict[LayerName, LayerInfo]:
    """Write the own places over the base layer that the writer has.

    Returns the layers that there then are.
    """
    layers: dict[LayerName, LayerInfo] = {"base": base} if base else {}
    if not lists:
        return layers
    workspace = workspace.for_input(sum(source.path.stat().st_size for source in lists))
    with seldom_collecting():
        catalogue = catalogue_of(
            workspace.mapped(describe, own_batches(source.path for source in lists)), workspace
        )
        below = Layer(writer.written(), LayerMemory("base", base)) if base else None
        layout = Layout(catalogue, arrange_own_places(catalogue, below, workspace))
        layers["own"] = replace(layer_info(layout), names=write_layer(writer, "own", layout, workspace))
    write_lists(writer, lists)
    return layers


def layer_info(layout: Layout, addressed: Table | None = None) -> LayerInfo:
    """All but its count of names."""
    entries, sites = layout.arrangement.entries, layout.arrangement.sites
    is_place = ~has_trait(entries, Trait.ALIAS)
    kinds = Counter(dict(enumerate(np.bincount(entries["kind"][is_place]).tolist())))
    is_local = is_place & ~has_trait(entries, Trait.OUTSIDE)
    streets = np.empty(0) if addressed is None else addressed["street"]
    unusable = {label: count for code, label in UNUSABLE.items() if (count := int((streets == code).sum()))}
    return LayerInfo(
        generation=uuid.uuid4().hex,
        places=kinds.total(),
        names=0,
        kinds={Kind(kind).label: count for kind, count in kinds.most_common() if count},
        skipped=count_faults(layout.catalogue.skipped["fault"]) | unusable,
        repaired=count_faults(layout.catalogue.elements["fault"]),
        extent=extent_of(sites["lat"][is_local], sites["lon"][is_local]),
        addresses=len(streets) - sum(unusable.values()),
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
