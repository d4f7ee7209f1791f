"""Turn the current base layer into that of the changed extracts, writing only the rows that differ.

Only the touched elements are read and described. Arranging works on columns and is quick, so all places are
arranged again by the rules of an ingest, and comparing the outcome with the last shows which have changed.
"""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from geolinker.arrays import distinct, take
from geolinker.collector import seldom_collecting
from geolinker.gazetteer.manifest import LayerInfo
from geolinker.gazetteer.schema import STATE
from geolinker.ingest.archive import Current
from geolinker.ingest.arranging.arrange import arrange_extracts
from geolinker.ingest.build import layer_info
from geolinker.ingest.reading.extracts import read_elements, selections_of
from geolinker.ingest.storing.data import OsmData
from geolinker.ingest.storing.pages import Flag, Page
from geolinker.ingest.updating.addresses import patch_addresses
from geolinker.ingest.updating.catalogue import revised, with_rows
from geolinker.ingest.updating.name_index import patch_names
from geolinker.ingest.updating.places import difference, patch_places
from geolinker.ingest.updating.state import State, read_state, write_state
from geolinker.ingest.updating.touched import IdSet, touched_by
from geolinker.ingest.workspace import Workspace
from geolinker.ingest.writing.layer import Layout
from geolinker.ingest.writing.writer import Writer
from geolinker.processes import in_background


def patch_base(
    layer: LayerInfo,
    data: OsmData,
    changes: Sequence[Page],
    current: Current,
    writer: Writer,
    workspace: Workspace,
) -> LayerInfo:
    """Begin a generation with the changed base layer. `data` has the changes already."""
    with seldom_collecting(), in_background(writer.prepare_copy, parallel=workspace.parallel) as copied:
        last = read_state(current, workspace)
        old = last.layout
        no_ids = np.empty(0, np.int64)
        ids = touched_by(np.concatenate([no_ids, *(page.ids for page in changes)]), data, workspace)
        detailed = (page.ids[page.has(Flag.NAMED | Flag.HOUSE)] for page in changes)
        touched = IdSet(ids)
        known = [old.catalogue.ids, old.catalogue.skipped["element"], last.addressed["element"], *detailed]
        ids = distinct(np.concatenate([some[touched.has(some)] for some in known]))

        fresh, addresses = read_elements(data, selections_of(ids), workspace)
        catalogue, renamed = revised(old.catalogue, touched, fresh, workspace)
        arrangement, world = arrange_extracts(catalogue, last.world, workspace)
        new = Layout(catalogue, arrangement)
        differing = difference(old, new, touched)

        copied()
        writer.start_with_base()
        patch_places(writer, old, new, differing, workspace)
        growth = patch_names(writer, current, old, new, renamed, differing.restated, workspace)
        stale = take(last.addressed, touched.has(last.addressed["element"]))
        patch_addresses(writer, current, stale, addresses, workspace)
        workspace.report("Finishing")
        addressed = with_rows(last.addressed, touched, addresses.addressed)
        writer.delete(STATE, None)
        write_state(writer, State(new, addressed, world), workspace)
    return replace(layer_info(new, addressed), names=layer.names + growth)
