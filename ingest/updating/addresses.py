"""Patch the rows of the streets that gain or lose a house."""

import numpy as np

from geolinker.arrays import distinct
from geolinker.gazetteer.houses import Houses
from geolinker.gazetteer.schema import ADDRESS, Columns
from geolinker.ingest.archive import Current
from geolinker.ingest.elements import Table
from geolinker.ingest.reading.extracts import Addresses
from geolinker.ingest.reading.houses import STREET_IDS_A_BUCKET, UNUSABLE
from geolinker.ingest.workspace import Workspace
from geolinker.ingest.writing.addresses import address_columns, by_street
from geolinker.ingest.writing.writer import Writer


def patch_addresses(
    writer: Writer, current: Current, stale: Table, fresh: Addresses, workspace: Workspace
) -> None:
    """`stale` has the rows of ADDRESSED that the touched elements had."""
    streets = np.setdiff1d(np.r_[stale["street"], fresh.addressed["street"]], list(UNUSABLE))
    buckets, elements = streets // STREET_IDS_A_BUCKET, distinct(stale["element"])

    def columns_of(bucket: int) -> Columns:
        numbers = by_street(fresh.streets.get(bucket))
        for street, content in current.rows(
            ADDRESS.of("base"), ("id", "houses"), streets[buckets == bucket].tolist()
        ):
            numbers[street] += Houses.decode(content).without(elements)
        return address_columns(numbers)

    writer.delete(ADDRESS.of("base"), streets.tolist())
    for columns in workspace.mapped(columns_of, distinct(buckets).tolist(), "Addresses"):
        writer.write(ADDRESS.of("base"), columns)
