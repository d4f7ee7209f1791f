"""Where entries lie in relation to one another."""

import numpy as np
import numpy.typing as npt

from geolinker.arrays import BYTE_VALUES, Floats, Mask
from geolinker.distance import EARTH_RADIUS_KM
from geolinker.gazetteer.records import ENTRY, Entries, identity_of
from geolinker.kinds import Kind

POINT_KM = 0.1  # a place that is no wider is mapped as a point
_FINEST_M = 10
_RADIANS_PER_DEGREE = np.float32(np.pi / 180)  # 32 bits are right to a metre or two, and many times faster
# How far a place reaches, in km, where OpenStreetMap has only a point for it.
_USUAL_RADIUS = np.zeros(BYTE_VALUES, np.float32)
for _kind, _km in {
    Kind.CONTINENT: 3000, Kind.COUNTRY: 600, Kind.STATE: 200, Kind.COUNTY: 25, Kind.MUNICIPALITY: 6,
    Kind.CITY: 10, Kind.TOWN: 4, Kind.VILLAGE: 2, Kind.HAMLET: 1, Kind.SUBURB: 1.5, Kind.NEIGHBOURHOOD: 0.5,
    Kind.REGION: 100, Kind.ISLAND: 5, Kind.SEA: 500, Kind.BAY: 5, Kind.MOUNTAIN: 2, Kind.RIVER: 20,
}.items():  # fmt: skip
    _USUAL_RADIUS[_kind] = _km


def radius_km(entries: Entries) -> Floats:
    radius = entries["radius"].astype(np.float32)
    return np.where(radius > POINT_KM, radius, _USUAL_RADIUS[entries["kind"]])


def radius_m(entries: Entries) -> list[float]:
    """How far from its point each place may reach, as a link states it."""
    return [as_radius(1000 * km) for km in np.maximum(radius_km(entries), entries["radius"]).tolist()]


def as_radius(metres: float) -> float:
    """To two figures, and no finer than a mapped point deserves."""
    return float(f"{max(metres, _FINEST_M):.2g}")


def positions(entries: Entries) -> Floats:
    """Rows of x, y and z in km. Straight lines between them serve as distances anywhere on Earth."""
    lat, lon = entries["lat"] * _RADIANS_PER_DEGREE, entries["lon"] * _RADIANS_PER_DEGREE
    across = np.cos(lat)
    return np.asarray(
        EARTH_RADIUS_KM * np.array([across * np.cos(lon), across * np.sin(lon), np.sin(lat)]), np.float32
    )


def between(one: Floats, other: Floats) -> Floats:
    """The km between `positions`."""
    gap = one - other
    gap *= gap
    km: Floats = np.sqrt(gap[0] + gap[1] + gap[2])
    return km


def lies_in(entries: Entries, divisions: Entries) -> Mask:
    """Whether each entry is known to be in its division. The arrays broadcast."""
    by_parent = (entries["parents"] == divisions["identity"][..., None]).any(axis=-1)
    is_country = (divisions["kind"] == Kind.COUNTRY) & (divisions["country"] != b"")
    inside: Mask = by_parent | (is_country & in_country(entries, divisions["country"]))
    return inside


def in_country(entries: Entries, codes: bytes | npt.NDArray[np.bytes_]) -> Mask:
    """A place on a border is in both countries, a territory in its sovereign, and a disputed one in
    either."""
    return np.asarray((entries["country"] == codes) | (entries["other_country"] == codes))


def point_entry(lat: float, lon: float) -> Entries:
    """An entry that is only a position."""
    entry = np.zeros(1, ENTRY)
    entry["lat"], entry["lon"], entry["place"], entry["kind"] = lat, lon, -1, Kind.OTHER_FACILITY
    entry["identity"] = identity_of(entry["place"])
    return entry
