"""What arranging hands to writing."""

from typing import NamedTuple, Self

import numpy as np
import numpy.typing as npt

from geolinker.arrays import Floats, Indexes
from geolinker.gazetteer.layer import Twins
from geolinker.gazetteer.records import ENTRY, Entries, identity_of
from geolinker.ingest.arranging.places import Places
from geolinker.ingest.elements import Table

_FROM_COLUMNS = ("lat", "lon", "radius", "country", "kind", "population", "languages", "flags", "spelling")


class Arrangement(NamedTuple):
    """The places of a layer, as parallel arrays sorted by id, and which elements make up each."""

    entries: Entries  # under each one's main name
    lat: Floats  # more exact than an entry's
    lon: Floats
    boxes: Floats  # rows of west, south, east and north, around its members and its point
    divisions: npt.NDArray[np.object_]  # a tuple of names each, smallest first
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
        np.minimum.at(boxes[:, :2], places.of_element, elements["box"][:, :2])
        np.maximum.at(boxes[:, 2:], places.of_element, elements["box"][:, 2:])
        # Rounded outwards, since positions in 64 bits have to lie inside these in 32.
        boxes = np.nextafter(boxes, np.array([-np.inf, -np.inf, np.inf, np.inf], np.float32))
        divisions = np.empty(len(columns), object)
        divisions.fill(())
        return cls(
            entries=entries,
            lat=columns["lat"].copy(),
            lon=columns["lon"].copy(),
            boxes=boxes,
            divisions=divisions,
            twins=Twins(np.empty(0, np.int64), np.empty(0, np.int64)),
            members=places.members,
            starts=places.starts,
            of_element=places.of_element,
        )
