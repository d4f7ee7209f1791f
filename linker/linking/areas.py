"""What `within` and `near` mean: a hard limit on where an answer lies, and a hint."""

import math
import re
import threading
from collections.abc import Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from cachetools import LRUCache, cachedmethod

from geolinker.arrays import Mask, among, joined
from geolinker.distance import EARTH_RADIUS_KM
from geolinker.errors import InputError
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import ENTRY, Box, Circle, Entries, Trait, has_trait, prominence
from geolinker.kinds import (
    LARGE_DIVISIONS,
    SETTLEMENTS,
    Kind,
    kinds,
)
from geolinker.linking.fields import is_in_no_division
from geolinker.linking.geometry import between, in_country, lies_in, point_entry, positions, radius_km
from geolinker.linking.kind_fit import IS_LOC
from geolinker.linking.qualifiers import places_called
from geolinker.names.folding import fold
from geolinker.names.indexing import CODE_ROLES, Role

if TYPE_CHECKING:
    from shapely import Geometry

_NUMBERS = re.compile(r"\s*[-+]?[\d.]+(?:\s*[,\s]\s*[-+]?[\d.]+)+\s*")
_ISO_CODE = re.compile(r"[A-Za-z]{2,3}|[A-Za-z]{2}-[A-Za-z\d]{1,3}")
_LEAST_RADIUS_KM = 1
_LARGER_THAN = {
    Kind.CONTINENT: kinds(""),
    Kind.COUNTRY: kinds("continent"),
    Kind.STATE: kinds("continent country"),
    Kind.COUNTY: kinds("continent country state"),
}
_LARGEST_FIRST = (
    "continent country state county municipality city town village hamlet suburb neighbourhood locality"
)
_DEPTH = {label: depth for depth, label in enumerate(_LARGEST_FIRST.split())}
_MOST_REMEMBERED = 10_000
_MOST_NAMESAKES, _MOST_NAMESAKES_TO_NARROW = 200, 1000
_DECISIVE = 1000  # more than any prominence
_EVERY_CONTINENT = Circle(0, 0, math.pi * EARTH_RADIUS_KM, (Kind.CONTINENT,))
_SPECK_SQUARE_DEGREES = 1e-7  # a smaller outline only marks a position


class Area(NamedTuple):
    """A box, a country by its code, or a place of the gazetteer with its outline if it has one."""

    box: Box | None = None
    country: bytes = b""
    place: Entries | None = None
    outline: "Geometry | None" = None
    other_continents: "Geometry | None" = None  # where it is one

    def holds(self, entries: Entries) -> Mask:
        lat, lon = entries["lat"], entries["lon"]
        is_located = ~has_trait(entries, Trait.ADRIFT)
        if self.box:
            return self.box.holds(entries) & is_located
        if self.place is None:
            return in_country(entries, self.country)
        inside: Mask = lies_in(entries, self.place) | (entries["identity"] == self.place["identity"])
        # A country is not inside the province where its point happens to be.
        level = self.place["kind"][0]
        unsettled = is_located & ~inside & ~among(entries["kind"], _LARGER_THAN.get(level, LARGE_DIVISIONS))
        if level == Kind.COUNTRY:
            unsettled &= entries["country"] == b""
        if self.outline is not None:
            import shapely

            inside[unsettled] = shapely.intersects_xy(self.outline, lon[unsettled], lat[unsettled])
            if self.other_continents is not None:
                offshore = unsettled & ~inside & (entries["country"] != b"")
                inside[offshore] = self._is_nearest_continent(entries[offshore])
            return inside
        if level in (Kind.COUNTRY, Kind.STATE, Kind.COUNTY):
            unsettled &= is_in_no_division(entries)
        reach = np.maximum(radius_km(self.place), _LEAST_RADIUS_KM)
        return np.asarray(
            inside | (unsettled & (between(positions(entries), positions(self.place)) <= reach))
        )

    def _is_nearest_continent(self, entries: Entries) -> Mask:
        """The outlines of continents are so coarse that they miss islands, and many a port."""
        import shapely

        is_nearest: Mask = ~shapely.intersects_xy(self.other_continents, entries["lon"], entries["lat"])
        points = shapely.points(entries["lon"][is_nearest], entries["lat"][is_nearest])
        own, others = (shapely.distance(land, points) for land in (self.outline, self.other_continents))
        is_nearest[is_nearest] = own <= others
        return is_nearest


