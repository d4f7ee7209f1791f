"""Which country and state a point is in, and how far it is from a border.

The outlines are good to a kilometre or two. They are cut into tiles, so that a call reads only what is near.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import numpy.typing as npt
import shapely

from geolinker.arrays import Floats, Indexes
from geolinker.distance import EARTH_RADIUS_KM
from geolinker.ingest.world.archive import DATA, read_member, write_archive

BORDERS_FILE = DATA / "borders.zip"

_TILE_DEGREES = 10
_TILES_ACROSS = 360 // _TILE_DEGREES
_STATE_REACH = 0.25  # degrees from its outline within which a point of its country still gets a state
_ONE_SPOT = 1e-9  # of the earth's radius
_MOST_PAIRS = 40_000  # of points and segments, to measure without dividing the points


class Zone(NamedTuple):
    """An area of a country or, if it has a state's URL, of that state."""

    country: str
    shape: Any
    state: str = ""


class _StoredZone(msgspec.Struct, array_like=True):
    country: str
    wkb: bytes
    state: str


def countries_at(lon: npt.ArrayLike, lat: npt.ArrayLike, path: Path = BORDERS_FILE) -> npt.NDArray[np.bytes_]:
    """Each point's ISO code, or b"" where it is unknown or over about 25 km out to sea."""
    x, y = _coordinates(lon, lat)
    codes = np.zeros(len(x), "S2")
    for tile, rows in _by_tile(x, y):
        for zone in _zones(path, f"countries/{tile}"):
            inside = _inside(zone, x[rows], y[rows])
            codes[rows[inside]] = zone.country
            rows = rows[~inside]
    return codes


def states_at(
    lon: npt.ArrayLike, lat: npt.ArrayLike, path: Path = BORDERS_FILE, *, known: Container[str] = ()
) -> npt.NDArray[np.object_]:
    """The URL of each point's state, or None. The state is always one of the point's own country.

    A point whose state is among the `known` may get None too.
    """
    x, y = _coordinates(lon, lat)
    states = np.full(len(x), None)
    for tile, in_tile in _by_tile(x, y):
        if all(zone.state in known for zone in _zones(path, f"states/{tile}") if zone.state):
            continue
        codes = countries_at(x[in_tile], y[in_tile], path)
        for code in np.unique(codes):
            rows = in_tile[codes == code]
            zones = [zone for zone in _zones(path, f"states/{tile}") if zone.country.encode() == code]
            for zone in zones:
                inside = _inside(zone, x[rows], y[rows])
                states[rows[inside]] = zone.state or None
                rows = rows[~inside]
            if zones and len(rows):
                states[rows] = _nearest_states(zones, x[rows], y[rows])
    return states


def km_to_border(
    lon: npt.ArrayLike, lat: npt.ArrayLike, path: Path = BORDERS_FILE, *, within: float = np.inf
) -> Floats:
    """The distance to the nearest land border between two countries. NaN for what is no point.

    Of a point that is not `within` so many km, it only says that: its distance may be any greater one.
    """
    x, y = _coordinates(lon, lat)
    points, chords = _on_sphere(x, y), np.full(len(x), np.nan)
    waiting = [(np.flatnonzero(np.isfinite(x + y)), _segments(path))]
    # Each group of points keeps only the segments that can be nearest to one of them, and is then halved.
    while waiting:
        rows, segments = waiting.pop()
        group = points.take(rows, axis=1)
        if len(rows) <= 1 or len(rows) * len(segments) <= _MOST_PAIRS:
            chords[rows] = np.sqrt(_squared_chords(group, segments).min(axis=0, initial=np.inf).clip(0))
            continue
        low, high = group.min(axis=1), group.max(axis=1)
        centre, radius = (low + high) / 2, np.linalg.norm(high - low) / 2
        from_centre = np.sqrt(_squared_chords(centre[:, None], segments)[:, 0].clip(0))
        if radius <= _ONE_SPOT:
            chords[rows] = from_centre.min()
        else:
            reach = min(from_centre.min() + radius, within / EARTH_RADIUS_KM)
            segments = segments[from_centre <= reach + radius]
            longest = (high - low).argmax()
            is_low = group[longest] < centre[longest]
            waiting += [(rows[is_low], segments), (rows[~is_low], segments)]
    return np.asarray(2 * EARTH_RADIUS_KM * np.arcsin((chords / 2).clip(max=1)))


