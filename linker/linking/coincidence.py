"""How much of a coincidence it would be if a candidate's neighbours were not meant.

"Paris" alone is in France, and "Henry County" may be any of ten. But one Paris lies in a Henry County, which
chance would seldom arrange. So each name spreads its vote over its bearers by their standing, and a candidate
collects the votes that the text's other names give to its surroundings, its state and its country.
"""

import numpy as np

from geolinker.arrays import Floats, Indexes, Mask, among, is_first, reduce_runs
from geolinker.gazetteer.records import Trait, has_trait
from geolinker.kinds import Kind, kinds
from geolinker.linking.candidates import Candidates
from geolinker.linking.geometry import radius_km
from geolinker.linking.queries import ENGLISH, Queries
from geolinker.linking.standing import log_interest
from geolinker.names.indexing import Role

_UNLISTED_INTEREST = 0.3  # of the bearers of any name that no layer has
_COST_PER_TENFOLD = 9  # of `name_cost`, for a name ten times less likely to be written so
_FOREIGN_NAME_SHARE = 0.2  # how often English calls a place by a name that another language gave it
_OTHER_NAMES = frozenset({Role.TRANSLATION, Role.ALTERNATIVE})
_LARGEST_LOCAL_KM = 60
_LEAST_VOTE = 1e-4
# About how many such areas a text could be about. A vote for one is that much more than chance.
_AREAS = {"local_support": 1000, "state_support": 200, "country_support": 20}


def weigh_coincidences(found: Candidates, queries: Queries) -> None:
    """Fill in each match's `prior`, its `odds` against an unlisted place, and its supports.

    The candidates are sorted by query.
    """
    entries, matches = found.entries, found.matches
    weight = 10.0 ** (log_interest(entries) - found.name_cost() / _COST_PER_TENFOLD)
    is_other_name = has_trait(entries, Trait.WORLD) & among(entries["role"], _OTHER_NAMES)
    may_be_english = (
        np.isin(queries.traits["language"][found.queries], (0, ENGLISH)) & ~matches["is_unspaced"]
    )
    weight[is_other_name & may_be_english] *= _FOREIGN_NAME_SHARE
    totals = reduce_runs(np.add, weight, np.bincount(found.queries, minlength=len(queries)))
    matches["prior"] = weight / (totals[found.queries] + _UNLISTED_INTEREST)
    matches["odds"] = weight / _UNLISTED_INTEREST
    if not len(queries.occurrences):
        return
    traits = queries.traits[["passage", "namesake", "place_probability"]][found.queries]
    votes = matches["prior"] * traits["place_probability"]
    votes[votes < _LEAST_VOTE] = 0

    def support(field: str, areas: Indexes, takes_part: Mask) -> Floats:
        collected = np.zeros(len(found), np.float32)
        rows = np.flatnonzero(takes_part)
        collected[rows] = _from_others(
            traits["passage"][rows], areas[rows], traits["namesake"][rows], _AREAS[field] * votes[rows]
        )
        return collected

    # Two grids of whole degrees, half a cell apart, so that few neighbours are parted in both.
    is_local = radius_km(entries) < _LARGEST_LOCAL_KM
    cells = (np.floor(entries["lat"] + shift) * 720 + np.floor(entries["lon"] + shift) for shift in (0, 0.5))
    matches["local_support"] = np.maximum(*(support("local_support", grid, is_local) for grid in cells))
    states = np.where(entries["kind"] == Kind.STATE, entries["identity"], entries["parents"][:, 1])
    matches["state_support"] = support("state_support", states, states > 0)
    has_country = (entries["country"] != b"") & ~among(entries["kind"], kinds("continent sea"))
    matches["country_support"] = support("country_support", entries["country"].copy().view("u2"), has_country)


def _from_others(passages: Indexes, areas: Indexes, voters: Indexes, votes: Floats) -> Floats:
    """For each vote, the log odds that the other voters of its passage give to its area."""
    order = np.lexsort((voters, areas, passages))
    opens_area = is_first(passages[order]) | is_first(areas[order])
    opens_voter = opens_area | is_first(voters[order])
    area, voter = np.cumsum(opens_area) - 1, np.cumsum(opens_voter) - 1
    log_odds = np.log1p(np.bincount(voter, votes[order]))
    collected = np.empty(len(order))
    collected[order] = np.bincount(area[opens_voter], log_odds)[area] - log_odds[voter]
    return collected
