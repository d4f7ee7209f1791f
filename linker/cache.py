"""Where geolinker keeps what it can fetch or build again."""

import os
from pathlib import Path

import platformdirs


def cache_path(name: str) -> Path:
    """A folder under $GEOLINKER_CACHE or the user's cache folder, which may not exist yet."""
    return Path(os.environ.get("GEOLINKER_CACHE") or platformdirs.user_cache_path("geolinker"), name)


def cache_folder(name: str) -> Path:
    """`cache_path`, made if need be. It is private, since it can hold names."""
    folder = cache_path(name)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
