"""Country codes, as far as an extract itself gives them."""

import numpy as np
import numpy.typing as npt

from geolinker.arrays import Mask, among
from geolinker.ingest.arranging.nearby import grid_cells
from geolinker.ingest.arranging.places import has_mark
from geolinker.ingest.elements import COUNTRY_LEVEL, NONE, Mark, Parents, Table
from geolinker.kinds import LARGE_DIVISIONS, Kind

Codes = npt.NDArray[np.bytes_]

_CELL_DEGREES = 0.25
_AGREEING_SHARE = 0.9
_CODE_NUMBERS = 2**16


def code_numbers(codes: Codes) -> npt.NDArray[np.uint16]:
    """Each code as a number, and 0 for none."""
    return np.ascontiguousarray(codes).view(np.uint16)


def is_coded(columns: Table, parents: Parents) -> Mask:
    """Which places are sure of their country: by their own ISO 3166 code, or a polygon's around them."""
    is_certain = has_mark(columns, Mark.CERTAIN_COUNTRY)
    vouches = np.r_[is_certain & has_mark(columns, Mark.POLYGON), False]
    return np.asarray(is_certain | vouches[parents].any(axis=1))


def code_by_states(columns: Table, parents: Parents) -> None:
    """A country without an ISO 3166 code takes the one with which most of its divisions' codes begin."""
    is_certain = has_mark(columns, Mark.CERTAIN_COUNTRY)
    coded = np.flatnonzero(is_certain)
    for country in np.flatnonzero((columns["kind"] == Kind.COUNTRY) & ~is_certain):
        codes, counts = np.unique(columns["country"][coded[parents[coded, 0] == country]], return_counts=True)
        if len(codes):
            columns["country"][country] = codes[counts.argmax()]
            columns["marks"][country] |= Mark.CERTAIN_COUNTRY


def code_by_polygons(columns: Table, parents: Parents, stated: Codes) -> None:
    """The code of any division that contains a place beats its tags, unless it is a large division itself."""
    is_certain = has_mark(columns, Mark.CERTAIN_COUNTRY)
    is_settled = is_certain | ((stated != b"") & among(columns["kind"], LARGE_DIVISIONS))
    columns["country"] = stated
    for level in parents.T[::-1]:
        known = (level != NONE) & is_certain[level] & ~is_settled
        columns["country"][known] = stated[level[known]]


def code_by_divisions(columns: Table, parents: Parents) -> None:
    """A place with no country takes that of a division above it."""
    codes = columns["country"]
    lacking = np.flatnonzero(codes == b"")
    for level in parents[lacking].T:
        is_told = (codes[lacking] == b"") & (level != NONE)
        codes[lacking[is_told]] = codes[level[is_told]]


def code_by_neighbours(columns: Table, is_located: Mask) -> None:
    """Without the world's borders, a place with no country takes that of nearly all the places around it."""
    codes = code_numbers(columns["country"]).copy()
    # Where a country's outline is there, what lies outside it is abroad.
    outlined = codes[(columns["kind"] == Kind.COUNTRY) & has_mark(columns, Mark.POLYGON)]
    local = np.flatnonzero(is_located & ~among(columns["kind"], LARGE_DIVISIONS | {Kind.SEA}))
    is_witness = (codes[local] != 0) & ~np.isin(codes[local], outlined)
    if not is_witness.any():
        return
    _, cells = grid_cells(columns["lon"][local], columns["lat"][local], _CELL_DEGREES)
    shape = len(local), _CODE_NUMBERS
    ballots = np.ravel_multi_index((cells[is_witness], codes[local[is_witness]]), shape)
    votes, counts = np.unique(ballots, return_counts=True)
    cell, code = np.unravel_index(votes, shape)
    wins = counts >= _AGREEING_SHARE * np.bincount(cell, counts)[cell]
    winners = np.zeros(len(local), np.uint16)
    winners[cell[wins]] = code[wins]
    codes[local] = np.where(codes[local], codes[local], winners[cells])
    columns["country"] = codes.view("S2")


def place_by_codes(columns: Table, parents: Parents) -> None:
    """Put each place in the country of its code, unless it lies in a country whose code is unknown."""
    codes = code_numbers(columns["country"])
    countries = np.flatnonzero((columns["kind"] == Kind.COUNTRY) & (codes != 0))
    countries = countries[np.argsort(columns["marks"][countries] & Mark.POLYGON, kind="stable")]
    by_code = np.full(_CODE_NUMBERS, NONE, np.int32)
    by_code[codes[countries]] = countries
    is_in_unknown = (parents[:, 0] != NONE) & (codes[parents[:, 0]] == 0)
    moved = (codes != 0) & (columns["level"] > COUNTRY_LEVEL) & ~is_in_unknown
    parents[moved, 0] = by_code[codes[moved]]
