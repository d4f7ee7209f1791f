"""Which divisions contain each place: by their polygons or, lacking those, by what its tags say."""

from collections import defaultdict

import msgspec
import numpy as np
import numpy.typing as npt
import shapely

from geolinker.documents.distance import distance_km
from geolinker.documents.kinds import Kind
from geolinker.gazetteer.records import Trait
from geolinker.ingest.catalogue import Catalogue
from geolinker.ingest.classify import LOWEST_LEVEL, NO_DIVISION
from geolinker.ingest.elements import TIERS, Fault, Indexes, Mark, Mask, Table, run_starts
from geolinker.ingest.places import Places
from geolinker.ingest.tags import name_hash
from geolinker.names.indexing import is_name_key

# A row a place and a column a level, from the country's down: the position of the division, or NONE.
Parents = npt.NDArray[np.int32]
NONE = -1
_COUNTRY_LEVEL = 2

# The kinds that each tier of tags may name, and how far from the place such a division may be.
_NAMED = {
    "state": (Kind.STATE, Kind.COUNTY, 3000),
    "county": (Kind.COUNTY, Kind.COUNTY, 1000),
    "city": (Kind.MUNICIPALITY, Kind.VILLAGE, 50),
    "suburb": (Kind.SUBURB, Kind.NEIGHBOURHOOD, 5),
}
_CELL_DEGREES = 0.25
_AROUND_A_CENTRE_KM = 5


def contain(catalogue: Catalogue, places: Places) -> Parents:
    """Also completes the places' country codes, and marks those that are divisions."""
    columns = places.columns
    parents = np.full((len(columns), LOWEST_LEVEL - _COUNTRY_LEVEL + 1), NONE, np.int32)
    _by_polygons(catalogue, places, parents)
    _promote_districts(columns, parents)
    aliases = _aliases(catalogue, places)
    _code_countries_by_states(columns, parents)
    stated = _stated_countries(columns, aliases)
    _countries_by_polygons(columns, parents, stated)
    for tier in _NAMED:
        _by_tags(columns, parents, stated, aliases, tier)
    _around_centres(columns, parents)
    _inherit(parents)
    _countries_by_neighbours(columns, parents)
    _countries_by_codes(columns, parents)
    is_division = (columns["marks"] & Mark.BOUNDARY > 0) | (columns["kind"] <= Kind.MUNICIPALITY)
    for level in parents.T:
        is_division[level[level != NONE]] = True
    columns["flags"][is_division] |= np.uint8(Trait.DIVISION)
    return parents


def is_state_in(columns: Table) -> Mask:
    """Which places are first-level divisions. A city may be one."""
    is_state: Mask = (columns["kind"] == Kind.STATE) | (columns["level"] == 4)
    return is_state


def _numbers(codes: npt.NDArray[np.bytes_]) -> npt.NDArray[np.uint16]:
    return np.ascontiguousarray(codes).view(np.uint16)


def _is_located(columns: Table) -> Mask:
    """A boundary known only from a stretch of its border has its point on that border, not inside it."""
    placing = Mark.BOUNDARY | Mark.POLYGON | Mark.SETTLEMENT | Mark.CENTRED
    located: Mask = columns["marks"] & placing != Mark.BOUNDARY
    return located


def _by_polygons(catalogue: Catalogue, places: Places, parents: Parents) -> None:
    elements, columns = catalogue.elements, places.columns
    areas = np.flatnonzero(
        (elements["marks"] & Mark.POLYGON > 0)
        & (elements["level"] >= _COUNTRY_LEVEL)
        & (elements["level"] < NO_DIVISION)
    )
    # Of two areas at one level, the later wins: the official one, and then the smaller.
    areas = areas[np.lexsort((-elements["radius"][areas], elements["marks"][areas] & Mark.BOUNDARY))]
    eastwards = np.flatnonzero(_is_located(columns))
    eastwards = eastwards[np.argsort(columns["lon"][eastwards])]
    lon, lat, level, radius = (columns[column][eastwards] for column in ("lon", "lat", "level", "radius"))
    for division, record in zip(places.of_element[areas], catalogue.records(areas), strict=True):
        its_level = min(columns["level"][division], LOWEST_LEVEL)
        # A sea or a long river is not in the parish where its point happens to be.
        widest = np.inf if its_level == _COUNTRY_LEVEL else 3 * columns["radius"][division] + 1
        parts = shapely.get_parts(shapely.from_wkb(record.wkb))
        for part, (west, south, east, north) in zip(parts, shapely.bounds(parts).tolist(), strict=True):
            start, end = lon.searchsorted(west), lon.searchsorted(east, "right")
            near = start + np.flatnonzero((lat[start:end] >= south) & (lat[start:end] <= north))
            near = near[(level[near] > its_level) & (radius[near] <= widest)]
            if len(near):
                shapely.prepare(part)
                inside = near[shapely.intersects_xy(part, lon[near], lat[near])]
                parents[eastwards[inside], its_level - _COUNTRY_LEVEL] = division


