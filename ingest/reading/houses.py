"""The elements that have a house number, each with one point, sorted into buckets by their street."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import msgspec
import numpy as np

from geolinker.arrays import Indexes, positions_in
from geolinker.distance import distance_km
from geolinker.gazetteer.houses import STEPS_PER_DEGREE, HouseNumber, Label, street_id
from geolinker.gazetteer.ids import NODE, WAY, type_of
from geolinker.ingest.elements import Table
from geolinker.ingest.reading.tags import HOUSE_NUMBER
from geolinker.ingest.storing.pages import Flag, Page, decode_details
from geolinker.names.folding import fold
from geolinker.names.house_numbers import keys_of_tag

# The `street_id` of each element with a house number, or else one of the keys of UNUSABLE.
ADDRESSED = np.dtype([("element", "i8"), ("street", "i8")])
_INCOMPLETE, _UNLOCATED = -1, -2
UNUSABLE = {
    _INCOMPLETE: "an address with no street or no number",
    _UNLOCATED: "an address with no coordinates in the extract",
}
STREET_IDS_A_BUCKET = 2**55  # which makes 256 buckets
_NO_ELEMENT = np.iinfo(np.int64).max
_WIDEST_M = 5000  # anything wider has a corner on the other side of the antimeridian, or is no house

decode_streets = msgspec.msgpack.Decoder(dict[int, list[HouseNumber]]).decode


class FoundHouses(NamedTuple):
    addressed: Table
    buckets: dict[int, bytes]  # each is for `decode_streets`


def corners_of(ways: Page) -> Indexes:
    """For each way, a row of its first node and the one halfway round."""
    rows = np.where(ways.sizes[:, None], ways.starts[:, None] + ways.sizes[:, None] * [0, 1] // 2, -1)
    return np.asarray(np.r_[ways.members, _NO_ELEMENT][rows])


def find_houses(element_type: int, houses: Page, ways: Page, nodes: Page) -> FoundHouses:
    """`ways` and `nodes` are what the extracts hold of their members."""
    details = list(map(decode_details, houses.details))
    if element_type == NODE:
        corners = np.c_[houses.ids, houses.ids]
    elif element_type == WAY:
        corners = corners_of(houses)
    else:
        corners = np.full((len(houses), 2), _NO_ELEMENT)
        outlines = [_outer_way(houses, row, one.roles) for row, one in enumerate(details)]
        is_known, rows = positions_in(ways.ids, np.array(outlines, np.int64))
        corners[is_known] = corners_of(ways.take(rows))
    streets = []
    buckets: dict[int, dict[int, list[HouseNumber]]] = defaultdict(lambda: defaultdict(list))
    columns = houses.ids.tolist(), houses.has(Flag.NAMED).tolist(), details, _middles(corners, nodes)
    for element, is_named, one, middle in zip(*columns, strict=True):
        get = one.tags.get
        label = Label(
            get("addr:street") or get("addr:place") or "", get("addr:postcode", ""), get("addr:city", "")
        )
        street, keys = _street_id(label.street), _keys_of_tag(one.tags[HOUSE_NUMBER])
        streets.append(_INCOMPLETE if street is None or not keys else street if middle else _UNLOCATED)
        if street is not None and middle:
            is_tenant = is_named and "name" in one.tags and "building" not in one.tags
            for at, key in enumerate(keys):
                number = HouseNumber(at > 0, is_tenant, element, key, label, *middle)
                buckets[street // STREET_IDS_A_BUCKET][street].append(number)
    addressed = np.empty(len(houses), ADDRESSED)
    addressed["element"], addressed["street"] = houses.ids, streets
    return FoundHouses(addressed, {bucket: msgspec.msgpack.encode(held) for bucket, held in buckets.items()})


_keys_of_tag = lru_cache(maxsize=2**14)(keys_of_tag)


@lru_cache(maxsize=2**16)
def _street_id(name: str) -> int | None:
    return street_id(key) if (key := fold(name)) else None


def _outer_way(relations: Page, row: int, roles: list[str]) -> int:
    members = zip(relations.members[relations.starts[row] :][: len(roles)].tolist(), roles, strict=True)
    return next(
        (member for member, role in members if type_of(member) == WAY and role != "inner"), _NO_ELEMENT
    )


def _middles(corners: Indexes, nodes: Page) -> list[list[int] | None]:
    """The latitude, longitude and radius in metres between each two nodes. One of them is enough."""
    is_known, found = positions_in(nodes.ids, corners.ravel())
    rows = np.full(corners.shape, -1)
    rows[is_known.reshape(corners.shape)] = found
    is_located = rows.max(axis=1) >= 0
    rows = np.where(rows >= 0, rows, rows[:, ::-1])[is_located]
    lat, lon = (axis[rows].T.astype(np.int64) for axis in (nodes.lat, nodes.lon))
    metres = 1000 * distance_km(*(steps / STEPS_PER_DEGREE for steps in (lat[0], lon[0], lat[1], lon[1])))
    middles = np.c_[lat.sum(axis=0) // 2, lon.sum(axis=0) // 2, np.ceil(metres / 2).astype(np.int64)]
    is_too_wide = metres > _WIDEST_M
    middles[is_too_wide] = np.c_[lat[0], lon[0], np.full(len(metres), _WIDEST_M)][is_too_wide]
    each = iter(middles.tolist())
    return [next(each) if has_middle else None for has_middle in is_located.tolist()]
