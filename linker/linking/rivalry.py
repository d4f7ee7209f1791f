"""How a candidate stands among the others of its query."""

import numpy as np

from geolinker.arrays import Floats, Indexes, Mask, among, ranges, reduce_runs, take
from geolinker.gazetteer.records import Trait, has_trait, population_level, prominence
from geolinker.kinds import LARGE_DIVISIONS, NATURE, SETTLEMENTS, Kind, kinds
from geolinker.linking.candidates import Candidates
from geolinker.linking.geometry import between, positions
from geolinker.linking.kind_fit import IS_DIVISION, IS_LOC, IS_NAMED_AFTER, SENSE_FIT, Fit
from geolinker.linking.queries import Queries
from geolinker.names.indexing import Role
from geolinker.names.readings import CLOSE_FORMS, WHOLE_NAME_CUTS, Cut, Form

_CLOSE_NAME = 8  # in units of `name_cost`
_SAME_SPOT_KM = 12
_SPECK = 1000  # times fewer people than its division has
_SIZEABLE = LARGE_DIVISIONS | SETTLEMENTS - {Kind.VILLAGE}
_SIZEABLE_WEIGHT, _SMALL_WEIGHT = 0.8, 0.4  # of a nested namesake, where a population is unknown
_SIGHTS = kinds("attraction zoo temple shrine church castle museum")
_GIVE_NAMES = _SIGHTS | NATURE | {Kind.PARK}  # to the stop or the car park at their gate


def without_shadowed(candidates: Candidates, queries: Queries) -> Candidates:
    """Leave out what only borrows the name of a better answer beside it.

    A stop is not the thing that it is named after, and one railway's station is not the other's.
    """
    entries, matches = candidates.entries, candidates.matches
    kind, fit = entries["kind"], SENSE_FIT[matches["sense"], entries["kind"]]
    is_verbatim = among(matches["form"], CLOSE_FORMS) & among(matches["cut"], WHOLE_NAME_CUTS)
    is_wanted_kind = SENSE_FIT[queries.traits["cue"][candidates.queries], kind] == Fit.NAMED
    is_borrowed = (IS_NAMED_AFTER[kind] | (kind == Kind.BUS_STATION)) & (fit != Fit.NAMED) & ~is_wanted_kind
    lends = is_verbatim & ~is_borrowed & ~IS_NAMED_AFTER[kind] & (fit != Fit.WRONG)
    lends &= (matches["sense"] > 0) | (has_trait(entries, Trait.WIKI) & ~IS_DIVISION[kind])
    has_every_word = (is_verbatim | (matches["form"] == Form.WORDS)) & (matches["coverage"] == 1)
    lends |= has_every_word & among(kind, _GIVE_NAMES) & (fit != Fit.WRONG)
    shadowed = beside(candidates, is_borrowed, lends)
    is_sight = is_verbatim & among(kind, _SIGHTS) & (fit != Fit.WRONG) & (entries["generic"] == 0)
    shadowed |= beside(candidates, (kind == Kind.STATION) & (fit != Fit.NAMED) & ~is_wanted_kind, is_sight)
    shadowed |= beside(candidates, matches["cut"] == Cut.OPERATOR, entries["role"] == Role.WITH_OPERATOR)
    if queries.hints:  # Holland Park in Holland Park is the park
        is_its_hint = (
            np.array([_hint_of(queries, n) for n in candidates.queries.tolist()]) == entries["identity"]
        )
        is_named_kind = is_verbatim & (fit == Fit.NAMED) & (entries["generic"] == 0) & ~IS_DIVISION[kind]
        shadowed |= beside(candidates, is_its_hint & IS_DIVISION[kind] & (fit != Fit.NAMED), is_named_kind)
    return candidates[~shadowed]


def _hint_of(queries: Queries, number: int) -> int:
    """Its identity, or else 0."""
    return int(queries.hints[number]["identity"][0]) if number in queries.hints else 0


def rivalry_features(candidates: Candidates, counts: Indexes) -> dict[str, Floats | Mask]:
    entries, owners = candidates.entries, candidates.queries
    cost, standing = candidates.name_cost(), prominence(entries)
    behind = cost - reduce_runs(np.minimum, cost, counts)[owners]
    is_close = behind <= _CLOSE_NAME
    rivals = reduce_runs(np.add, is_close.astype(np.float32), counts)[owners]
    leader = reduce_runs(np.maximum, standing * is_close, counts)[owners]
    is_town, is_thing = is_close & IS_DIVISION[entries["kind"]], is_close & ~IS_LOC[entries["kind"]]
    return {
        "worse name": np.minimum(behind, 40) / 20,
        "less prominent": np.clip(leader - standing, 0, 100) / 40,
        "rivals": np.log(np.maximum(rivals, 1)) / 2,
        "named after its town": beside(candidates, is_thing, is_town),
        "gives its name": beside(candidates, is_town, is_thing),
        **_nesting_features(candidates, is_town),
    }


def nested_namesakes(candidates: Candidates, asked: Mask) -> tuple[Indexes, Indexes]:
    """Among the asked, each division and each candidate of the same query that lies in it."""
    entries = candidates.entries
    higher, lower = _pairs(candidates, asked & has_trait(entries, Trait.DIVISION), asked)
    nested = (entries["parents"][lower] == entries["identity"][higher, None]).any(axis=1)
    return higher[nested], lower[nested]


def _nesting_features(candidates: Candidates, is_division: Mask) -> dict[str, Floats]:
    """Nara City in Nara Prefecture. A namesake that is a speck of its division counts for little."""
    entries = candidates.entries
    higher, lower = nested_namesakes(candidates, is_division)
    population = entries["population"].astype(np.float32)
    by_kind = np.where(among(entries["kind"][lower], _SIZEABLE), _SIZEABLE_WEIGHT, _SMALL_WEIGHT)
    by_population = np.clip(1 - (population[higher] - population[lower]) / population_level(_SPECK), 0, 1)
    weight = np.where((population[lower] == 0) | (population[higher] == 0), by_kind, by_population)
    holds, is_held = np.zeros((2, len(entries)))
    np.maximum.at(holds, higher, weight)
    np.maximum.at(is_held, lower, weight)
    return {"holds a namesake": holds, "inside a namesake": is_held}


def beside(candidates: Candidates, asked: Mask, others: Mask) -> Mask:
    """Which of the asked have one of the others, of the same query, on about the same spot."""
    one, other = _pairs(candidates, asked, others)
    found = np.zeros(len(candidates), bool)
    if len(one):
        km = between(*(positions(take(candidates.entries, rows)) for rows in (one, other)))
        found[one[km < _SAME_SPOT_KM]] = True
    return found


def _pairs(candidates: Candidates, left: Mask, right: Mask) -> tuple[Indexes, Indexes]:
    """Every pair of a left and a right candidate of one query."""
    lefts, rights = left.nonzero()[0], right.nonzero()[0]
    right_queries, left_queries = candidates.queries[rights], candidates.queries[lefts]
    starts = right_queries.searchsorted(left_queries)
    counts = right_queries.searchsorted(left_queries, "right") - starts
    return lefts.repeat(counts), rights[ranges(starts, counts)]
