"""What lies at a point: the places and divisions that hold it."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np

from geolinker.arrays import Indexes, among, take
from geolinker.distance import distance_km
from geolinker.documents.model import Link, PlaceSummary
from geolinker.errors import InputError
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import ENTRY, PARENT_SLOTS, Circle, Entries, Point, Trait, has_trait
from geolinker.kinds import DIVISIONS, LINES, LOCAL_DIVISIONS, SETTLEMENTS, Kind
from geolinker.linking.addresses.sites import CONFIRMED, NEARBY, part_of
from geolinker.linking.geometry import POINT_KM, in_country, lies_in, radius_km
from geolinker.linking.kind_fit import IS_DIVISION

_HOLDING_DIVISIONS = DIVISIONS - {Kind.CONTINENT}
_HOLDING_PLACES = frozenset(Kind) - LINES - {Kind.CONTINENT, Kind.OTHER_AREA}
_LEVELS = {Kind.COUNTY: 1, Kind.STATE: 2, Kind.COUNTRY: 3, Kind.REGION: 4, Kind.SEA: 4}
_INHABITED = tuple(sorted(LOCAL_DIVISIONS - {Kind.LOCALITY}))
_WIDEST_SETTLEMENT_KM = 10
_SETTLEMENTS_TRIED = 12
# With a fraction or a degree sign, since two whole numbers may be anything.
_DEGREES = r"(?:[NSEW] ?)?[-+−]?\d{1,3}(?:[.,]\d+ ?°?| ?[°º˚][\d .,'′’‘´\"″”“]{0,20}) ?[NSEW]?"
_COORDINATES = re.compile(rf"\s*(?:POINT ?)?[(\[]?{_DEGREES}[,;/ ] ?{_DEGREES}[)\]]?\s*", re.IGNORECASE)


def point_written(name: str) -> Point | None:
    """Of a name that is only a latitude and a longitude."""
    if not _COORDINATES.fullmatch(name):
        return None
    from geolinker.documents.formats.tables import cell_point

    try:
        point = cell_point(name)
    except InputError:
        return None
    return Point(*point) if point and any(point) else None


def entries_at(gazetteer: Gazetteer, points: Sequence[Point]) -> tuple[Entries, list[PlaceSummary]]:
    """For each point, the entry that a building there would have, and its country and divisions."""
    settings, numbers = _holders(gazetteer, points, _HOLDING_DIVISIONS)
    places = gazetteer.places({place for holders in settings for place in holders["place"].tolist()})
    entries, summaries = np.zeros(len(settings), ENTRY), []
    for entry, holders in zip(entries, settings, strict=True):
        parents = holders["identity"][::-1][:PARENT_SLOTS]
        entry["parents"][: len(parents)] = parents
        if len(in_a_country := holders[holders["country"] != b""]):
            entry["country"], entry["other_country"] = in_a_country[["country", "other_country"]][0]
        names = list(dict.fromkeys(places[place].name for place in holders["place"].tolist()))
        summaries.append(PlaceSummary(country_code=entry["country"].decode() or None, divisions=names))
    entries = entries[numbers]
    entries["lat"], entries["lon"] = np.array(points, float).reshape(-1, 2).T
    entries["kind"] = Kind.BUILDING
    return entries, [summaries[number] for number in numbers.tolist()]


def places_at(gazetteer: Gazetteer, points: Sequence[Point]) -> list[list[Link]]:
    """For each point, a link to each place that holds it, the smallest first."""
    settings, numbers = _holders(gazetteer, points, _HOLDING_PLACES)
    circles = [Circle(*point, _WIDEST_SETTLEMENT_KM, _INHABITED) for point in points]
    around, counts, _ = gazetteer.around(circles, _SETTLEMENTS_TRIED)
    found = []
    for point, number, (start, end) in zip(points, numbers, pairwise([0, *counts.cumsum()]), strict=True):
        holders = settings[number]
        settlement = _settlement_at(point, around[start:end], holders)
        is_smaller = holders["radius"] < radius_km(settlement).max(initial=0)
        is_smaller &= ~among(holders["kind"], frozenset(_LEVELS))
        found.append(np.concatenate([holders[is_smaller], settlement, holders[~is_smaller]]))
    places = gazetteer.places({place for entries in found for place in entries["place"].tolist()})
    links: list[list[Link]] = []
    for point, number, entries in zip(points, numbers, found, strict=True):
        links.append([])
        held, is_division = settings[number]["place"], IS_DIVISION[entries["kind"]].tolist()
        named = [places[place] for place in entries["place"].tolist()]
        for at, place in enumerate(named):
            is_held = place.id in held
            link = part_of(place, *point, 0, f"the point is {'in' if is_held else 'at or near'} it")
            link.confidence = CONFIRMED if is_held else NEARBY
            larger = [
                other.name
                for other, counts in zip(named[at + 1 :], is_division[at + 1 :], strict=True)
                if counts
            ]
            if link.place and len(larger) >= len(place.divisions):
                link.place.divisions = list(dict.fromkeys(larger))
            links[-1].append(link)
    return links


def _holders(
    gazetteer: Gazetteer, points: Sequence[Point], kinds: Collection[Kind]
) -> tuple[list[Entries], Indexes]:
    """The distinct sets of areas that hold the points, each smallest first, and which set each point has."""
    areas, counts = gazetteer.holding(points, kinds)
    ids = areas["place"].tolist()
    known: dict[tuple[int, ...], int] = {}
    settings: list[Entries] = []
    numbers = []
    for start, end in pairwise([0, *counts.cumsum().tolist()]):
        numbers.append(known.setdefault(tuple(ids[start:end]), len(known)))
        if len(known) > len(settings):
            settings.append(_without_strays(areas[start:end]))
    return settings, np.array(numbers, np.int64)


def _without_strays(holders: Entries) -> Entries:
    """The world's outlines are coarse, so near a border they yield to an extract's. Exclaves make a commune
    wider than its district, so the order goes by level first."""
    is_coarse = has_trait(holders, Trait.WORLD | Trait.OUTSIDE)
    if len(exact := holders[~is_coarse & (holders["country"] != b"")]):
        holders = holders[
            ~is_coarse | (holders["country"] == b"") | in_country(exact[:1], holders["country"])
        ]
    return take(holders, np.argsort([_LEVELS.get(k, 0) for k in holders["kind"].tolist()], kind="stable"))


def _settlement_at(point: Point, around: Entries, holders: Entries) -> Entries:
    """Of those that are mapped only as points, the one whose usual reach best covers this one, if any."""
    around = around[around["radius"] <= POINT_KM]
    if len(divisions := holders[IS_DIVISION[holders["kind"]]]):
        is_local = ~has_trait(around, Trait.WORLD) & has_trait(divisions[:1], Trait.WORLD)
        around = around[lies_in(around, divisions[:1]) | is_local]
    km = distance_km(*point, around["lat"], around["lon"])
    towns = holders[among(holders["kind"], SETTLEMENTS)]
    is_nearer = km < distance_km(*point, towns["lat"], towns["lon"]).min(initial=np.inf)
    around, share = around[is_nearer], (km / radius_km(around))[is_nearer]
    return take(around, np.flatnonzero(share <= share.min(initial=1))[:1])
