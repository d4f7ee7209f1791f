"""How alike a layer's elements and the world's places are: by reference, name, kind and distance."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import shapely

from geolinker.arrays import (
    BYTE_VALUES,
    Floats,
    Indexes,
    Mask,
    Records,
    among,
    distinct,
    joined,
    owners_of,
    positions_in,
    ranges,
    run_starts,
    take,
)
from geolinker.distance import distance_km
from geolinker.gazetteer.records import Trait, has_trait
from geolinker.ingest.arranging.nearby import Pairs, meeting, widened
from geolinker.ingest.arranging.places import has_mark, is_clipped
from geolinker.ingest.arranging.surroundings import Surroundings
from geolinker.ingest.arranging.world_names import NameFinder, name_finder
from geolinker.ingest.elements import NAME, Mark, Table
from geolinker.ingest.reading.catalogue import Catalogue
from geolinker.ingest.workspace import Workspace
from geolinker.kinds import (
    DIVISIONS,
    FACILITIES,
    LARGE_DIVISIONS,
    LOCAL_DIVISIONS,
    LOCATIONS,
    NATURE,
    ROADS,
    SETTLEMENTS,
    Kind,
    kinds,
)
from geolinker.names.generics import SENSES
from geolinker.names.indexing import CODE_ROLES, USUAL_ROLES, Role

# A place of the world and an element that may be the same place.
LIKENESS = np.dtype(
    [("world", "i8"), ("element", "i8"), ("score", "f8"), ("km", "f8"), ("by_reference", "?")]
)


class _Rule(NamedTuple):
    """A place of the world of these kinds may be a namesake element of those, within this distance."""

    in_world: Iterable[Kind]
    in_layer: Iterable[Kind]
    km: float
    misfit: float = 0  # taken from the score
    is_strict: bool = False  # a generic word may only be left out if it names the other's kind
    is_sized: bool = False  # the element must be a boundary, of about the same size


TOWNS = kinds("city town village")
_SMALL_PLACES = LOCAL_DIVISIONS - kinds("city municipality")
_WATERS = kinds("sea bay lake")
_LAND = NATURE - _WATERS
_NAMED_AFTER_OTHERS = kinds("stop parking entrance sign junction rest_area station bus_station")
_SIGHTS = (FACILITIES - _NAMED_AFTER_OTHERS - kinds("hotel restaurant shop office school")) | kinds(
    "bridge forest nature_reserve waterfall spring beach landform locality other_area"
)
# The first rule that has both kinds applies.
_RULES = [
    *(_Rule([kind], [kind], 30) for kind in LARGE_DIVISIONS),
    *(_Rule([kind], [kind], 10) for kind in NATURE | kinds("river airport")),
    _Rule(TOWNS, TOWNS, 10),
    _Rule(LOCAL_DIVISIONS, SETTLEMENTS, 10, misfit=0.5),
    _Rule(_SMALL_PLACES, kinds("suburb hamlet"), 5, misfit=1),
    _Rule([Kind.CITY], [Kind.SUBURB], 5, misfit=1.5),
    _Rule(_SMALL_PLACES, kinds("neighbourhood locality"), 3, misfit=2),
    _Rule(_SMALL_PLACES, [Kind.OTHER_AREA], 1, misfit=3, is_strict=True),
    _Rule([Kind.STATE], kinds("county region"), 10, misfit=1, is_sized=True),
    _Rule([Kind.COUNTY], SETTLEMENTS, 10, misfit=1, is_strict=True, is_sized=True),
    _Rule([Kind.COUNTY], kinds("state region suburb"), 10, misfit=2, is_sized=True),
    _Rule([Kind.STATE], SETTLEMENTS, 5, misfit=2, is_strict=True, is_sized=True),
    _Rule(TOWNS | {Kind.REGION}, kinds("state county"), 5, misfit=3, is_strict=True, is_sized=True),
    *(_Rule([kind], [kind], 2) for kind in Kind),
    _Rule(_WATERS, _WATERS, 10, misfit=1, is_strict=True),
    _Rule(_LAND, _LAND, 5, misfit=2, is_strict=True),
    _Rule(ROADS, ROADS, 1, misfit=1, is_strict=True),
    _Rule(_SIGHTS, _SIGHTS, 1.5, misfit=2, is_strict=True),
]
_UNRULED = _Rule((), (), 0, misfit=5)  # only a reference makes such kinds one place
_FIT = np.dtype([("km", "f8"), ("misfit", "f8"), ("is_strict", "?"), ("is_sized", "?")])

_FOR_A_REFERENCE, _FOR_THE_ITEM, _FOR_A_NAME = 3, 4, 4  # an item is a reference too, and so gets both
_AGAINST_OTHER_ITEM, _AGAINST_UNUSUAL_NAME, _AGAINST_CUT_NAME, _AGAINST_FORMER = 1.5, 0.7, 0.2, 2
_AGAINST_TENFOLD_SIZE = 0.5
_PLACES_A_TASK = 30_000  # of the world, for each share into which the names are divided
_REFERENCE_KM = 150
_BEYOND_FRAGMENT_KM = 15  # how much further a clipped boundary's town may be than a whole one's
_VAGUE_SHARE = 0.2  # of its radius, by which two maps may differ on where a range or a sea ends
_SIZE_RATIO = 2.5
_GUESSED_RADIUS_KM = 8  # the world's radius for a county that has too few towns to tell


def _fits() -> Records:
    fits = np.zeros((max(Kind) + 1,) * 2, _FIT)
    for rule in [_UNRULED._replace(in_world=Kind, in_layer=Kind), *reversed(_RULES)]:
        fits[np.ix_(list(rule.in_world), list(rule.in_layer))] = tuple(
            getattr(rule, f) for f in _FIT.fields or ()
        )
    return fits


def _named_kinds() -> Mask:
    """By the number of a generic word's sense and by kind: whether the word names it. 0 is no word."""
    names = np.zeros((BYTE_VALUES, BYTE_VALUES), bool)
    names[0] = True
    for sense in SENSES.values():
        names[sense.number, list(sense.kinds)] = True
    return names


