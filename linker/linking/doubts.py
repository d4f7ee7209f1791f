"""Links that the area in their row does not bear out."""

from msgspec.structs import replace

from geolinker.distance import distance_km
from geolinker.documents.model import Link
from geolinker.linking.areas import Limits
from geolinker.linking.geometry import radius_km

UNKNOWN_AREA = "its area is unknown"
_DOUBTED = 0.49  # the highest confidence of a link that its row's area does not bear out
_FAR_RADII, _FAR_KM = 4, 2


def with_doubts(link: Link, limits: Limits) -> Link:
    """Hold a link's confidence down where its row's area is unknown, or is a point that lies far from it."""
    doubt = None
    if limits.unknown:
        doubt = f"{UNKNOWN_AREA}: {', '.join(limits.unknown)}"
    elif limits.hint is not None and link.lat is not None and link.lon is not None:
        km = distance_km(link.lat, link.lon, limits.hint["lat"], limits.hint["lon"])[0]
        if km - (link.radius_m or 0) / 1000 > _FAR_RADII * radius_km(limits.hint)[0] + _FAR_KM:
            doubt = f"{km:,.0f} km from its area"
    if not doubt:
        return link
    confidence = link.confidence if link.tag == "NOT_FOUND" else min(link.confidence or 0, _DOUBTED)
    return replace(link, confidence=confidence, reason=f"{link.reason}; {doubt}")
