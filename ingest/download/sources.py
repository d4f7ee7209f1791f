"""What a user gave as a source, as a file on this machine."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from geolinker.documents.files import name_of
from geolinker.errors import InputError
from geolinker.ingest.download.geofabrik import ROOTS, find_region, mirrored
from geolinker.ingest.download.transfer import OnProgress, download
from geolinker.network import Http, shown

_URL = re.compile(r"https?://", re.IGNORECASE)
_REGION_NAME = re.compile(r"[^\W\d_](?:[^\W_]|[ '’(),/-]|\. )*")


class LocalSource(NamedTuple):
    path: Path
    location: str  # where it came from: the file's name, or a URL without its password and query


def fetch_sources(sources: Iterable[str | Path], on_progress: OnProgress | None = None) -> list[LocalSource]:
    """Download the URLs and Geofabrik regions among the sources. A Path is always a file.

    Every name is checked before the first download starts, and files before the first request.
    """
    sources = list(sources)
    remote = [str(source) for source in sources if _is_remote(source)]
    fetched = {}
    if remote:
        with Http() as http:
            regions = {name: find_region(http, name) for name in remote if not _URL.match(name)}
            for name in remote:
                url = (regions[name].urls.pbf or "") if name in regions else name
                path = download(http, mirrored(url), on_progress, needs_checksum=name in regions)
                fetched[name] = LocalSource(path, shown(url))
    return [fetched.get(str(source)) or LocalSource(Path(source), str(source)) for source in sources]


def _is_remote(source: str | Path) -> bool:
    if isinstance(source, str) and _URL.match(source):
        return True
    is_region = isinstance(source, str) and _could_be_region(source)
    # A folder called like the region, where a user keeps its data, is no source itself.
    if is_region and not Path(source).is_file():
        return True
    if not Path(source).exists():
        raise InputError("no such file", name_of(Path(source)))
    return False


def _could_be_region(name: str) -> bool:
    """Whatever has an extension or a local folder in it is a file's name, and is never looked up."""
    root, slash, _ = name.lower().partition("/")
    return bool(_REGION_NAME.fullmatch(name)) and (not slash or root in ROOTS)
