"""Find the place that a mention is a part of: the temple of "the main hall", the mountain of "the summit".

The mention of the part is a guest, and that of the whole is its host.
"""

import numpy as np

from geolinker.arrays import BYTE_VALUES, Floats, Indexes, best_in_groups, is_first, take
from geolinker.kinds import kinds
from geolinker.linking.admission import admit
from geolinker.linking.candidates import Candidates, Request, matches_of
from geolinker.linking.kind_fit import HAS_PARTS, IS_CONTAINER, IS_FACILITY
from geolinker.linking.queries import Queries
from geolinker.linking.wording import HOSTS_OF_PARTS
from geolinker.names.readings import Cut, Form, Reading

_TRUSTED = 0.5  # a probability
_HOSTS_TRIED = 3
_MENTIONS_BACK = 20
_HALF_NEARNESS_CHARACTERS = 150
_BY_NO_NAME = Request(query=0, name=0, reading=Reading("", Form.UNNAMED, Cut.EVERYTHING))

# By a query's `part` and a host's kind: 1 if such a place has that part, -1 if not, and 0 for any other word.
_PART_FIT = np.full((len(HOSTS_OF_PARTS) + 1, BYTE_VALUES), -1, np.int8)
_PART_FIT[0] = 0
for _part, _labels in enumerate(HOSTS_OF_PARTS, 1):
    _PART_FIT[_part, list(kinds(_labels))] = 1


def places_just_named(
    queries: Queries, candidates: Candidates, probability: Floats, certainty: Floats
) -> Candidates:
    """For each unsettled mention, the last place with parts that was named before it.

    One that names a part may belong to an earlier place too, since a visit takes in lesser sights.
    """
    answers = _answers(queries, candidates, probability)
    occurrences, traits = queries.occurrences, queries.traits
    owners = occurrences["query"]
    # A visit is a run of mentions of one place, and is known by the last of them before the guest.
    visited = np.flatnonzero(answers[owners] >= 0)
    if not len(visited):
        return Candidates.join([])
    _, guests = np.unique(owners, return_index=True)  # each query's first mention
    guests = guests[(certainty[owners[guests]] < _TRUSTED) & (traits["mentions"][owners[guests]] > 0)]
    guests = guests[np.array([not queries.items[query].obstacle for query in owners[guests].tolist()], bool)]
    opens_visit = is_first(answers[owners[visited]])
    start_of_visit = np.flatnonzero(opens_visit)[np.cumsum(opens_visit) - 1]
    last_mention = np.zeros(len(queries), np.int64)
    np.maximum.at(last_mention, owners, np.arange(len(owners)))

    found = []
    slots = visited.searchsorted(guests) - 1
    for visits_since in range(_HOSTS_TRIED):
        hosts = visited[slots]
        in_reach = (slots >= 0) & (guests - hosts <= _MENTIONS_BACK)
        in_reach &= traits["document"][owners[guests]] == traits["document"][owners[hosts]]
        guests, hosts, slots = guests[in_reach], hosts[in_reach], slots[in_reach]
        rows = answers[owners[hosts]]
        entries = take(candidates.entries, rows)
        entries["role"] = entries["generic"] = 0
        fit = _PART_FIT[traits["part"][owners[guests]], entries["kind"]]
        gap = np.maximum(occurrences["start"][guests] - occurrences["end"][hosts], 0)

        matches = matches_of([_BY_NO_NAME]).repeat(len(rows))
        matches["query"] = owners[guests]
        # No names are compared, so these two hold the mentions in between and how sure the host is.
        matches["edits"], matches["similarity"] = guests - hosts - 1, probability[rows]
        matches["nearness"] = 1 / (1 + gap / _HALF_NEARNESS_CHARACTERS)
        matches["part_fit"], matches["visits_since"] = fit, visits_since
        matches["host_mentions"] = np.minimum(traits["mentions"][owners[hosts]], BYTE_VALUES - 1)
        matches["is_revisited"] = last_mention[owners[hosts]] > guests
        is_held = IS_CONTAINER[entries["kind"]] & ((visits_since == 0) | matches["is_revisited"])
        found.append(Candidates(entries, matches)[(fit > 0) | is_held])
        slots = start_of_visit[slots] - 1
    joined = Candidates.join(found)
    return admit(joined[np.argsort(joined.queries, kind="stable")], queries)


def _answers(queries: Queries, candidates: Candidates, probability: Floats) -> Indexes:
    """For each query, the row of its answer if that is a place to visit, and else -1."""
    best = best_in_groups(candidates.queries, probability, 1)
    best = best[(probability[best] > _TRUSTED) & ~candidates.is_part_of[best]]
    best = best[(IS_FACILITY | HAS_PARTS)[candidates.entries["kind"][best]]]
    answers = np.full(len(queries), -1)
    answers[candidates.queries[best]] = best
    return answers
