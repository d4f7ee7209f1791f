"""Geofabrik's regions, by name."""

import logging
import os
import time
from contextlib import suppress
from hashlib import sha256

import msgspec
from rapidfuzz import fuzz, process

from geolinker.cache import cache_folder
from geolinker.errors import InputError, ServiceError
from geolinker.names.folding import fold
from geolinker.network import Http, read_body, shown

_log = logging.getLogger(__name__)
_SERVER = "https://download.geofabrik.de"
_INDEX_DAYS = 7


class _Urls(msgspec.Struct):
    pbf: str = ""


class Region(msgspec.Struct):
    id: str
    name: str = ""
    urls: _Urls = msgspec.field(default_factory=_Urls)
    codes: list[str] = msgspec.field(name="iso3166-1:alpha2", default=[])
    subdivision_codes: list[str] = msgspec.field(name="iso3166-2", default=[])

    @property
    def path(self) -> str:
        """Where the server files it: "europe/germany/bayern"."""
        return self.urls.pbf.split("/", 3)[-1].removesuffix("-latest.osm.pbf")

    @property
    def path_endings(self) -> list[str]:
        """Its path less the outer regions: "germany/bayern"."""
        steps = self.path.split("/")
        return ["/".join(steps[start:]) for start in range(1, len(steps) - 1)]


class _Feature(msgspec.Struct):
    properties: Region


class _Index(msgspec.Struct):
    features: list[_Feature]


def mirrored(url: str) -> str:
    """A Geofabrik URL on the server that $GEOLINKER_GEOFABRIK_URL names, or else over https.

    Extracts' headers give their diffs' address with plain http, and diffs have no checksum to vouch for them.
    """
    mirror = os.environ.get("GEOLINKER_GEOFABRIK_URL", "").rstrip("/") or _SERVER
    path = url.replace("http://", "https://", 1).removeprefix(_SERVER)
    return mirror + path if path.startswith("/") else url


def find_region(http: Http, name: str) -> Region:
    """The region with this id, path, name or ISO code. Raises InputError, suggesting near names."""
    regions = _regions(http)
    ways_to_name = (
        lambda region: [region.id, region.path],
        lambda region: [region.name, region.id.rpartition("/")[2]],
        lambda region: region.path_endings,
        lambda region: [*region.subdivision_codes, *(region.codes if len(region.codes) == 1 else [])],
        lambda region: region.codes,  # a country with no extract of its own, such as IL
    )
    for names_of in ways_to_name:
        matches = [region for region in regions if fold(name) in map(fold, names_of(region))]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise InputError(f"several regions have this name; give one of {_listed(matches)}", name)
    names = [fold(each) for region in regions for each in (region.id.rpartition("/")[2], region.name)]
    near = process.extract(
        fold(name.rpartition("/")[2]), names, scorer=fuzz.WRatio, limit=10, score_cutoff=75
    )
    close = [regions[position // 2] for _, score, position in near if score >= near[0][1] - 10]
    advice = (
        f"Did you mean {_listed(close)}?" if close else f"The regions are listed at {mirrored(_SERVER + '/')}"
    )
    raise InputError(f"there is no such file, and Geofabrik has no such region. {advice}", name)


def _listed(regions: list[Region]) -> str:
    return ", ".join(list(dict.fromkeys(region.id for region in regions))[:5])


def _regions(http: Http) -> list[Region]:
    url = mirrored(f"{_SERVER}/index-v1-nogeom.json")
    path = cache_folder("downloads") / f"index-{sha256(url.encode()).hexdigest()[:16]}.json"
    index = None
    with suppress(FileNotFoundError, msgspec.DecodeError):  # a half-written index is a missing one
        index = msgspec.json.decode(path.read_bytes(), type=_Index)
    if index is None or time.time() - path.stat().st_mtime > _INDEX_DAYS * 86400:
        try:
            index = _fetch_index(http, url)
            path.write_bytes(msgspec.json.encode(index))
        except ServiceError as error:
            if index is None:
                raise
            _log.warning("%s. Using the list of regions that was downloaded earlier", error)
    return [feature.properties for feature in index.features if feature.properties.urls.pbf]


def _fetch_index(http: Http, url: str) -> _Index:
    try:
        return msgspec.json.decode(http.get(url, read_body), type=_Index)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise ServiceError(f"{shown(url)} is not Geofabrik's index: {error}") from error
