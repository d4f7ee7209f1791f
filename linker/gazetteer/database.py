"""One database of a gazetteer: its connections, and the layers of the generation that a reader sees."""

import os
import shlex
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from geolinker.errors import GazetteerError, needs_extra
from geolinker.gazetteer.building import build_unattended
from geolinker.gazetteer.layer import Layer, LayerMemory
from geolinker.gazetteer.manifest import GazetteerInfo, LayerName
from geolinker.gazetteer.sqlite import SqliteReader
from geolinker.gazetteer.store import Reader, is_postgres, without_password

DEFAULT_FILE = "geolinker.db"
Locations = str | Path | Sequence[str | Path] | None


class Generation(NamedTuple):
    info: GazetteerInfo
    layers: dict[LayerName, Layer]


class Database:
    """A SQLite file or a postgresql:// URL. Threads may share it."""

    def __init__(self, location: str | Path) -> None:
        self.location = location
        self._idle: dict[int, list[Reader]] = {}  # by process, since a fork must not use its parent's
        self._memories: dict[str, LayerMemory] = {}  # by the layer's generation

    def close(self) -> None:
        for reader in self._idle.pop(os.getpid(), []):
            reader.close()

    @contextmanager
    def current(self) -> Iterator[Generation]:
        idle = self._idle.setdefault(os.getpid(), [])
        try:
            reader = idle.pop()
        except IndexError:
            reader = open_reader(self.location)
        try:
            info = self._begin(reader)
        except BaseException:
            reader.close()
            raise
        if self._memories.keys() != {layer.generation for layer in info.layers.values()}:
            _close_all(idle)  # each would keep a replaced file's room on the disk until its next turn
        self._memories = memories = {
            layer.generation: self._memories.get(layer.generation) or LayerMemory(name, layer)
            for name, layer in info.layers.items()
        }
        try:
            yield Generation(info, {memory.name: Layer(reader, memory) for memory in memories.values()})
        finally:
            reader.end()
            idle.append(reader)

    def _begin(self, reader: Reader) -> GazetteerInfo:
        info = reader.begin()
        if info.is_outdated and _may_upgrade(self.location):
            build_unattended(
                "upgrade", Path(self.location), f"Upgrading {self.location} for this release, once"
            )
            info = reader.begin()
        if info.is_outdated:
            shown = without_password(self.location)
            raise GazetteerError(
                f"{shown} was built by another release of geolinker. To upgrade it from the data that it"
                f" holds, have its owner run: geolinker update --reindex --db {shlex.quote(shown)}"
            )
        return info


def _close_all(idle: list[Reader]) -> None:
    with suppress(IndexError):  # other threads take from it too
        while True:
            idle.pop().close()


def open_reader(db: str | Path) -> Reader:
    if not is_postgres(db):
        return SqliteReader(Path(db))
    with needs_extra("postgis", "A gazetteer in PostGIS"):
        from geolinker.gazetteer.postgis import PostgisReader
    return PostgisReader(str(db))


def locations_of(db: Locations) -> list[str | Path]:
    """The databases that are named. If none is: $GEOLINKER_DB, or else geolinker.db if there is one."""
    if db is not None:
        return [db] if isinstance(db, str | Path) else list(dict.fromkeys(db))
    if named := os.environ.get("GEOLINKER_DB"):
        return [named]
    return [DEFAULT_FILE] if Path(DEFAULT_FILE).exists() else []


def _may_upgrade(location: str | Path) -> bool:
    """Others may be reading a server with an older release, so upgrading one is left to its owner."""
    if is_postgres(location):
        return False
    file = Path(location).resolve()
    return all(
        path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK) for path in (file, file.parent)
    )
