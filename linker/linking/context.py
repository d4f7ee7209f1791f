"""How well each candidate fits the likely places of the clusters around it."""

from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from geolinker.arrays import (
    Floats,
    Indexes,
    Mask,
    among,
    best_in_groups,
    joined,
    ranges,
    reduce_runs,
    starts_of,
    take,
)
from geolinker.gazetteer.records import ENTRY, Entries, Trait, has_trait
from geolinker.kinds import Kind, kinds
from geolinker.linking.candidates import Candidates
from geolinker.linking.fields import STATE_SLOT, country_numbers
from geolinker.linking.geometry import between, lies_in, positions, radius_km
from geolinker.linking.kind_fit import IS_LOC
from geolinker.linking.neighbours import Neighbours
from geolinker.linking.queries import Queries

SCALES_KM = (3, 30, 250)
_LEAST_PROBABILITY = 0.01
_PLACES_PER_NEIGHBOUR = 6
_MOST_ANCHORS = 20
_SMALL_KM = 15
_COVERED_SHARE, _VAGUE_SHARE = 0.7, 0.4  # of a radius
_LARGEST = kinds("continent country")
_SILENT_WEIGHT = 0.2  # added to the anchors' total, so that a lone faint one gets no full share
_HALF_WEIGHT_RADIUS_KM = 100  # an anchor this wide counts half towards the centre of a context
_LEAST_LOG_SPREAD = 2.5  # log(1 + km): nothing within 11 km of that centre is an outlier
_TINY = 1e-9
_PAIRS_AT_ONCE = 40_000  # few enough for the processor's cache

# The features that take the strongest sign among the anchors.
_STRONGEST = (
    *(f"near {km} km" for km in SCALES_KM),
    "inside a neighbour", "holds a neighbour", "same state", "same country", "same place",
    "inside what follows", "outside what follows",
)  # fmt: skip
# The features that sum the first of those signs, in the same order, by the weight of each anchor.
_SHARES = (
    *(f"share near {km} km" for km in SCALES_KM),
    "share around it",
    "share held",
    "share in state",
    "share in country",
)


class Anchors(NamedTuple):
    """For each query, the places that its neighbours may be. Parallel arrays, sorted by `query`."""

    query: Indexes
    entries: Entries
    probability: Floats
    weight: Floats  # of the neighbour
    follows: Mask


def find_anchors(
    queries: Queries, neighbours: Neighbours, candidates: Candidates, probability: Floats
) -> Anchors:
    """The likeliest few places of each neighbour, and the places that people have decided."""
    probability = probability * queries.traits["place_probability"][candidates.queries]
    likely = (probability >= _LEAST_PROBABILITY).nonzero()[0]
    owners = np.concatenate([candidates.queries[likely], np.array(list(queries.decided), np.int64)])
    entries = joined([take(candidates.entries, likely), *queries.decided.values()], ENTRY)
    probability = np.concatenate([probability[likely], np.ones(len(queries.decided))])
    best = best_in_groups(owners, probability, _PLACES_PER_NEIGHBOUR)

    per_owner = np.bincount(owners[best], minlength=len(queries))
    counts = per_owner[neighbours.neighbour]
    places = best[ranges(starts_of(per_owner)[neighbours.neighbour], counts)]
    links = np.arange(len(counts)).repeat(counts)
    kept = best_in_groups(
        neighbours.query[links], neighbours.weight[links] * np.sqrt(probability[places]), _MOST_ANCHORS
    )
    places, links = places[kept], links[kept]
    return Anchors(
        query=neighbours.query[links],
        entries=take(entries, places),
        probability=probability[places].astype(np.float32),
        weight=neighbours.weight[links],
        follows=neighbours.follows[links],
    )


class _Columns(NamedTuple):
    """The fields of entries that pairs need, as contiguous arrays whose last axis is the entry."""

    position: Floats
    radius: Floats
    place: Indexes
    parents: Indexes
    country: npt.NDArray[np.uint16]
    kind: Indexes

    @classmethod
    def of(cls, entries: Entries) -> "_Columns":
        return cls(
            position=positions(entries),
            radius=radius_km(entries),
            place=entries["identity"].copy().view(np.int32),
            parents=np.ascontiguousarray(entries["parents"].T).view(np.int32),
            country=country_numbers(entries["country"]),
            kind=entries["kind"].copy(),
        )