_FITS, _WORD_NAMES = _fits(), _named_kinds()


def likenesses(catalogue: Catalogue, world: Surroundings, workspace: Workspace) -> Records:
    """LIKENESS rows, with each pair at most once."""
    elements = catalogue.elements
    by_reference, (by_name, name_scores) = (
        _referring(catalogue, world),
        _namesakes(catalogue, world, workspace),
    )
    shape = len(world.places) + 1, len(elements) + 1
    numbers: Indexes = np.r_[np.ravel_multi_index(by_reference, shape), np.ravel_multi_index(by_name, shape)]
    order = numbers.argsort()
    starts = run_starts(numbers[order])
    found = np.zeros(len(starts), LIKENESS)
    found["world"], found["element"] = np.unravel_index(numbers[order[starts]], shape)
    found["by_reference"] = np.minimum.reduceat(order, starts) < len(by_reference[0])
    found["score"] = np.maximum.reduceat(np.r_[np.zeros(len(by_reference[0])), name_scores][order], starts)
    theirs, ours = take(world.columns, found["world"]), take(elements, found["element"])
    fit = _FITS[theirs["kind"], ours["kind"]]
    found["km"] = _gaps(world, found["world"], ours)

    reach = fit["km"] + _BEYOND_FRAGMENT_KM * (is_clipped(ours) & has_mark(ours, Mark.BOUNDARY))
    reach += _VAGUE_SHARE * theirs["radius"] * (is_clipped(ours) & among(ours["kind"], kinds("region sea")))
    is_namesake = (
        (found["score"] > 0) & (found["km"] <= reach) & (~fit["is_sized"] | _alike_in_size(theirs, ours))
    )
    found["by_reference"] &= has_trait(ours, Trait.OWN) | _may_refer(theirs, ours, fit["km"] > 0)
    found["by_reference"] &= (found["km"] <= _REFERENCE_KM) | among(
        theirs["kind"], kinds("continent country")
    )
    have_items = (theirs["wikidata"] != 0) & (ours["wikidata"] != 0)
    is_same_item = theirs["wikidata"] == ours["wikidata"]
    size_ratio = (ours["radius"] + 1) / (theirs["radius"] + 1)
    found["score"] += (
        _FOR_A_REFERENCE * found["by_reference"]
        + np.where(is_same_item, _FOR_THE_ITEM, -_AGAINST_OTHER_ITEM) * have_items
        - fit["misfit"]
        - _AGAINST_FORMER * has_trait(ours, Trait.FORMER)
        - _AGAINST_TENFOLD_SIZE * np.abs(np.log10(size_ratio)) * (theirs["radius"] > 0)
        - np.minimum(found["km"] / np.maximum(reach, 1), 1)
    )
    return take(found, (is_namesake | found["by_reference"]) & ~has_trait(ours, Trait.ALIAS))


