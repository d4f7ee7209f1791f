"""What arranging hands to writing."""

from typing import NamedTuple, Self

import numpy as np

from geolinker.arrays import Indexes, Mask, take
from geolinker.gazetteer.layer import Twins
from geolinker.gazetteer.records import ENTRY, Entries, identity_of
from geolinker.ingest.arranging.places import Places
from geolinker.ingest.elements import Table

_FROM_COLUMNS = ("lat", "lon", "radius", "country", "kind", "population", "languages", "flags", "spelling")


# Where a place is. `box` is around its members and its point, and `chain` is a position among the chains.
SITE = np.dtype([("lat", "f8"), ("lon", "f8"), ("box", "f4", (4,)), ("chain", "i4")])


class Arrangement(NamedTuple):
    """The places of a layer, as parallel arrays sorted by id, and which elements make up each."""

    entries: Entries  # under each one's main name
    sites: Table  # their points are more exact than those of the entries
    chains: list[tuple[str, ...]]  # the names of divisions that lie in one another, smallest first
    twins: Twins
    members: Indexes  # these three are those of Places
    starts: Indexes
    of_element: Indexes

    @classmethod
    def of(cls, places: Places, elements: Table) -> Self:
        """Places that have no twins, and lie in nothing yet."""
        columns = places.columns
        entries = np.zeros(len(columns), ENTRY)
        entries["place"], entries["identity"] = columns["id"], identity_of(columns["id"])
        for field in _FROM_COLUMNS:
            entries[field] = columns[field]
        boxes = np.tile(np.c_[entries["lon"], entries["lat"]], 2)
        if len(columns):
            of_members, starts = elements["box"][places.members], places.starts[:-1]
            boxes[:, :2] = np.minimum(boxes[:, :2], np.minimum.reduceat(of_members[:, :2], starts))
            boxes[:, 2:] = np.maximum(boxes[:, 2:], np.maximum.reduceat(of_members[:, 2:], starts))
        # Rounded outwards, since positions in 64 bits have to lie inside these in 32.
        sites = np.zeros(len(columns), SITE)
        sites["box"] = np.nextafter(boxes, np.array([-np.inf, -np.inf, np.inf, np.inf], np.float32))
        sites["lat"], sites["lon"] = columns["lat"], columns["lon"]
        return cls(
            entries=entries,
            sites=sites,
            chains=[()],
            twins=Twins(np.empty(0, np.int64), np.empty(0, np.int64)),
            members=places.members,
            starts=places.starts,
            of_element=places.of_element,
        )

    def only(self, is_chosen: Mask) -> Self:
        """With only these places, and without `of_element`."""
        sizes = np.diff(self.starts)
        return self._replace(
            entries=take(self.entries, is_chosen),
            sites=take(self.sites, is_chosen),
            members=self.members[is_chosen.repeat(sizes)],
            starts=np.r_[0, sizes[is_chosen].cumsum()],
            of_element=np.empty(0, np.int64),
        )