class Limits(NamedTuple):
    """Where a cluster's answer has to be. Only the cells of a column give a hint or are unknown."""

    areas: tuple[Area, ...] = ()
    hint: Entries | None = None  # an area that is mapped only as a point
    unknown: tuple[str, ...] = ()


NO_LIMITS = Limits()


def within_all(areas: Sequence[Area], entries: Entries) -> Mask:
    inside = np.ones(len(entries), bool)
    for area in areas:
        inside &= area.holds(entries)
    return inside


class AreaFinder:
    """Reads limits and hints against one generation of a gazetteer, and remembers them."""

    def __init__(self, gazetteer: Gazetteer) -> None:
        self._gazetteer = gazetteer
        self._areas: LRUCache[object, tuple[Area, ...]] = LRUCache(_MOST_REMEMBERED)
        self._outlines: LRUCache[object, Geometry | None] = LRUCache(_MOST_REMEMBERED)
        self._cache_lock = threading.Lock()

    def areas(self, limits: tuple[str, ...]) -> tuple[Area, ...]:
        """The areas that the limits name. One helps to read another: "Georgia" with "US" is the state."""
        return self._read_together(limits) if limits else ()

    def limits(self, typed: tuple[str, ...], cells: tuple[str, ...], name: str) -> Limits:
        """Of a cluster with this name: those that were given for the whole run, and its own."""
        return Limits(self.areas((*typed, *cells))) if typed or cells else NO_LIMITS

    def places_meant(self, text: str) -> Entries:
        """The places that a code or a name may stand for as an area, the largest division first."""
        code = text.strip().upper()
        coded = self._gazetteer.places_by_code(code) if _ISO_CODE.fullmatch(code) else []
        named = self._named(text)
        named = named[IS_LOC[named["kind"]]] if IS_LOC[named["kind"]].any() else named
        level = [_DEPTH.get(Kind(kind).label, len(_DEPTH)) for kind in named["kind"]]
        # Two capitals are a code: "EU" is neither the town of Eu, nor the United States in French.
        is_code = len(code) == len("EU") and code == text.strip() and code.isascii()
        is_spelt = is_code & among(named["kind"], SETTLEMENTS) & ~among(named["role"], CODE_ROLES)
        named = named[np.lexsort((-prominence(named), np.array(level), is_spelt))]
        named = named[named["role"] != Role.TRANSLATION] if is_code else named
        places = joined([self._gazetteer.main_entries([place.id for place in coded]), named], ENTRY)
        return places[np.sort(np.unique(places["place"], return_index=True)[1])]

    def area_of(self, place: Entries) -> Area:
        area = Area(place=place, outline=self._outline(int(place["place"][0])))
        if area.outline is None or place["kind"][0] != Kind.CONTINENT:
            return area
        import shapely

        continents = self._gazetteer.around([_EVERY_CONTINENT], _MOST_NAMESAKES)[0]
        others = continents[continents["identity"] != place["identity"]]
        land = shapely.multipolygons(shapely.get_parts(list(map(self._outline, others["place"].tolist()))))
        shapely.prepare(land)
        return area._replace(other_continents=land)

    @cachedmethod(attrgetter("_outlines"), lock=attrgetter("_cache_lock"))
    def _outline(self, place: int) -> "Geometry | None":
        import shapely

        parts = shapely.get_parts(shapely.get_parts(self._gazetteer.geometries([place]).get(place)))
        polygons = parts[shapely.get_dimensions(parts) == 2]
        if shapely.area(polygons).sum() < _SPECK_SQUARE_DEGREES:
            return None
        outline = shapely.multipolygons(polygons)
        if not outline.is_valid:  # the members of a group may overlap
            outline = shapely.union_all(shapely.make_valid(polygons))
        shapely.prepare(outline)
        return outline

    def hint(self, text: str, areas: Sequence[Area] = ()) -> Entries:
        """The one entry that a `near` value stands for."""
        numbers = _numbers(text)
        if numbers:
            if len(numbers) != 2 or abs(numbers[0]) > 90 or abs(numbers[1]) > 180:
                raise InputError(f"'{text}' is not a point. Write LAT,LON in degrees, such as 47.14,9.52.")
            return point_entry(*numbers)
        places = self._named(text)
        if not len(places):
            raise InputError(f"The gazetteer has no place called '{text}' to be near. Give LAT,LON instead.")
        return places[[np.argmax(prominence(places) + _DECISIVE * within_all(areas, places))]]

    @cachedmethod(attrgetter("_areas"), lock=attrgetter("_cache_lock"))
    def _read_together(self, limits: tuple[str, ...]) -> tuple[Area, ...]:
        meanings = [self.meanings(text) for text in limits]
        chosen = [options[0] for options in meanings]
        for position, options in enumerate(meanings):
            others = chosen[:position] + chosen[position + 1 :]
            agreeing = (area for area in options if all(_nested(area, other) for other in others))
            chosen[position] = next(agreeing, options[0])
        return tuple(map(self._with_outline, chosen, limits))

    def meanings(self, text: str) -> list[Area]:
        """What a limit may mean, the largest division first."""
        if numbers := _numbers(text):
            return [Area(box=_box(text, numbers))]
        code, places = text.strip().upper(), self.places_meant(text)
        meanings = [Area(place=places[[position]]) for position in range(len(places))]
        # An extract of one city lacks its country, but its entries still carry the country's code.
        may_be_a_country = len(code) == len("FI") and code.isalpha() and not self._gazetteer.has_world
        if may_be_a_country and not self._gazetteer.places_by_code(code):
            meanings.insert(0, Area(country=code.encode()))
        if not meanings:
            raise InputError(
                f"The gazetteer has no area called '{text}'."
                " Give a name that it has, an ISO 3166 code, or WEST,SOUTH,EAST,NORTH."
            )
        return meanings

    def _named(self, text: str) -> Entries:
        """The places of a name. Whatever follows a comma narrows them."""
        whole = places_called(self._gazetteer, [fold(text)], _MOST_NAMESAKES)[0]
        name, _, outer = text.partition(",")
        if len(whole) or not fold(outer):
            return whole
        places = places_called(self._gazetteer, [fold(name)], _MOST_NAMESAKES_TO_NARROW)[0]
        return places[within_all(self.areas((outer.strip(),)), places)]

    def _with_outline(self, area: Area, text: str) -> Area:
        if area.place is None:
            return area
        kind, area = area.place["kind"][0], self.area_of(area.place)
        if area.outline is None and kind in (Kind.CONTINENT, Kind.REGION, Kind.SEA):
            raise InputError(f"The gazetteer has no outline of '{text}'. Give a country or a box instead.")
        return area


def _nested(one: Area, other: Area) -> bool:
    if one.place is None and other.place is None:
        return not (one.country and other.country) or one.country == other.country
    return any(
        inner.place is not None and outer.holds(inner.place)[0]
        for inner, outer in ((one, other), (other, one))
    )


def _numbers(text: str) -> list[float]:
    try:
        return (
            [float(number) for number in text.replace(",", " ").split()] if _NUMBERS.fullmatch(text) else []
        )
    except ValueError:
        return []


def _box(text: str, numbers: list[float]) -> Box:
    if len(numbers) == 4:
        box = Box(*numbers)
        if -90 <= box.south <= box.north <= 90 and max(abs(box.west), abs(box.east)) <= 180:
            return box
    raise InputError(
        f"'{text}' is not a box. Write WEST,SOUTH,EAST,NORTH in degrees, such as 9.4,47,9.7,47.3."
    )