def _referring(catalogue: Catalogue, world: Surroundings) -> Pairs:
    """The pairs that share a Wikidata item, a Wikipedia title, an ISO 3166 code or a URL."""
    keys: Indexes = np.r_[world.references["id"], world.columns["id"]]
    rows = np.r_[world.references["element"], np.arange(len(world.places))]
    references = take(catalogue.references, catalogue.references["id"].argsort())
    starts = references["id"].searchsorted(keys)
    counts = references["id"].searchsorted(keys, "right") - starts
    return rows[owners_of(counts)], catalogue.positions(references["element"][ranges(starts, counts)])


def _may_refer(theirs: Table, ours: Table, has_rule: Mask) -> Mask:
    """Mappers also put a town's item on its station, its signs and its town hall."""
    are_areas = among(theirs["kind"], LOCATIONS) & among(ours["kind"], LOCATIONS)
    are_features = ~among(theirs["kind"], DIVISIONS) & ~among(ours["kind"], DIVISIONS | _NAMED_AFTER_OTHERS)
    are_sights = among(theirs["kind"], _SIGHTS) & among(ours["kind"], _SMALL_PLACES)
    is_in_a_country = (theirs["kind"] == Kind.COUNTRY) & among(
        ours["kind"], LOCAL_DIVISIONS | {Kind.OTHER_AREA}
    )
    return np.asarray((has_rule | are_areas | are_features | are_sights) & ~is_in_a_country)


def _namesakes(catalogue: Catalogue, world: Surroundings, workspace: Workspace) -> tuple[Pairs, Floats]:
    """The pairs of kinds that fit, which share a name and whose boxes are near, and that name's score."""
    elements = catalogue.elements
    is_kind_wanted = _FITS["km"][:, np.flatnonzero(np.bincount(elements["kind"]))].max(axis=1, initial=0) > 0
    find_names = name_finder(world, is_kind_wanted, workspace)
    located = take(world.columns, world.placed_by)
    farthest = _FITS["km"].max(axis=1)[world.columns["kind"]] + _BEYOND_FRAGMENT_KM
    boxes = widened(located["box"].astype(float), farthest + located["radius"])

    def in_buckets(buckets: list[int]) -> tuple[Indexes, Indexes, Floats]:
        ours, theirs = _shared_names(catalogue, buckets, find_names)
        first, second = meeting(
            theirs["id"], boxes[theirs["element"]], ours["id"], elements["box"][ours["element"]]
        )
        return _fitting(world, take(theirs, first), elements, take(ours, second))

    buckets = catalogue.names.buckets() if world.places else []
    count = len(world.places) // _PLACES_A_TASK + 1
    shares = workspace.mapped(in_buckets, [buckets[start::count] for start in range(count)])
    rows, positions, scores = map(np.concatenate, zip(*shares, strict=True))
    return (rows, positions), scores


