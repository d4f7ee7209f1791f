"""How much of a coincidence it would be if a candidate's neighbours were not meant.

"Paris" alone is in France, and "Henry County" may be any of ten. But one Paris lies in a Henry County, which
chance would seldom arrange. A text is taken to name places from the whole world, and also from a few
settings: a neighbourhood, a state or a country. Each name spreads its vote over its bearers by their plain
odds. The votes say how likely an area is to be a setting. Its places then gain the factor by which a pick
from that area is likelier than one from the whole world.
"""

from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from geolinker.arrays import Floats, Indexes, Mask, among, is_first, reduce_runs
from geolinker.kinds import Kind, kinds
from geolinker.linking.candidates import Candidates
from geolinker.linking.fields import country_numbers, states_of
from geolinker.linking.geometry import radius_km
from geolinker.linking.peers import are_peers
from geolinker.linking.plain_odds import UNLISTED_INTEREST, plain_weights
from geolinker.linking.queries import Queries

_WORLD_INTEREST = 8e7  # the sum over the built-in world
_PEER_FACTOR = 50
_FEW_NAMES = 6  # among more names than these, an area needs several to count in full
_LARGEST_LOCAL_KM = 60
_CELLS_PER_ROW = 720  # more than the degrees of longitude
_HIGHEST_LOG_ODDS = 40


class Scale(NamedTuple):
    usual_interest: float  # of all the places of one area
    share: float  # how many names a setting gives, for each that comes from the whole world


_SCALES = {
    "local_support": Scale(usual_interest=150, share=0.3),
    "state_support": Scale(usual_interest=10_000, share=0.3),
    "country_support": Scale(usual_interest=2e6, share=0.2),
}


def weigh_coincidences(found: Candidates, queries: Queries) -> None:
    """Fill in each match's `prior`, its `odds` against an unlisted place, and its supports.

    A support is the logarithm of 1 + what the odds gain. The candidates are sorted by query.
    """
    matches, weight = found.matches, plain_weights(found, queries)
    if len(queries.occurrences):
        matches["is_peer"] = are_peers(found, queries, _shares(weight, found, queries))
        weight[matches["is_peer"]] *= _PEER_FACTOR
    matches["prior"] = _shares(weight, found, queries)
    matches["odds"] = weight / UNLISTED_INTEREST
    if not len(queries.occurrences):
        return
    traits = queries.traits[["passage", "namesake", "place_probability"]][found.queries]
    votes = matches["prior"] * traits["place_probability"] ** 2  # a doubtful name is a poor witness
    interest = 10.0**found.log_interest
    dilution = _FEW_NAMES / (1 + np.bincount(traits["passage"], votes)[traits["passage"]])
    for field, areas, has_area in _partitions(found):
        rows = np.flatnonzero(has_area)
        ballot = _Ballot(traits["passage"][rows], areas[rows], traits["namesake"][rows])
        gain = ballot.gains(votes[rows], interest[rows], _SCALES[field]) * dilution[rows]
        matches[field][rows] = np.maximum(matches[field][rows], np.log1p(gain))


class _Partition(NamedTuple):
    """One way to divide the world into areas."""

    field: str  # of a match, for the support that it gives
    areas: npt.NDArray[Any]  # of each candidate
    has_area: Mask


def _shares(weight: Floats, found: Candidates, queries: Queries) -> Floats:
    totals = reduce_runs(np.add, weight, np.bincount(found.queries, minlength=len(queries)))
    return np.asarray(weight / (totals[found.queries] + UNLISTED_INTEREST))


def _partitions(found: Candidates) -> list[_Partition]:
    entries = found.entries
    is_local = radius_km(entries) < _LARGEST_LOCAL_KM
    # Two grids of whole degrees, half a cell apart, so that few neighbours are parted in both.
    grids = [
        np.floor(entries["lat"] + shift) * _CELLS_PER_ROW + np.floor(entries["lon"] + shift)
        for shift in (0, 0.5)
    ]
    states = np.where(entries["kind"] == Kind.STATE, entries["identity"], states_of(entries))
    has_country = (entries["country"] != b"") & ~among(entries["kind"], kinds("continent sea"))
    return [
        *(_Partition("local_support", grid, is_local) for grid in grids),
        _Partition("state_support", states, states > 0),
        _Partition("country_support", country_numbers(entries["country"]), has_country),
    ]


class _Ballot:
    """Candidates by passage and area, and within each by voter, who is a name with its near copies."""

    def __init__(self, passages: Indexes, areas: Indexes, voters: Indexes) -> None:
        self._order = order = np.lexsort((voters, areas, passages))
        opens_area = is_first(passages[order]) | is_first(areas[order])
        opens_voter = opens_area | is_first(voters[order])
        self._voter = np.cumsum(opens_voter) - 1
        self._area_of_voter = (np.cumsum(opens_area) - 1)[opens_voter]

    def gains(self, votes: Floats, interests: Floats, scale: Scale) -> Floats:
        """For each candidate, by what multiple of its odds the other voters raise them."""
        area = self._area_of_voter
        # Two names near a capital are less of a coincidence than two in the back country.
        interest = scale.usual_interest + np.bincount(area, self._by_voter(interests))[area]
        narrowing = scale.share * _WORLD_INTEREST / interest
        evidence = narrowing * self._by_voter(votes)
        log_evidence = np.minimum(self._of_others(np.log1p(evidence)), _HIGHEST_LOG_ODDS)
        setting_odds = interest / _WORLD_INTEREST * np.expm1(log_evidence)
        witnesses = self._of_others(evidence / (1 + evidence))
        gains = np.empty(len(votes))
        gains[self._order] = (narrowing * witnesses * setting_odds / (1 + setting_odds))[self._voter]
        return gains

    def _by_voter(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self._voter, values[self._order]), float)

    def _of_others(self, values: Floats) -> Floats:
        """For each voter, the sum over the other voters for its area."""
        totals = np.bincount(self._area_of_voter, values)
        return np.asarray(np.maximum(totals[self._area_of_voter] - values, 0))
