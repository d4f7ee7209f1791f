"""The built-in world, which is indexed on first use, into the cache."""

import os
import stat
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import resources
from pathlib import Path

from geolinker.cache import cache_path
from geolinker.errors import GazetteerError
from geolinker.gazetteer.building import build_unattended
from geolinker.gazetteer.database import Database, Generation
from geolinker.gazetteer.manifest import FORMAT
from geolinker.gazetteer.schema import LAYER_TABLES
from geolinker.names import indexing

_FOOTER_BYTES = 2**16
_INDEX_VERSION = 4  # raise it when the index is to hold something else, so that it is made again


class World(Database):
    def __init__(self) -> None:
        super().__init__(_index_path())

    @contextmanager
    def current(self) -> Iterator[Generation]:
        if not Path(self.location).exists():  # a cache may be emptied at any time
            build_unattended("world", Path(self.location), "Indexing the built-in world, once")
        with super().current() as generation:
            yield generation


def is_world_wanted() -> bool:
    return os.environ.get("GEOLINKER_NO_WORLD", "").lower() in ("", "0", "false", "no")


@cache
def world_generation() -> str:
    """The same wherever this release indexes the world, so that workers on other machines agree."""
    checksum = zlib.crc32(repr((LAYER_TABLES, _INDEX_VERSION)).encode())
    data = Path(str(resources.files("geolinker")), "ingest", "world", "data")
    for file in sorted(data.glob("places.*")):
        with file.open("rb") as stream:  # its footer lists its parts with their sizes
            stream.seek(max(file.stat().st_size - _FOOTER_BYTES, 0))
            checksum = zlib.crc32(stream.read(), checksum)
    return f"world-{FORMAT}-{indexing.RULES_VERSION}-{checksum:08x}"


def _index_path() -> Path:
    """In the cache or, where that cannot be written, in a private folder among the temporary files."""
    name = f"{world_generation()}.db"
    cached, temporary = cache_path("world"), Path(tempfile.gettempdir(), f"geolinker-{os.geteuid()}")
    with suppress(OSError):
        cached.mkdir(parents=True, exist_ok=True)
        if (cached / name).exists() or os.access(cached, os.W_OK):
            return cached / name
    with suppress(OSError):
        temporary.mkdir(mode=0o700, exist_ok=True)
        status = temporary.lstat()
        if status.st_uid == os.geteuid() and stat.S_ISDIR(status.st_mode):
            return temporary / name
    raise GazetteerError(
        f"The built-in world needs a folder for its index, and neither {cached} nor {temporary} can be"
        " written. Set GEOLINKER_CACHE to one that can, or give --no-world."
    )