def _promote_districts(columns: Table, parents: Parents) -> None:
    """Level 7 is the municipality in some countries. In others it holds several, and is a kind of county."""
    is_municipal = (
        (columns["level"] == 8) & (columns["kind"] >= Kind.MUNICIPALITY) & (columns["kind"] <= Kind.VILLAGE)
    )
    above = parents[is_municipal, 7 - _COUNTRY_LEVEL]
    holds_several = np.bincount(above[above != NONE], minlength=len(columns)) > 1
    columns["kind"][holds_several & (columns["kind"] == Kind.MUNICIPALITY)] = Kind.COUNTY


def _aliases(catalogue: Catalogue, places: Places) -> dict[int, set[int]]:
    """Countries and states by the hash of each name and code, since tags name them in any language."""
    aliases = defaultdict(set)
    chosen = np.flatnonzero(np.isin(catalogue.elements["kind"], [Kind.COUNTRY, Kind.STATE]))
    for place, record in zip(places.of_element[chosen].tolist(), catalogue.records(chosen), strict=True):
        is_country = places.columns["kind"][place] == Kind.COUNTRY
        for key, value in msgspec.json.decode(record.tags).items():
            if key in ("name", "name:en", "short_name", "ref") or (is_country and is_name_key(key)):
                aliases[name_hash(value)].add(place)
            elif key.startswith("ISO3166"):
                aliases[name_hash(value.rpartition("-")[2])].add(place)
    return aliases


def _code_countries_by_states(columns: Table, parents: Parents) -> None:
    """A country without an ISO 3166 code takes the one with which most of its divisions' codes begin."""
    is_certain = columns["marks"] & Mark.CERTAIN_COUNTRY > 0
    coded = np.flatnonzero(is_certain)
    for country in np.flatnonzero((columns["kind"] == Kind.COUNTRY) & ~is_certain):
        codes, counts = np.unique(columns["country"][coded[parents[coded, 0] == country]], return_counts=True)
        if len(codes):
            columns["country"][country] = codes[counts.argmax()]
            columns["marks"][country] |= Mark.CERTAIN_COUNTRY


def _countries_by_codes(columns: Table, parents: Parents) -> None:
    """Put each place in the country of its code, unless it lies in a country whose code is unknown."""
    codes = _numbers(columns["country"])
    countries = np.flatnonzero((columns["kind"] == Kind.COUNTRY) & (codes != 0))
    countries = countries[np.argsort(columns["marks"][countries] & Mark.POLYGON, kind="stable")]
    by_code = np.full(2**16, NONE, np.int32)
    by_code[codes[countries]] = countries
    is_in_unknown = (parents[:, 0] != NONE) & (codes[parents[:, 0]] == 0)
    moved = (codes != 0) & (columns["level"] > _COUNTRY_LEVEL) & ~is_in_unknown
    parents[moved, 0] = by_code[codes[moved]]


def _stated_countries(columns: Table, aliases: dict[int, set[int]]) -> npt.NDArray[np.bytes_]:
    """The country that each place's own tags give, by code or by name."""
    stated = columns["country"].copy()
    by_name = np.flatnonzero((stated == b"") & (columns["lies_in"][:, 0] != 0))
    names, which = np.unique(columns["lies_in"][by_name, 0], return_inverse=True)
    codes = [
        {
            columns["country"][place]
            for place in aliases.get(name, ())
            if columns["kind"][place] == Kind.COUNTRY
        }
        for name in names.tolist()
    ]
    stated[by_name] = np.array([code.pop() if len(code) == 1 else b"" for code in codes], "S2")[which]
    return stated


def _countries_by_polygons(columns: Table, parents: Parents, stated: npt.NDArray[np.bytes_]) -> None:
    """The code of any division that contains a place beats its tags, unless it is a large division itself."""
    is_certain = columns["marks"] & Mark.CERTAIN_COUNTRY > 0
    is_settled = is_certain | ((stated != b"") & (columns["kind"] <= Kind.COUNTY))
    columns["country"] = stated
    for level in parents.T[::-1]:
        known = (level != NONE) & is_certain[level] & ~is_settled
        columns["country"][known] = stated[level[known]]


