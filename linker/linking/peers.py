"""Names in a list are mostly of one rank: in "Delaware, Ohio and Indiana", Delaware is no town in Ohio."""

import numpy as np

from geolinker.arrays import Floats, Indexes, Mask
from geolinker.kinds import Kind
from geolinker.linking.candidates import Candidates
from geolinker.linking.queries import Queries

_RANKS = (Kind.COUNTRY, Kind.STATE, Kind.COUNTY)
_COMMA, _LONGEST_JOINT = len(", "), len(", and ")
_FEWEST_ITEMS = 3
_LEAST_SHARE = 0.55  # of the other items, so that "Georgia, Vermont, USA" is no list of states


def are_peers(found: Candidates, queries: Queries, prior: Floats) -> Mask:
    """Which candidates have the rank that most other names of their list have."""
    is_peer = np.zeros(len(found), bool)
    items, lists = _list_items(queries)
    for rank in _RANKS if len(items) else ():
        has_rank = found.entries["kind"] == rank
        chance = np.bincount(found.queries, prior * has_rank, len(queries))[items]
        of_others = (np.bincount(lists, chance)[lists] - chance) / (np.bincount(lists)[lists] - 1)
        is_peer |= has_rank & np.isin(found.queries, items[of_others > _LEAST_SHARE])
    return is_peer


def _list_items(queries: Queries) -> tuple[Indexes, Indexes]:
    """The query of each mention that stands in a list, and the number of that list."""
    occurrences = queries.occurrences
    owners, gaps = occurrences["query"], occurrences["start"][1:] - occurrences["end"][:-1]
    documents = queries.traits["document"][owners]
    is_joined = (documents[1:] == documents[:-1]) & (gaps >= _COMMA) & (gaps <= _LONGEST_JOINT)
    runs = np.cumsum(np.r_[True, ~is_joined])
    has_comma = np.bincount(runs[1:], is_joined & (gaps == _COMMA), runs[-1] + 1) > 0
    is_item = (has_comma & (np.bincount(runs) >= _FEWEST_ITEMS))[runs]
    return owners[is_item], runs[is_item]
