"""Which of a document's other clusters bear on each cluster, and how much.

Each has a bounded number, so a long document costs no more per cluster than a short one, and one leg of a
journey does not pull on another.
"""

from typing import NamedTuple

import numpy as np

from geolinker.arrays import (
    Floats,
    Indexes,
    Mask,
    best_in_groups,
    is_first,
    order_in_groups,
    ranges,
    starts_of,
)
from geolinker.linking.queries import Queries

_WINDOW = 8  # mentions on each side
_MOST_NEIGHBOURS = 16
_TOPICS = 4  # a document's most mentioned clusters bear on all the others
_TOPIC_WEIGHT = 0.15
_HALF_WEIGHT_CHARACTERS = 200
_HALF_WEIGHT_MENTIONS = 4  # between the two
_OTHER_PARAGRAPH = 0.6  # a factor of the weight
_QUALIFIER_GAP = len(", ")


class Neighbours(NamedTuple):
    """Parallel arrays, sorted by `query`."""

    query: Indexes
    neighbour: Indexes
    weight: Floats
    follows: Mask  # whether the neighbour comes straight after it, as Texas does in "Paris, Texas"


def find_neighbours(queries: Queries, is_located: Mask, listed: Indexes) -> Neighbours:
    """Only clusters that have some likely place are worth having as neighbours.

    What follows one of the `listed` queries is the next item of its list, and not its state or country.
    """
    occurrences = queries.occurrences
    owners, documents = occurrences["query"], queries.traits["document"]
    located = is_located[owners].nonzero()[0]
    steps = np.tile(np.arange(-_WINDOW, _WINDOW + 1), len(owners))
    own = np.arange(len(owners)).repeat(2 * _WINDOW + 1)
    slots = located.searchsorted(np.arange(len(owners))).repeat(2 * _WINDOW + 1) + steps
    exists = (slots >= 0) & (slots < len(located))
    own, other, steps = own[exists], located[slots[exists]], steps[exists]
    together = documents[owners[own]] == documents[owners[other]]
    own, other, steps = own[together], other[together], steps[together]

    gap = np.maximum(
        occurrences["start"][np.maximum(own, other)] - occurrences["end"][np.minimum(own, other)], 0
    )
    weight = 1 / (
        1 + gap / _HALF_WEIGHT_CHARACTERS + np.maximum(np.abs(steps) - 1, 0) / _HALF_WEIGHT_MENTIONS
    )
    weight[occurrences["paragraph"][own] != occurrences["paragraph"][other]] *= _OTHER_PARAGRAPH
    follows = (other == own + 1) & (gap <= _QUALIFIER_GAP) & ~np.isin(owners[own], listed)

    members, topics = _topic_pairs(queries, is_located)
    query = np.concatenate([owners[own], members])
    neighbour = np.concatenate([owners[other], topics])
    weights = np.concatenate([weight, np.full(len(members), _TOPIC_WEIGHT)])
    follows = np.concatenate([follows, np.zeros(len(query) - len(follows), bool)])

    pair = query * len(queries) + neighbour
    order = order_in_groups(pair, -weights - follows)
    order = order[is_first(pair[order]) & (query != neighbour)[order]]
    # A topic keeps its place among the neighbours, however many others are nearer.
    is_topic = np.zeros(len(queries), bool)
    is_topic[topics] = True
    order = order[best_in_groups(query[order], weights[order] + is_topic[neighbour[order]], _MOST_NEIGHBOURS)]
    return Neighbours(query[order], neighbour[order], weights[order].astype(np.float32), follows[order])


def _topic_pairs(queries: Queries, is_located: Mask) -> tuple[Indexes, Indexes]:
    documents = queries.traits["document"]
    located = is_located.nonzero()[0]
    topics = located[best_in_groups(documents[located], queries.traits["mentions"][located], _TOPICS)]
    per_document = np.bincount(documents[topics], minlength=len(queries.firsts) + 1)
    counts = per_document[documents]
    return np.arange(len(queries)).repeat(counts), topics[ranges(starts_of(per_document)[documents], counts)]