def context_features(queries: Queries, candidates: Candidates, anchors: Anchors | None) -> dict[str, Floats]:
    """Where a query has no anchors and no hint, all of its features are 0, and may be left out."""
    features = _hint_features(queries, candidates)
    if anchors is None or not len(anchors.query) or not len(candidates):
        return features
    per_query = np.bincount(anchors.query, minlength=len(queries))
    counts, starts = per_query[candidates.queries], starts_of(per_query)[candidates.queries]
    own, theirs = _Columns.of(candidates.entries), _Columns.of(anchors.entries)
    step = max(_PAIRS_AT_ONCE // int(counts.mean() + 1), 1)
    parts = [
        _compare(
            _Columns._make(field[..., rows] for field in own), theirs, anchors, starts[rows], counts[rows]
        )
        for rows in (slice(start, start + step) for start in range(0, len(candidates), step))
    ]
    strongest, sums = (np.concatenate(columns, axis=1) for columns in zip(*parts, strict=True))

    weight = anchors.weight * anchors.probability
    is_abroad = has_trait(anchors.entries, Trait.WORLD | Trait.OUTSIDE) & queries.has_own_layers
    masses = weight * np.array([weight > 0, theirs.radius < _SMALL_KM, ~IS_LOC[theirs.kind], is_abroad])
    total, small, facilities, abroad = reduce_runs(np.add, masses, per_query)[:, candidates.queries]
    features |= dict(zip(_STRONGEST, strongest, strict=True))
    features |= dict(zip(_SHARES, np.sqrt(sums / (total + _SILENT_WEIGHT)), strict=True))
    # On a log scale, two doubtful namesakes that lie together can still speak for each other.
    features |= {f"trace {km} km": np.log1p(features[f"near {km} km"] * 100) / 4 for km in SCALES_KM}
    features |= _spread_features(own, theirs, weight, per_query, candidates.queries)
    return features | {
        "context": np.log1p(2 * total),
        "local context": np.log1p(2 * small),
        "facility context": np.log1p(2 * facilities),
        "context beyond the extracts": np.log1p(2 * abroad),
        "context in the extracts": np.log1p(2 * np.maximum(total - abroad, 0)) * queries.has_own_layers,
    }


def _spread_features(
    own: _Columns, theirs: _Columns, weight: Floats, counts: Indexes, owners: Indexes
) -> dict[str, Floats]:
    """Lying far from the others means much in a walk through one town, and little in the world's news."""
    sureness = np.sqrt(weight, dtype=float) * weight / (1 + theirs.radius / _HALF_WEIGHT_RADIUS_KM)
    total = reduce_runs(np.add, sureness, counts) + _TINY
    centre = reduce_runs(np.add, theirs.position * sureness, counts) / total
    scatter = np.log1p(between(theirs.position, centre.repeat(counts, axis=1)) + theirs.radius)
    spread = (reduce_runs(np.add, scatter * sureness, counts) / total)[owners]
    trust = np.minimum(3 * total, 1)[owners]
    apart = np.log1p(np.maximum(between(own.position, centre[:, owners]) - own.radius, 0))
    return {
        "spread of the context": trust * spread / 4,
        "far from the context": trust * apart / 4,
        "outlier": trust * np.clip(apart - np.maximum(spread, _LEAST_LOG_SPREAD), 0, 4) / 2,
    }


def _compare(
    own: _Columns, theirs: _Columns, anchors: Anchors, starts: Indexes, counts: Indexes
) -> tuple[Floats, Floats]:
    """For each candidate, the strongest sign of each sort among its anchors, and the weighted sum of some."""
    pairs = ranges(starts, counts)
    one = _Columns._make(field.repeat(counts, axis=-1) for field in own)
    other = _Columns._make(field.take(pairs, axis=-1) for field in theirs)
    squared_gap = _gap_km(between(one.position, other.position), one.radius, other.radius)
    squared_gap *= squared_gap
    same_country = (one.country == other.country) & (one.country != 0)
    inside = (one.parents == other.place).any(axis=0) | (same_country & (other.kind == Kind.COUNTRY))
    same_place = one.place == other.place
    state, other_state = one.parents[STATE_SLOT], other.parents[STATE_SLOT]
    follows = anchors.follows[pairs]

    # Two spellings of one doubtful name prove nothing about each other.
    is_other = ~same_place
    named = {
        **{f"near {km} km": km**2 / (km**2 + squared_gap) * is_other for km in SCALES_KM},
        "inside a neighbour": is_other & inside & ~among(other.kind, _LARGEST),
        "holds a neighbour": is_other & (other.parents == one.place).any(axis=0),
        "same state": is_other & (state == other_state) & (state != 0),
        "same country": is_other & same_country,
        "same place": same_place,
        "inside what follows": follows & inside,
        "outside what follows": follows & ~inside & among(other.kind, _LARGEST | {Kind.STATE}),
    }
    signs = np.array([named[sign] for sign in _STRONGEST], np.float32)
    signs *= anchors.probability[pairs]
    weighted = signs[: len(_SHARES)] * anchors.weight[pairs]
    return reduce_runs(np.maximum, signs, counts), reduce_runs(np.add, weighted, counts)


def _gap_km(km: Floats, own_radius: Floats, other_radius: Floats) -> Floats:
    """A large candidate is near all that it covers, while a large neighbour says little about where."""
    return np.asarray(np.maximum(km - _COVERED_SHARE * own_radius, 0) + _VAGUE_SHARE * other_radius)


def _hint_features(queries: Queries, candidates: Candidates) -> dict[str, Floats]:
    if not queries.hints:
        return {}
    slots = np.full(len(queries), -1)
    slots[list(queries.hints)] = np.arange(len(queries.hints))
    slots = slots[candidates.queries]
    hints, entries = take(joined(list(queries.hints.values()), ENTRY), slots), candidates.entries
    km = _gap_km(between(positions(entries), positions(hints)), radius_km(entries), radius_km(hints))
    has_hint = (slots >= 0).astype(np.float32)
    return {
        "hint": has_hint,
        "far from the hint": has_hint * np.log1p(km) / 3,
        "inside the hint": has_hint * lies_in(entries, hints),
    }