def write_borders(countries: Sequence[Zone], states: Sequence[Zone], lines: Floats, path: Path) -> None:
    """Of zones that overlap, the first wins. Each row of `lines` is a segment: lon, lat, lon, lat."""
    members: list[tuple[str, object]] = [("lines", lines.astype("<f4").tobytes())]
    for layer, zones, margin in (("countries", countries, 0.0), ("states", states, _STATE_REACH)):
        members += [(f"{layer}/{tile}", pieces) for tile, pieces in sorted(_tiled(zones, margin).items())]
    write_archive(path, members)
    _zones.cache_clear()
    _segments.cache_clear()


def _tiled(zones: Sequence[Zone], margin: float) -> dict[int, list[_StoredZone]]:
    row, column = np.divmod(np.arange(_TILES_ACROSS**2 // 2), _TILES_ACROSS)
    west, south = column * _TILE_DEGREES - 180, row * _TILE_DEGREES - 90
    reach = _TILE_DEGREES + margin
    tiles = shapely.STRtree(shapely.box(west - margin, south - margin, west + reach, south + reach))
    pieces = defaultdict(list)
    for zone in zones:
        for tile in tiles.query(zone.shape, "intersects").tolist():
            parts = shapely.get_parts(zone.shape.intersection(tiles.geometries[tile]))
            if len(polygons := parts[shapely.area(parts) > 0]):
                pieces[tile].append(
                    _StoredZone(zone.country, shapely.multipolygons(polygons).wkb, zone.state)
                )
    return pieces


@lru_cache(maxsize=_TILES_ACROSS**2)  # both layers of every tile: an ingest goes over its tiles many times
def _zones(path: Path, member: str) -> list[Zone]:
    try:
        stored = read_member(path, member, list[_StoredZone])
    except KeyError:  # open sea
        return []
    return [Zone(zone.country, shapely.from_wkb(zone.wkb), zone.state) for zone in stored]


def _coordinates(lon: npt.ArrayLike, lat: npt.ArrayLike) -> tuple[Floats, Floats]:
    return np.atleast_1d(np.asarray(lon, float)), np.atleast_1d(np.asarray(lat, float))


def _by_tile(x: Floats, y: Floats) -> Iterator[tuple[int, Indexes]]:
    rows = np.flatnonzero((abs(x) <= 180) & (abs(y) <= 90))
    column = ((x[rows] + 180) // _TILE_DEGREES).clip(max=_TILES_ACROSS - 1)
    row = ((y[rows] + 90) // _TILE_DEGREES).clip(max=_TILES_ACROSS // 2 - 1)
    tiles = (row * _TILES_ACROSS + column).astype(int)
    for tile in np.unique(tiles).tolist():
        yield tile, rows[tiles == tile]


def _inside(zone: Zone, x: Floats, y: Floats) -> npt.NDArray[np.bool_]:
    west, south, east, north = zone.shape.bounds
    inside: npt.NDArray[np.bool_] = (x >= west) & (x <= east) & (y >= south) & (y <= north)
    if inside.any():
        shapely.prepare(zone.shape)
        inside[inside] = shapely.intersects_xy(zone.shape, x[inside], y[inside])
    return inside


def _nearest_states(zones: list[Zone], x: Floats, y: Floats) -> npt.NDArray[np.object_]:
    """For points off the coarse coast. Those within a kilometre of each other share an answer."""
    spots, spot_of = np.unique(np.round(x + 1j * y, 2), return_inverse=True)
    tree = shapely.STRtree([zone.shape for zone in zones])
    found, nearest = tree.query_nearest(
        shapely.points(spots.real, spots.imag), _STATE_REACH, all_matches=False
    )
    states = np.full(len(spots), None)
    states[found] = [zones[zone].state or None for zone in nearest]
    return states[spot_of]


def _on_sphere(lon: Floats, lat: Floats) -> Floats:
    """Unit vectors, one in each column."""
    lon, lat = np.radians(lon), np.radians(lat)
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])


@lru_cache(maxsize=1)
def _segments(path: Path) -> Floats:
    """A row for each segment: the vector of its start, that of its direction, and its length."""
    lines = np.frombuffer(read_member(path, "lines", bytes), "<f4").reshape(-1, 4).astype(float)
    start, end = _on_sphere(lines[:, 0], lines[:, 1]), _on_sphere(lines[:, 2], lines[:, 3])
    length = np.linalg.norm(end - start, axis=0)
    return np.ascontiguousarray(np.vstack([start, (end - start) / length, length]).T[length > 0])


def _squared_chords(points: Floats, segments: Floats) -> Floats:
    """From each segment (a row) to each point (a column)."""
    start, direction, length = segments[:, :3], segments[:, 3:6], segments[:, 6:]
    along = direction @ points + length / 2  # on a unit sphere, start · direction is -length / 2
    foot = along.clip(0, length)
    return np.asarray(start @ (-2 * points) + (1 + (points**2).sum(axis=0)) + foot * (foot - 2 * along))
