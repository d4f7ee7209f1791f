"""Gather the houses of extracts by street, on disk, into the rows of ADDRESS."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import msgspec
import numpy as np

from geolinker.gazetteer.houses import HOUSE, Houses, Label, street_id
from geolinker.gazetteer.schema import ADDRESS
from geolinker.ingest.reading.houses import House, read_houses
from geolinker.ingest.reading.osm_files import Extract, naming_damage
from geolinker.ingest.spool import Extent, Spool
from geolinker.ingest.writing.writer import Writer
from geolinker.names.folding import fold
from geolinker.names.house_numbers import keys_of_tag, value_of

_HOUSES_AT_ONCE = 100_000
_IDS_A_BUCKET = 2**55  # which makes 256 buckets, each a run of street ids
_decode_houses = msgspec.msgpack.Decoder(dict[int, list[House]]).decode
_decode_rows = msgspec.msgpack.Decoder(dict[int, bytes]).decode


class AddressRows(NamedTuple):
    parts: list[Extent]  # in the spool, in the order of their ids
    houses: int
    skipped: dict[str, int]  # by reason


def gather_addresses(extracts: Sequence[Extract], spool: Spool) -> AddressRows:
    """Of equal versions of an element, that of the later extract is kept."""
    buckets: dict[int, list[Extent]] = defaultdict(list)
    skipped: dict[int, str] = {}
    houses = _houses_of(extracts)
    while some := list(islice(houses, _HOUSES_AT_ONCE)):
        by_bucket: dict[int, dict[int, list[House]]] = defaultdict(lambda: defaultdict(list))
        for house in some:
            street = _street_id(house.tags.street)
            if street is None or not keys_of_tag(house.tags.number):
                skipped[house.element] = "an address with no street or no number"
            elif house.position is None:
                skipped[house.element] = "an address with no coordinates in the extract"
            else:
                by_bucket[street // _IDS_A_BUCKET][street].append(house)
        for bucket, streets in by_bucket.items():
            buckets[bucket].append(spool.put(msgspec.msgpack.encode(streets)))
    parts, count = [], 0
    for bucket in sorted(buckets):
        rows = {}
        for street, newest in sorted(_newest_by_street(buckets[bucket], spool).items()):
            rows[street] = _packed(list(newest.values())).encode()
            count += len(newest)
            for element in skipped.keys() & newest.keys():  # another extract has it whole
                del skipped[element]
        parts.append(spool.put(msgspec.msgpack.encode(rows)))
    return AddressRows(parts, count, dict(Counter(skipped.values())))


def write_addresses(writer: Writer, addresses: AddressRows, spool: Spool) -> None:
    for part in addresses.parts:
        rows = _decode_rows(spool.get(*part))
        writer.write(ADDRESS.of("base"), {"id": list(rows), "houses": list(rows.values())})


def _houses_of(extracts: Sequence[Extract]) -> Iterator[House]:
    for extract in extracts:
        with naming_damage(extract.name):
            yield from read_houses(extract)


@lru_cache(maxsize=2**16)
def _street_id(name: str) -> int | None:
    return street_id(key) if (key := fold(name)) else None


def _newest_by_street(extents: list[Extent], spool: Spool) -> dict[int, dict[int, House]]:
    streets: dict[int, dict[int, House]] = defaultdict(dict)
    for extent in extents:
        for street, houses in _decode_houses(spool.get(*extent)).items():
            newest = streets[street]
            for house in houses:
                if house.version >= newest.get(house.element, house).version:
                    newest[house.element] = house
    return streets


def _packed(houses: list[House]) -> Houses:
    numbers: dict[str, int] = {}
    labels: dict[tuple[str, str, str], int] = {}
    own: list[tuple[int, ...]] = []
    shared: list[tuple[int, ...]] = []  # a house's very number comes before another's range that has it
    houses.sort(key=lambda house: (house.tags.is_tenant, house.element))
    for element, _, tags, position in houses:
        assert position
        label = labels.setdefault((tags.street, tags.postcode, tags.town), len(labels))
        for at, key in enumerate(keys_of_tag(tags.number)):
            number = numbers.setdefault(key, len(numbers))
            record = element, position.lat, position.lon, value_of(key), number, label, position.radius_m
            (shared if at else own).append(record)
    return Houses(np.array(own + shared, HOUSE), list(numbers), list(map(Label._make, labels)))
