"""Move a link to where "10 km N of" puts it."""

import math
from typing import TypeVar

from msgspec.structs import replace

from geolinker.distance import EARTH_RADIUS_KM
from geolinker.documents.model import Candidate, Link
from geolinker.linking.geometry import as_radius
from geolinker.names.offsets import Offset

Placed = TypeVar("Placed", Link, Candidate)

_ROUNDED_SHARE = 0.1  # of a distance, by which people round it


def moved(link: Link, offset: Offset) -> Link:
    """Its radius adds up the doubt about the starting point, the direction and the distance."""
    if link.candidates:
        link = replace(link, candidates=[_moved(candidate, offset) for candidate in link.candidates])
    if link.tag == "NOT_FOUND":
        return link
    drift_km = offset.km * math.hypot(math.sin(math.radians(offset.spread)), _ROUNDED_SHARE)
    return replace(_moved(link, offset), radius_m=as_radius((link.radius_m or 0) + 1000 * drift_km))


def _moved(start: Placed, offset: Offset) -> Placed:
    """Along a great circle."""
    if start.lat is None or start.lon is None:
        return start
    lat, bearing, arc = math.radians(start.lat), math.radians(offset.bearing), offset.km / EARTH_RADIUS_KM
    height = math.sin(lat) * math.cos(arc) + math.cos(lat) * math.sin(arc) * math.cos(bearing)
    turn = math.atan2(
        math.sin(bearing) * math.sin(arc) * math.cos(lat), math.cos(arc) - math.sin(lat) * height
    )
    return replace(
        start,
        tag="PART_OF",
        lat=round(math.degrees(math.asin(max(-1, min(height, 1)))), 6),
        lon=round((start.lon + math.degrees(turn) + 180) % 360 - 180, 6),
        reason=f"{offset.label} of it; {start.reason}",
    )
