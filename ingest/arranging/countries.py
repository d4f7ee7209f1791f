"""Country codes, which an extract often holds only in part."""

import numpy as np
import numpy.typing as npt

from geolinker.documents.kinds import Kind
from geolinker.ingest.arranging.places import is_located
from geolinker.ingest.elements import COUNTRY_LEVEL, NONE, Mark, Parents, Table

_CELL_DEGREES = 0.25


def code_numbers(codes: npt.NDArray[np.bytes_]) -> npt.NDArray[np.uint16]:
    """Each code as a number, and 0 for none."""
    return np.ascontiguousarray(codes).view(np.uint16)


def code_by_states(columns: Table, parents: Parents) -> None:
    """A country without an ISO 3166 code takes the one with which most of its divisions' codes begin."""
    is_certain = columns["marks"] & Mark.CERTAIN_COUNTRY > 0
    coded = np.flatnonzero(is_certain)
    for country in np.flatnonzero((columns["kind"] == Kind.COUNTRY) & ~is_certain):
        codes, counts = np.unique(columns["country"][coded[parents[coded, 0] == country]], return_counts=True)
        if len(codes):
            columns["country"][country] = codes[counts.argmax()]
            columns["marks"][country] |= Mark.CERTAIN_COUNTRY


def code_by_polygons(columns: Table, parents: Parents, stated: npt.NDArray[np.bytes_]) -> None:
    """The code of any division that contains a place beats its tags, unless it is a large division itself."""
    is_certain = columns["marks"] & Mark.CERTAIN_COUNTRY > 0
    is_settled = is_certain | ((stated != b"") & (columns["kind"] <= Kind.COUNTY))
    columns["country"] = stated
    for level in parents.T[::-1]:
        known = (level != NONE) & is_certain[level] & ~is_settled
        columns["country"][known] = stated[level[known]]


def code_by_neighbours(columns: Table, parents: Parents) -> None:
    """A place with no country takes that of a division above it, or that of nearly all the places around."""
    codes = code_numbers(columns["country"]).copy()
    for level in parents.T:
        lacking = (codes == 0) & (level != NONE)
        codes[lacking] = codes[level[lacking]]
    # Where a country's outline is there, what lies outside it is abroad.
    has_outline = np.zeros(2**16, bool)
    has_outline[codes[(columns["kind"] == Kind.COUNTRY) & (columns["marks"] & Mark.POLYGON > 0)]] = True
    is_local = is_located(columns) & (columns["kind"] > Kind.COUNTY) & (columns["kind"] != Kind.SEA)
    row, column = (np.floor(columns[axis] / _CELL_DEGREES).astype(np.int64) for axis in ("lat", "lon"))
    cells = row * 4096 + column
    is_witness = is_local & (codes != 0) & ~has_outline[codes]
    votes, counts = np.unique(cells[is_witness] << 16 | codes[is_witness], return_counts=True)
    if len(votes):
        _, cell_of_vote = np.unique(votes >> 16, return_inverse=True)
        winners = np.r_[votes[counts >= 0.9 * np.bincount(cell_of_vote, counts)[cell_of_vote]], 2**62]
        lacking = np.flatnonzero(is_local & (codes == 0))
        found = winners[np.searchsorted(winners >> 16, cells[lacking])]
        codes[lacking] = np.where(found >> 16 == cells[lacking], found & 0xFFFF, 0)
    columns["country"] = codes.view("S2")


def place_by_codes(columns: Table, parents: Parents) -> None:
    """Put each place in the country of its code, unless it lies in a country whose code is unknown."""
    codes = code_numbers(columns["country"])
    countries = np.flatnonzero((columns["kind"] == Kind.COUNTRY) & (codes != 0))
    countries = countries[np.argsort(columns["marks"][countries] & Mark.POLYGON, kind="stable")]
    by_code = np.full(2**16, NONE, np.int32)
    by_code[codes[countries]] = countries
    is_in_unknown = (parents[:, 0] != NONE) & (codes[parents[:, 0]] == 0)
    moved = (codes != 0) & (columns["level"] > COUNTRY_LEVEL) & ~is_in_unknown
    parents[moved, 0] = by_code[codes[moved]]
