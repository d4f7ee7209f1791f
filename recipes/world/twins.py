"""Adding features and landmarks to the world so that no place comes twice."""

from collections import defaultdict
from collections.abc import Iterable

import shapely

from geolinker.kinds import LARGE_DIVISIONS, Kind
from recipes.world.names import is_part, key_of
from recipes.world.place_builder import PlaceBuilder
from recipes.world.shapes import KM_PER_DEGREE, km_between

_TOWNS = frozenset({Kind.CITY, Kind.TOWN, Kind.VILLAGE, Kind.SUBURB, Kind.NEIGHBOURHOOD, Kind.LOCALITY})
_LANDS = frozenset(
    {Kind.REGION, Kind.ISLAND, Kind.CAPE, Kind.VALLEY, Kind.LANDFORM, Kind.FOREST, Kind.MOUNTAIN}
)
_WATERS = frozenset({Kind.SEA, Kind.BAY, Kind.LAKE})
_SAME_OUTLINE, _LOOSE_OUTLINE = 0.88, 0.6  # shares of the larger area
_SMALL_SQUARE_DEGREES = 1
_NEAR_KM, _VERY_NEAR_KM = 10, 3


class Places:
    """The places so far, which a new one joins or is merged into."""

    def __init__(self, places: Iterable[PlaceBuilder]) -> None:
        self.all: list[PlaceBuilder] = []
        self.by_url: dict[str, PlaceBuilder] = {}
        self.by_name: dict[str, list[PlaceBuilder]] = defaultdict(list)
        for place in places:
            if not place.merged_into:
                self.all.append(place)
                self._index(place)

    def add(self, place: PlaceBuilder, twin: PlaceBuilder | None = None) -> PlaceBuilder:
        """Returns the place that stands for it, which is the `twin` if one is known already."""
        namesakes = (other for key in _main_keys(place) for other in self.by_name.get(key, ()))
        twin = twin or next((other for other in namesakes if are_twins(place, other)), None)
        known = self.by_url.get(place.url)
        if known and "Special:Search" in place.url:  # only a name is shared
            place.urls = [f"{place.url}_{round(place.lat, 1)}_{round(place.lon, 1)}"]
        elif known:
            twin = known
        if twin:
            if twin.kind in _TOWNS:
                place.shape, place.radius_km = None, 0
            # A town's ward, or the island that a state covers, has an item of its own.
            if (
                "wikidata.org" in twin.url
                or twin.kind in _TOWNS
                or (place.kind is Kind.ISLAND and twin.kind is not Kind.ISLAND)
            ):
                place.urls = [url for url in place.urls if "wikidata.org" not in url]
            if twin.kind is place.kind is Kind.RIVER and twin.shape and place.shape:
                twin.shape = shapely.line_merge(twin.shape.union(place.shape))
            twin.absorb(place)
        else:
            self.all.append(place)
        self._index(place.whole)
        return place.whole

    def _index(self, place: PlaceBuilder) -> None:
        for url in place.urls:
            self.by_url.setdefault(url, place)
        for key in _main_keys(place):
            self.by_name[key].append(place)


def _main_keys(place: PlaceBuilder) -> list[str]:
    tags = ("name:en",) if place.kind in _TOWNS else ("name:en", "official_name", "short_name", "alt_name")
    return list(
        dict.fromkeys(map(key_of, [place.name, *(name for tag in tags for name in place.names.get(tag, ()))]))
    )


def town_of(mark: PlaceBuilder, namesakes: Iterable[PlaceBuilder]) -> PlaceBuilder | None:
    """The settlement that a listed town, district or site is, among those with one of its names."""
    if mark.kind not in _TOWNS | {Kind.HISTORIC}:
        return None
    preference = {}
    for town in namesakes:
        is_own_name = key_of(mark.name) in _main_keys(town) or key_of(town.name) in mark.name_keys()
        km = km_between(mark.lon, mark.lat, town.lon, town.lat)
        if mark.kind is Kind.HISTORIC:  # the village beside a site is another place
            is_same = (
                km <= _VERY_NEAR_KM
                and town.kind is not Kind.VILLAGE
                and key_of(mark.name) == key_of(town.name)
            )
        elif is_own_name:
            is_same = km <= _NEAR_KM
        else:  # Old Delhi is among Delhi's names, and is only a part of it
            is_same = km <= _VERY_NEAR_KM and not is_part(town.name, mark.name)
        if is_same:
            preference[town] = is_own_name, town.population
    return max(preference, key=preference.__getitem__, default=None)


def are_close(place: PlaceBuilder, other: PlaceBuilder, km: float) -> bool:
    """Whether their outlines, or else their points, come this near."""
    shapes = (each.shape or shapely.Point(each.lon, each.lat) for each in (place, other))
    return bool(shapely.dwithin(*shapes, km / KM_PER_DEGREE))


def are_twins(new: PlaceBuilder, known: PlaceBuilder) -> bool:
    """Whether two namesakes are one place."""
    km = km_between(new.lon, new.lat, known.lon, known.lat)
    if known.shape:
        km = min(km, known.shape.distance(shapely.Point(new.lon, new.lat)) * KM_PER_DEGREE)
    if known.kind in _TOWNS:
        return km <= _NEAR_KM and (new.kind in _TOWNS or new.kind is Kind.COUNTY)
    if new.kind is Kind.COUNTY and known.kind in LARGE_DIVISIONS:
        return km <= max(_NEAR_KM, 0 if known.shape else known.radius_km)
    if new.kind in _TOWNS and known.kind is Kind.COUNTY:  # a borough
        return km <= _NEAR_KM and known.radius_km <= _NEAR_KM and key_of(new.name) == key_of(known.name)
    if known.kind in LARGE_DIVISIONS:  # an island or region that is the whole of a division
        if new.kind not in _LANDS - {Kind.MOUNTAIN} and new.kind not in LARGE_DIVISIONS:
            return False
        if new.shape and known.shape and new.shape.area:
            shared = new.shape.intersection(known.shape).area
            larger = max(new.shape.area, known.shape.area)
            is_small = larger < _SMALL_SQUARE_DEGREES  # where the two outlines fit loosely
            least = _LOOSE_OUTLINE if is_small or new.kind is Kind.REGION else _SAME_OUTLINE
            return shared >= least * larger
        radius = max(known.radius_km, _NEAR_KM)
        return km <= radius / 2 and (new.radius_km <= 2 * radius) and key_of(new.name) in known.name_keys()
    is_alike = new.kind is known.kind or any({new.kind, known.kind} <= kinds for kinds in (_LANDS, _WATERS))
    if Kind.MOUNTAIN in (new.kind, known.kind) and Kind.ISLAND in (new.kind, known.kind):
        return False
    reach = max(new.radius_km / 2, _NEAR_KM if new.kind.place_class == "LOC" else _VERY_NEAR_KM)
    if new.shape and known.shape:
        return is_alike and shapely.dwithin(new.shape, known.shape, _NEAR_KM / KM_PER_DEGREE)
    return is_alike and km <= reach * (3 if known.shape else 1)