def _fitting(
    world: Surroundings, theirs: Table, elements: Table, ours: Table
) -> tuple[Indexes, Indexes, Floats]:
    """Of these pairs of NAME rows, those that fit: the world's row, the element's position and the score."""
    their_kind, our_kind = world.columns["kind"][theirs["element"]], elements["kind"][ours["element"]]
    fit = _FITS[their_kind, our_kind]
    words_fit = _WORD_NAMES[theirs["generic"], our_kind] & _WORD_NAMES[ours["generic"], their_kind]
    is_code = among(theirs["role"], CODE_ROLES) | among(ours["role"], CODE_ROLES)
    is_airport_code = (their_kind == Kind.AIRPORT) & (theirs["role"] == ours["role"])
    kept = (fit["km"] > 0) & (words_fit | ~fit["is_strict"]) & (~is_code | is_airport_code)
    # In some language, today's division has the name of an informal region or a former state near it.
    is_division = has_mark(elements, Mark.BOUNDARY)[ours["element"]]
    kept &= ~((their_kind == Kind.REGION) & is_division & (ours["role"] == Role.TRANSLATION))
    scores = np.full(len(kept), float(_FOR_A_NAME))
    for names in (theirs, ours):
        scores -= _AGAINST_UNUSUAL_NAME * ~among(names["role"], USUAL_ROLES)
        scores -= _AGAINST_CUT_NAME * (names["generic"] > 0)
    return theirs["element"][kept], ours["element"][kept], scores[kept]


def _shared_names(catalogue: Catalogue, buckets: list[int], find_names: NameFinder) -> tuple[Table, Table]:
    """The NAME rows of the layer and of the world, whose ids both have. The layer's elements are positions.

    A former name of the layer is left out: it is often that of an absorbed town.
    """
    of_layer, of_world = [], []
    for bucket in buckets:
        ours = catalogue.names_in(bucket).rows
        ours = take(ours, ours["role"] != Role.FORMER)
        of_world.append(theirs := find_names(distinct(ours["id"])))
        of_layer.append(take(ours, positions_in(distinct(theirs["id"]), ours["id"])[0]))
    ours = joined(of_layer, NAME)
    ours["element"] = catalogue.positions(ours["element"])
    return ours, joined(of_world, NAME)


def _gaps(world: Surroundings, rows: Indexes, elements: Table) -> Floats:
    """The km between each of these places and its element, from edge to edge."""
    rows = world.placed_by[rows]
    theirs, outlines = take(world.columns, rows), world.outlines[rows]
    drawn = np.flatnonzero(~shapely.is_missing(outlines))
    lines = shapely.shortest_line(
        outlines[drawn], shapely.points(elements["lon"][drawn], elements["lat"][drawn])
    )
    theirs["lon"][drawn], theirs["lat"][drawn] = shapely.get_coordinates(shapely.get_point(lines, 0)).T
    theirs["radius"][drawn] = 0
    between = distance_km(theirs["lat"], theirs["lon"], elements["lat"], elements["lon"])
    return np.asarray((between - theirs["radius"] - elements["radius"]).clip(0))


def _alike_in_size(theirs: Table, ours: Table) -> Mask:
    """A county's radius in the world is only that of its towns, so the boundary may be any larger."""
    is_county = theirs["kind"] == Kind.COUNTY
    is_large_enough = theirs["radius"] <= _SIZE_RATIO * ours["radius"] + _GUESSED_RADIUS_KM * is_county
    is_small_enough = (ours["radius"] <= _SIZE_RATIO * theirs["radius"]) | (
        is_county & (ours["kind"] != Kind.STATE)
    )
    return np.asarray(has_mark(ours, Mark.BOUNDARY) & is_large_enough & is_small_enough)
