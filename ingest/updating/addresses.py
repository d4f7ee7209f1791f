"""Patch the rows of the streets that gain or lose a house."""

import numpy as np

from geolinker.arrays import distinct
from geolinker.gazetteer.houses import Houses
from geolinker.gazetteer.schema import ADDRESS
from geolinker.ingest.archive import Current
from geolinker.ingest.elements import Table
from geolinker.ingest.reading.extracts import Addresses
from geolinker.ingest.reading.houses import STREET_IDS_A_BUCKET, UNUSABLE
from geolinker.ingest.updating.edits import Edit
from geolinker.ingest.writing.addresses import address_columns, by_street


def address_edits(current: Current, stale: Table, fresh: Addresses) -> list[Edit]:
    """`stale` has the rows of ADDRESSED that the touched elements had."""
    streets = np.setdiff1d(np.r_[stale["street"], fresh.addressed["street"]], list(UNUSABLE))
    buckets, elements, table = streets // STREET_IDS_A_BUCKET, distinct(stale["element"]), ADDRESS.of("base")

    def edit_of(bucket: int) -> Edit:
        numbers, ids = by_street(fresh.streets.get(bucket)), streets[buckets == bucket].tolist()
        for street, content in current.rows(table, ("id", "houses"), ids):
            numbers[street] += Houses.decode(content).without(elements)
        return Edit(table, ids, address_columns(numbers))

    return list(map(edit_of, distinct(buckets).tolist()))
