"""What a user gave as a source, as a file on this machine."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

from geolinker.disk.files import name_of
from geolinker.errors import InputError
from geolinker.ingest.progress import Progress
from geolinker.ingest.sources import SourceFile

_URL = re.compile(r"https?://", re.IGNORECASE)
_REGION_NAME = re.compile(r"[^\W\d_](?:[^\W_]|[ '’(),/-]|\. )*")
# What the path of a Geofabrik region can start with: a continent, or a region that is divided further.
# Any other word before a slash is a local folder.
_ROOTS = frozenset({
    "africa", "asia", "australia-oceania", "central-america", "europe", "north-america", "russia",
    "south-america", "us", "australia", "baden-wuerttemberg", "bayern", "brazil", "california", "canada",
    "china", "czech-republic", "england", "france", "germany", "great-britain", "india", "indonesia", "italy",
    "japan", "netherlands", "nordrhein-westfalen", "norway", "poland", "spain", "united-kingdom",
})  # fmt: skip

Given = str | Path | SourceFile


def fetch_sources(sources: Iterable[Given], progress: Progress | None = None) -> list[Given]:
    """The sources, with each URL and Geofabrik region replaced by its download. A Path is always local.

    Local paths are checked before the first request, and regions' names before the first download.
    """
    sources = list(sources)
    remote = [str(source) for source in sources if _is_remote(source)]
    downloads = _download(remote, progress) if remote else {}
    return [downloads.get(source, source) if isinstance(source, str) else source for source in sources]


def _download(names: list[str], progress: Progress | None) -> dict[str, SourceFile]:
    from geolinker.ingest.download.geofabrik import find_region, mirrored
    from geolinker.ingest.download.transfer import download
    from geolinker.network import Http, shown

    downloads = {}
    with Http() as http:
        urls = {name: name if _URL.match(name) else find_region(http, name).urls.pbf for name in names}
        for name, url in urls.items():
            path = download(http, mirrored(url), progress, needs_checksum=url != name)
            # A query may hold a secret, yet it may also be all that tells two sources apart.
            query = url.partition("?")[2].encode(errors="replace")
            mark = f"#{hashlib.sha256(query).hexdigest()[:6]}" if query else ""
            downloads[name] = SourceFile(path, shown(url) + mark)
    return downloads


def _is_remote(source: Given) -> bool:
    if isinstance(source, str) and _URL.match(source):
        return True
    if isinstance(source, SourceFile) or Path(source).exists() or str(source) == "-":
        return False
    if isinstance(source, str) and _could_be_region(source):
        return True
    raise InputError("no such file or folder", name_of(Path(source)))


def _could_be_region(name: str) -> bool:
    """Whatever has an extension or a local folder in it is a file's name, and is never looked up."""
    root, slash, _ = name.lower().partition("/")
    return bool(_REGION_NAME.fullmatch(name)) and (not slash or root in _ROOTS)