def _by_tags(
    columns: Table, parents: Parents, stated: npt.NDArray[np.bytes_], aliases: dict[int, set[int]], tier: str
) -> None:
    """Give places that lack a division of this tier the nearest one of the name that their tags give."""
    first, last, reach_km = _NAMED[tier]
    is_of_tier = (columns["kind"] >= first) & (columns["kind"] <= last)
    names, states = columns["lies_in"][:, TIERS.index(tier)], columns["lies_in"][:, TIERS.index("state")]
    asking = np.flatnonzero(names != 0)
    covers = np.r_[is_state_in(columns) if tier == "state" else is_of_tier, False]
    asking = asking[~covers[parents[asking]].any(axis=1)]
    countries = _numbers(np.where(stated != b"", stated, columns["country"]))

    # Neighbours with the same tags get the same answer, so only one of them asks.
    cells = [np.floor(columns[axis][asking] * 500 / reach_km) for axis in ("lat", "lon")]
    questions = np.array([names[asking], countries[asking], states[asking], *cells], np.int64)
    order = np.lexsort(questions)
    is_new = np.r_[True, np.diff(questions[:, order]).any(axis=0)][: len(order)]
    asking, askers = asking[order], asking[order[is_new]]

    divisions = np.flatnonzero(is_of_tier)
    extra = [
        (name, place)
        for name, found in aliases.items()
        for place in found
        if tier == "state" and is_of_tier[place]
    ]
    extra_names, extra_places = np.array(extra, np.int64).reshape(-1, 2).T
    keys = np.r_[columns["name"][divisions], columns["core"][divisions], extra_names]
    question, division = _join(names[askers], keys, np.r_[divisions, divisions, extra_places])
    asker = askers[question]
    km = distance_km(
        columns["lat"][asker], columns["lon"][asker], columns["lat"][division], columns["lon"][division]
    )
    same_country = (countries[asker] == countries[division]) & (countries[asker] != 0)
    in_doubt = (countries[asker] == 0) | (countries[division] == 0)
    fits = (same_country | in_doubt) & ((km <= reach_km) | (same_country & (tier == "state")))
    is_inexact = columns["name"][division] != names[asker]
    order = np.lexsort(
        (
            division,
            km,
            is_inexact,
            states[asker] != states[division],
            columns["kind"][division] != first if tier == "state" else fits,
            question,
        )
    )
    order = order[fits[order]]
    best = order[run_starts(question[order])]
    answers = np.full(len(askers), NONE)
    answers[question[best]] = division[best]

    found = answers[np.cumsum(is_new) - 1]
    valid = (found != NONE) & (columns["level"][found] < columns["level"][asking])
    asking, found = asking[valid], found[valid]
    slots = columns["level"][found] - _COUNTRY_LEVEL
    is_empty = parents[asking, slots] == NONE
    parents[asking[is_empty], slots[is_empty]] = found[is_empty]
    if tier == "state":  # a state that the tags name is finer evidence than a country's outline
        columns["country"][asking] = np.where(
            stated[asking] != b"", stated[asking], columns["country"][asking]
        )


def _join(
    wanted: npt.NDArray[np.uint32], keys: npt.NDArray[np.int64], values: Indexes
) -> tuple[Indexes, Indexes]:
    """Every pair of a position in `wanted` and a value with that key."""
    order = np.argsort(keys)
    starts, ends = (np.searchsorted(keys[order], wanted, side) for side in ("left", "right"))
    positions = np.repeat(np.arange(len(wanted)), ends - starts)
    within = np.arange(len(positions)) - np.searchsorted(positions, positions)
    return positions, values[order[starts[positions] + within]]


def _around_centres(columns: Table, parents: Parents) -> None:
    """An extract that has a city's centre, but none of its boundary, was cut from inside that city."""
    is_all_around = (columns["fault"] == Fault.NO_OUTLINE) & (
        columns["marks"] & (Mark.CENTRED | Mark.POLYGON) == Mark.CENTRED
    )
    divisions = np.flatnonzero(is_all_around & (columns["level"] <= 8))
    # Many such boundaries mean that the file was filtered, and say nothing.
    for division in divisions if len(divisions) <= 100 else ():
        lat, lon, level = (columns[column][division] for column in ("lat", "lon", "level"))
        peers = divisions[columns["level"][divisions] == level]
        if (
            distance_km(lat, lon, columns["lat"][peers], columns["lon"][peers]) < 10 * _AROUND_A_CENTRE_KM
        ).sum() > 1:
            continue
        near = np.flatnonzero(np.abs(columns["lat"] - lat) < 0.1)
        near = near[distance_km(lat, lon, columns["lat"][near], columns["lon"][near]) < _AROUND_A_CENTRE_KM]
        near = near[(columns["level"][near] > level) & (parents[near, level - _COUNTRY_LEVEL] == NONE)]
        parents[near, level - _COUNTRY_LEVEL] = division


def _inherit(parents: Parents) -> None:
    """What lies in a division lies in that division's divisions."""
    for slot in range(1, parents.shape[1]):
        inside = np.flatnonzero(parents[:, slot] != NONE)
        for above in range(slot):
            lacking = inside[parents[inside, above] == NONE]
            parents[lacking, above] = parents[parents[lacking, slot], above]


def _countries_by_neighbours(columns: Table, parents: Parents) -> None:
    """A place with no country takes that of a division above it, or that of nearly all the places around."""
    codes = _numbers(columns["country"]).copy()
    for level in parents.T:
        lacking = (codes == 0) & (level != NONE)
        codes[lacking] = codes[level[lacking]]
    # Where a country's outline is there, what lies outside it is abroad.
    has_outline = np.zeros(2**16, bool)
    has_outline[codes[(columns["kind"] == Kind.COUNTRY) & (columns["marks"] & Mark.POLYGON > 0)]] = True
    is_local = _is_located(columns) & (columns["kind"] > Kind.COUNTY) & (columns["kind"] != Kind.SEA)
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
