"""What the map of a saved page shows under its places, and whom it credits."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from geolinker.documents.credit import COPYRIGHT_URL
from geolinker.documents.urls import source_of
from geolinker.maps.basemaps import DrawBasemap, LatLon, basemaps_for
from geolinker.maps.leaflet import tile_url


def saved_map_settings(
    maps: Sequence[Sequence[LatLon]], draw: DrawBasemap | None, urls: Iterable[str]
) -> dict[str, Any]:
    """What a saved page gives to `GeoMap`.

    `maps` has the points of each of its maps, the main ones first, and `urls` are those of its places.
    """
    basemaps = basemaps_for(maps, draw) if draw else []
    sources = {source for basemap in basemaps for source in basemap.sources}
    sources |= {"osm" if each == "osm" else "world" for each in map(source_of, urls) if each != "web"}
    return {
        "tiles": tile_url(),
        "tileCredit": os.environ.get("GEOLINKER_TILE_CREDIT", ""),
        "copyrightUrl": COPYRIGHT_URL,
        "sources": sorted(sources),
        "basemaps": msgspec.to_builtins(basemaps),
    }
