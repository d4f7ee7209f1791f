"""Turn the current base layer into that of the changed extracts, writing only the rows that differ.

Only the touched elements are read and described. The places are then arranged by the rules of an ingest, and
comparing the outcome with the last shows which have changed.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from geolinker.arrays import distinct, take
from geolinker.collector import seldom_collecting
from geolinker.gazetteer.manifest import LayerInfo
from geolinker.ingest.archive import Current
from geolinker.ingest.arranging.rearrange import rearrange
from geolinker.ingest.build import layer_info
from geolinker.ingest.id_set import IdSet
from geolinker.ingest.reading.extracts import read_elements, selections_of
from geolinker.ingest.storing.data import OsmData
from geolinker.ingest.storing.pages import Flag
from geolinker.ingest.updating.addresses import address_edits
from geolinker.ingest.updating.catalogue import revised, with_rows
from geolinker.ingest.updating.edits import apply_edits
from geolinker.ingest.updating.name_index import patch_names
from geolinker.ingest.updating.places import difference, patch_places
from geolinker.ingest.updating.routing import ByType
from geolinker.ingest.updating.state import State, read_state, state_edits
from geolinker.ingest.updating.touched import touched_by
from geolinker.ingest.workspace import Workspace
from geolinker.ingest.writing.layer import Layout
from geolinker.ingest.writing.writer import Writer
from geolinker.processes import in_background

_HOUSES_WORTH_FORKING = 200


class Changed(NamedTuple):
    """The extracts' data before and after some changes."""

    old: OsmData
    new: OsmData
    changes: ByType


def patch_base(
    layer: LayerInfo, data: Changed, current: Current, writer: Writer, workspace: Workspace
) -> LayerInfo:
    """Begin a generation with the changed base layer."""
    with seldom_collecting(), in_background(writer.prepare_copy, parallel=workspace.parallel) as copied:
        touched = IdSet(touched_by(data.changes, data.old, workspace))
        last = read_state(current, workspace)
        old = last.layout
        detailed = (page.ids[page.has(Flag.NAMED | Flag.HOUSE)] for page in data.changes.values())
        known = [old.catalogue.ids, old.catalogue.skipped["element"], last.addressed["element"], *detailed]
        ids = distinct(np.concatenate([some[touched.has(some)] for some in known]))

        fresh, addresses = read_elements(data.new, selections_of(ids), workspace)
        stale = take(last.addressed, touched.has(last.addressed["element"]))
        of_streets = partial(address_edits, current, stale, addresses)
        are_many = workspace.parallel and len(stale) + len(addresses.addressed) >= _HOUSES_WORTH_FORKING
        with in_background(of_streets, parallel=are_many) as street_edits:
            revision = revised(old.catalogue, touched, fresh, workspace)
            arrangement, world = rearrange(revision, old.arrangement, last.world, workspace)
            new = Layout(revision.new, arrangement)
            differing = difference(old, new, touched)
            copied()
            writer.start_with_base()
            apply_edits(writer, street_edits())
        patch_places(writer, old, new, differing, workspace)
        growth = patch_names(writer, current, old, new, fresh, differing, workspace)
        workspace.report("Finishing")
        addressed = with_rows(last.addressed, touched, addresses.addressed)
        apply_edits(writer, state_edits(last, State(new, addressed, world)))
    return replace(layer_info(new, addressed), names=layer.names + growth)
