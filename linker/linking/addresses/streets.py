"""Place an address that OpenStreetMap lacks on the right stretch of its street."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from geolinker.arrays import Indexes, Mask, owners_of
from geolinker.distance import distance_km
from geolinker.documents.model import Link
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.houses import Houses
from geolinker.gazetteer.records import Circle, Entries
from geolinker.kinds import Kind
from geolinker.linking.addresses.numbering import Numbered, estimate
from geolinker.linking.addresses.plane import Plane
from geolinker.linking.addresses.sites import part_of
from geolinker.linking.geometry import between, positions
from geolinker.names.folding import fold
from geolinker.names.indexing import Role

_GAP_KM = 1.5  # a park or a railway yard may interrupt a street for this long
_BESIDE_KM = 0.3
_WHOLE_REACH = 1.5  # a radius covers only most of a place
_UNDRAWN_STREET_M = 1000  # the radius on a street of which only a point is known
_GRID_KM = 1.5  # how far around a street its grid is read
_GRID_STREETS = 400
_STREETS_REMEMBERED = 256


class Stretch(NamedTuple):
    """The pieces of one street, and those of the houses with its name that stand by it."""

    pieces: Entries
    houses: Houses | None
    rows: Indexes


def connected(pieces: Entries) -> list[Indexes]:
    """Streets of one name, in groups that continue each other."""
    if len(pieces) == 1:
        return [np.arange(1)]
    from scipy.sparse.csgraph import connected_components

    at, reach = positions(pieces), _WHOLE_REACH * pieces["radius"].astype(float)
    is_joined = between(at[:, None], at[:, :, None]) <= reach + reach[:, None] + _GAP_KM
    count, groups = connected_components(is_joined, directed=False)
    return [np.flatnonzero(groups == group) for group in range(count)]


def is_beside(pieces: Entries, lat: np.ndarray, lon: np.ndarray) -> Mask:
    """Whether each point may be on the street, as far as can be told without its line."""
    km = distance_km(pieces["lat"][:, None], pieces["lon"][:, None], lat, lon)
    return np.asarray((km <= _WHOLE_REACH * pieces["radius"].astype(float)[:, None] + _BESIDE_KM).any(axis=0))


def houses_by_main_name(gazetteer: Gazetteer, streets: Mapping[str, Entries]) -> dict[str, Houses]:
    """The houses of the streets that these keys name in another language, or by another of their names."""
    renamed = {key: its for key, pieces in streets.items() if len(its := pieces[pieces["role"] != Role.MAIN])}
    if not renamed:
        return {}
    places = gazetteer.places({place for pieces in renamed.values() for place in pieces["place"].tolist()})
    main_keys = {place.id: fold(place.name) for place in places.values()}
    known, found = gazetteer.houses(main_keys.values()), {}
    for key, pieces in renamed.items():
        names = sorted({main_keys[place] for place in pieces["place"].tolist()} & known.keys())
        if names:
            houses = Houses.join([known[name] for name in names])
            if (is_own := is_beside(pieces, houses.lat, houses.lon)).any():
                found[key] = Houses(houses.records[is_own], houses.numbers, houses.labels)
    return found


def on_streets(gazetteer: Gazetteer, wanted: Sequence[tuple[Stretch, int]]) -> list[Link]:
    """A link for each house number on its stretch, to the piece of the street that is nearest to it."""
    if not wanted:
        return []
    import shapely

    ids = {place for stretch, _ in wanted for place in stretch.pieces["place"].tolist()}
    places, geometries = gazetteer.places(ids), gazetteer.geometries(ids)
    grids: LRUCache[bytes, Numbered] = LRUCache(_STREETS_REMEMBERED)
    links = []
    for stretch, value in wanted:
        plane, own = Plane(stretch.pieces), stretch.pieces["place"].tolist()
        lines = plane.shapes(geometries[place] for place in own)
        houses = _numbered(plane, [(stretch.houses, stretch.rows)] if stretch.houses else [])
        grid = partial(_houses_around, gazetteer, stretch.pieces, grids)
        found = estimate(shapely.geometrycollections(lines), value, houses, grid)
        nearest = places[own[int(shapely.distance(lines, shapely.Point(found.metres)).argmin())]]
        reason = f"an address on it; {found.reason}"
        metres = found.radius_m if shapely.length(lines).any() else max(found.radius_m, _UNDRAWN_STREET_M)
        links.append(part_of(nearest, *plane.point(found.metres), metres, reason))
    return links


def _houses_around(gazetteer: Gazetteer, pieces: Entries, known: LRUCache[bytes, Numbered]) -> Numbered:
    key = pieces["place"].tobytes()
    if key not in known:
        lat, lon, km = (pieces[field].astype(float) for field in ("lat", "lon", "radius"))
        circles = [Circle(*circle, (Kind.STREET,)) for circle in zip(lat, lon, km + _GRID_KM, strict=True)]
        by_street = gazetteer.houses(gazetteer.around(circles, _GRID_STREETS)[2])
        near = []
        for _, houses in sorted(by_street.items()):
            apart = distance_km(lat[:, None], lon[:, None], houses.lat, houses.lon)
            near.append((houses, np.flatnonzero((apart <= km[:, None] + _GRID_KM).any(axis=0))))
        known[key] = _numbered(Plane(pieces), near)
    return known[key]


def _numbered(plane: Plane, streets: Sequence[tuple[Houses, Indexes]]) -> Numbered:
    lat = np.concatenate([[], *(houses.lat[rows] for houses, rows in streets)])
    lon = np.concatenate([[], *(houses.lon[rows] for houses, rows in streets)])
    values = np.concatenate([[], *(houses.records["value"][rows] for houses, rows in streets)])
    counts = np.array([len(rows) for _, rows in streets], np.int64)
    return Numbered(plane.metres(lat, lon), values.astype(np.int64), owners_of(counts))
