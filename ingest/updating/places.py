"""Which places differ between two layouts, and writing just those."""

from typing import NamedTuple

import numpy as np

from geolinker.arrays import Mask, distinct, is_equal, positions_in, ranges, take, without
from geolinker.gazetteer.schema import MEMBER, PLACE, REFERENCE, TWIN
from geolinker.ingest.id_set import IdSet
from geolinker.ingest.workspace import Workspace
from geolinker.ingest.writing.layer import (
    Layout,
    References,
    references_of,
    write_places,
    write_references,
    write_twins,
)
from geolinker.ingest.writing.writer import Writer


class Difference(NamedTuple):
    is_stale: Mask  # of the old places: those that are gone or differ
    is_fresh: Mask  # of the new places: those that are new or differ
    touched: IdSet
    restated: IdSet  # the elements whose names now have another entry


def difference(old: Layout, new: Layout, touched: IdSet) -> Difference:
    before, after = old.arrangement, new.arrangement
    is_common, old_rows = positions_in(before.entries["place"].copy(), after.entries["place"])
    rows = np.flatnonzero(is_common)
    has_same_entry = np.zeros(len(is_common), bool)
    has_same_entry[rows] = is_equal(take(before.entries, old_rows), take(after.entries, rows))

    numbers = {chain: number for number, chain in enumerate(after.chains)}
    old_sites = take(before.sites, old_rows)
    old_sites["chain"] = np.array([numbers.get(chain, -1) for chain in before.chains], np.int32)[
        old_sites["chain"]
    ]
    sizes = np.diff(after.starts)[rows]
    is_alike = has_same_entry[rows] & is_equal(old_sites, take(after.sites, rows))
    is_alike &= sizes == np.diff(before.starts)[old_rows]
    rows, old_rows, sizes = rows[is_alike], old_rows[is_alike], sizes[is_alike]

    members = new.catalogue.ids[after.members[ranges(after.starts[rows], sizes)]]
    old_members = old.catalogue.ids[before.members[ranges(before.starts[old_rows], sizes)]]
    is_altered = (members != old_members) | touched.has(members)
    is_stale, is_fresh = np.ones(len(before.entries), bool), np.ones(len(after.entries), bool)
    is_stale[old_rows], is_fresh[rows] = False, False
    is_stale[old_rows.repeat(sizes)[is_altered]], is_fresh[rows.repeat(sizes)[is_altered]] = True, True

    positions = np.flatnonzero(is_fresh[after.of_element])
    is_old, old_positions = positions_in(old.catalogue.ids, new.catalogue.ids[positions])
    places = after.of_element[positions[is_old]]
    has_moved = after.entries["place"][places] != before.entries["place"][before.of_element[old_positions]]
    restated = old.catalogue.ids[old_positions[has_moved | ~has_same_entry[places]]]
    return Difference(is_stale, is_fresh, touched, IdSet(restated))


def patch_places(
    writer: Writer, old: Layout, new: Layout, differing: Difference, workspace: Workspace
) -> None:
    stale = old.arrangement.entries["place"][differing.is_stale]
    writer.unindex(
        PLACE.of("base"), without(stale, new.arrangement.entries["place"][differing.is_fresh]).tolist()
    )
    for table in (PLACE.of("base"), MEMBER):
        writer.delete(table, stale.tolist())
    write_places(writer, "base", new, np.flatnonzero(differing.is_fresh), workspace)

    before, after = references_of(old), references_of(new)
    keys = distinct(
        np.r_[before.keys[differing.is_stale[before.rows]], after.keys[differing.is_fresh[after.rows]]]
    )
    writer.delete(REFERENCE.of("base"), keys.tolist())
    is_needed = IdSet(keys).has(after.keys)
    write_references(writer, "base", new, References(after.keys[is_needed], after.rows[is_needed]))

    if not all(map(np.array_equal, old.arrangement.twins, new.arrangement.twins)):
        writer.delete(TWIN.of("base"), None)
        write_twins(writer, "base", new)
