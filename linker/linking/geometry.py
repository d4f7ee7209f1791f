"""Where entries lie in relation to one another."""

import numpy as np

from geolinker.documents.distance import EARTH_RADIUS_KM
from geolinker.documents.kinds import Kind
from geolinker.gazetteer.records import ENTRY, Entries, Place, short_id
from geolinker.linking.ragged import Floats, Mask

# How far a place reaches, in km, where OpenStreetMap has only a point for it.
_USUAL_RADIUS = np.zeros(256, np.float32)
for _kind, _km in {
    Kind.CONTINENT: 3000, Kind.COUNTRY: 600, Kind.STATE: 200, Kind.COUNTY: 25, Kind.MUNICIPALITY: 6,
    Kind.CITY: 10, Kind.TOWN: 4, Kind.VILLAGE: 2, Kind.HAMLET: 1, Kind.SUBURB: 1.5, Kind.NEIGHBOURHOOD: 0.5,
    Kind.REGION: 100, Kind.ISLAND: 5, Kind.SEA: 500, Kind.BAY: 5, Kind.MOUNTAIN: 2, Kind.RIVER: 20,
}.items():  # fmt: skip
    _USUAL_RADIUS[_kind] = _km


def radius_km(entries: Entries) -> Floats:
    radius = entries["radius"].astype(np.float32)
    return np.where(radius > 0.1, radius, _USUAL_RADIUS[entries["kind"]])


def positions(entries: Entries) -> Floats:
    """Rows of x, y and z in km. Straight lines between them serve as distances anywhere on Earth."""
    lat, lon = np.radians(entries["lat"], dtype=float), np.radians(entries["lon"], dtype=float)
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
    by_parent = (entries["parents"] == short_id(divisions["place"])[..., None]).any(axis=-1)
    is_country = (divisions["kind"] == Kind.COUNTRY) & (divisions["country"] != b"")
    inside: Mask = by_parent | (is_country & (entries["country"] == divisions["country"]))
    return inside


def point_entry(lat: float, lon: float) -> Entries:
    """An entry that is only a position."""
    entry = np.zeros(1, ENTRY)
    entry["lat"], entry["lon"], entry["place"], entry["kind"] = lat, lon, -1, Kind.OTHER_FACILITY
    return entry


def place_entry(place: Place) -> Entries:
    entry = point_entry(place.lat, place.lon)
    entry["place"], entry["kind"], entry["country"] = place.id, place.kind, place.country_code or ""
    return entry
