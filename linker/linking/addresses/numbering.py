"""Estimate where on a street a house number lies, from the numbers that are known nearby."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from geolinker.arrays import Floats, Indexes

if TYPE_CHECKING:
    from shapely import Geometry

_FARTHEST_FROM_STREET_M = 150
_PLOT_M = 25  # how far a house may be from the best estimate
_USUAL_M_PER_NUMBER = 10  # at most, where two numbers do not show it
_CLOSE_ENOUGH_M = 300  # an estimate within this needs no help from other streets
_PAIRS_TRIED = 8
# In a grid, the hundreds of parallel streets line up.
_LEAST_GRID_NUMBER = 100
_GRID_NUMBERS = 100
_GRID_BLOCK_M = 200
_FEWEST_GRID_STREETS = 3
_CLEAR_LEAD = 1.5


class Numbered(NamedTuple):
    """Houses on a Plane, as parallel arrays."""

    metres: Floats
    values: Indexes
    streets: Indexes  # which of several streets each is on


class Estimate(NamedTuple):
    metres: Floats
    radius_m: float
    reason: str


def estimate(street: "Geometry", value: int, own: Numbered, others: Callable[[], Numbered]) -> Estimate:
    """`own` are the houses with the street's name, and `others` gives those of the streets around."""
    import shapely

    corners = shapely.get_coordinates(street)
    is_beside = shapely.distance(street, shapely.points(own.metres)) <= _FARTHEST_FROM_STREET_M
    metres, values = own.metres[is_beside & (own.values > 0)], own.values[is_beside & (own.values > 0)]
    guesses = list(filter(None, [_from_neighbours(metres, values, value) if value else None]))
    if value >= _LEAST_GRID_NUMBER and not (guesses and guesses[0].radius_m <= _CLOSE_ENOUGH_M):
        guesses += filter(None, [_from_grid(corners, others(), value)])
    # A road may run through several towns, and its houses show which stretch is this town's.
    stretch = metres if len(metres) >= _PAIRS_TRIED else corners
    middle = (stretch.min(axis=0) + stretch.max(axis=0)) / 2
    reach = float(np.linalg.norm(corners - _onto(street, middle), axis=1).max()) + _PLOT_M
    best = min(guesses, key=lambda guess: guess.radius_m, default=None)
    if best is None or best.radius_m > reach:
        best = Estimate(middle, reach, "no numbers nearby say where")
    return best._replace(metres=_onto(street, best.metres))


def _onto(street: "Geometry", metres: Floats) -> Floats:
    import shapely

    return np.asarray(shapely.get_coordinates(shapely.shortest_line(street, shapely.Point(metres)))[0])


def _from_neighbours(metres: Floats, values: Indexes, value: int) -> Estimate | None:
    """The two sides of a street may count at different paces, so its own side leads unless it is far."""
    if not len(values):
        return None
    is_own_side = values % 2 == value % 2
    sides = [is_own_side, np.ones(len(values), bool)][not is_own_side.any() :]
    own, *any_side = (_from_numbers(metres[side], values[side], value) for side in sides)
    return any_side[0] if any_side and 2 * any_side[0].radius_m < own.radius_m else own


def _from_numbers(metres: Floats, values: Indexes, value: int) -> Estimate:
    order = np.argsort(abs(values - value), kind="stable")
    nearest = order[0]
    if values[nearest] == value:
        return Estimate(metres[nearest], 2 * _PLOT_M, f"beside number {value}")
    lower, higher = (order[side[order]][:_PAIRS_TRIED] for side in (values < value, values > value))
    if len(lower) and len(higher):
        return _between(metres, values, lower, higher, value)
    farthest = order[min(_PAIRS_TRIED, len(order)) - 1]
    steps, known_steps = abs(value - values[nearest]), abs(values[nearest] - values[farthest])
    reason = f"estimated from number {values[nearest]}"
    if known_steps * _PAIRS_TRIED < steps:  # too little to go by
        return Estimate(metres[nearest], _PLOT_M + _USUAL_M_PER_NUMBER * float(steps), reason)
    onwards = (metres[nearest] - metres[farthest]) * steps / known_steps
    return Estimate(metres[nearest] + onwards, 2 * _PLOT_M + float(np.linalg.norm(onwards)), reason)


def _between(metres: Floats, values: Indexes, lower: Indexes, higher: Indexes, value: int) -> Estimate:
    """The nearest numbers may belong to two towns' runs, so the pair is also chosen to lie close together."""
    below, above = (pairs.ravel() for pairs in np.meshgrid(lower, higher))
    apart = np.linalg.norm(metres[above] - metres[below], axis=1)
    best = np.argmin((apart + _PLOT_M) * (values[above] - values[below]))
    first, last = below[best], above[best]
    share = (value - values[first]) / (values[last] - values[first])
    return Estimate(
        metres[first] + share * (metres[last] - metres[first]),
        _PLOT_M + float(apart[best] * min(share, 1 - share)),
        f"estimated between numbers {values[first]} and {values[last]}",
    )


def _from_grid(corners: Floats, others: Numbered, value: int) -> Estimate | None:
    """Where along the street most other streets have about this number, if they clearly agree."""
    if not len(others.values) or np.median(others.values) < _LEAST_GRID_NUMBER:
        return None  # each street here counts from 1
    middle = corners.mean(axis=0)
    axis = np.linalg.eigh((corners - middle).T @ (corners - middle))[1][:, -1]
    own = (corners - middle) @ axis
    along = (others.metres - middle) @ axis
    is_usable = (abs(others.values - value) <= _GRID_NUMBERS) & (along > own.min() - _GRID_BLOCK_M)
    is_usable &= along < own.max() + _GRID_BLOCK_M
    along, streets = along[is_usable], others.streets[is_usable]
    if not len(along):
        return None
    blocks = np.unique(np.round(along / _PLOT_M)) * _PLOT_M
    votes = _votes(blocks, along, streets)
    best = blocks[votes.argmax()]
    runner_up = votes[abs(blocks - best) > 2 * _GRID_BLOCK_M].max(initial=0)
    if votes.max() < max(_FEWEST_GRID_STREETS, _CLEAR_LEAD * runner_up):
        return None
    position = np.median(along[abs(along - best) <= _GRID_BLOCK_M])
    corner = np.argmin(abs(own - position))
    metres = corners[corner] + (position - own[corner]) * axis
    return Estimate(metres, _GRID_BLOCK_M + _PLOT_M, "estimated from the numbers of parallel streets")


def _votes(blocks: Floats, along: Floats, streets: Indexes) -> Indexes:
    return np.array([len(set(streets[abs(along - block) <= _GRID_BLOCK_M].tolist())) for block in blocks])
