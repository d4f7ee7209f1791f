"""Gather houses by street into the rows of ADDRESS."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from geolinker.gazetteer.houses import HouseNumber, Houses
from geolinker.gazetteer.schema import ADDRESS, Columns
from geolinker.ingest.reading.extracts import Addresses
from geolinker.ingest.reading.houses import decode_streets
from geolinker.ingest.workspace import Workspace
from geolinker.ingest.writing.writer import Writer


def write_addresses(writer: Writer, addresses: Addresses, workspace: Workspace) -> None:
    def columns_of(bucket: int) -> Columns:
        return address_columns(by_street(addresses.streets.get(bucket)))

    for columns in workspace.mapped(columns_of, addresses.streets.buckets(), "Addresses"):
        writer.write(ADDRESS.of("base"), columns)


def by_street(bucket: Iterable[bytes]) -> dict[int, list[HouseNumber]]:
    streets: dict[int, list[HouseNumber]] = defaultdict(list)
    for part in bucket:
        for street, numbers in decode_streets(part).items():
            streets[street] += numbers
    return streets


def address_columns(streets: Mapping[int, list[HouseNumber]]) -> Columns:
    ids = sorted(street for street, numbers in streets.items() if numbers)
    return {"id": ids, "houses": [Houses.of(streets[street]).encode() for street in ids]}
