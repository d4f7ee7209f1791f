"""Writing a generation to SQLite: a new file in a hidden folder beside the old one, which it replaces."""

import os
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from math import nan
from pathlib import Path

from geolinker.disk.files import publish
from geolinker.errors import GazetteerError
from geolinker.gazetteer.schema import LAYER_TABLES, MANIFEST, PLACE, Columns, Table
from geolinker.gazetteer.sqlite import APPLICATION_ID, INDEX_COLUMNS, SqliteQueries, index_of
from geolinker.ingest.workspace import NO_ROOM, Workspace, held_folder
from geolinker.ingest.writing.r_tree import ROOT, tree_rows
from geolinker.ingest.writing.view import places_query
from geolinker.ingest.writing.writer import FORMAT_1_TABLES, BusyError, Footprints, Parcel

# The file is thrown away unless it is finished, and `publish` syncs it, so it needs no journal.
_SETTINGS = f"""
    PRAGMA page_size = 8192; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -65536;
    PRAGMA secure_delete = OFF; PRAGMA application_id = {APPLICATION_ID};
"""
_TABLES = "SELECT name, sql FROM sqlite_master WHERE type = 'table'"
_INDEXES = "SELECT name, sql FROM sqlite_master WHERE type = 'index' AND sql NOT NULL"
# GDAL takes a view's types from its last SELECT, and cuts an INTEGER to 32 bits. This one has no rows, and a
# BIGINT as the id.
_WIDE_ID = """
    SELECT url, name, name, country_code, divisions, wikidata, lat, lon, tags, geometry, base_twin.place
    FROM base_place, base_twin WHERE 0
"""
_ROWS_AT_ONCE = (64, 8, 1)  # in one statement, which is faster than `executemany`
_ROWS_WORTH_A_FILE = 500
_R_TREE_TABLES = ("tile_box_node", "tile_box_parent", "tile_box_rowid")


class SqliteWriter:
    def __init__(self, scratch: Path, target: Path) -> None:
        self.scratch = scratch
        self._target, self._file, self._empty = target, scratch / "generation", scratch / "empty"
        self._file.touch()
        self._connection = sqlite3.connect(self._file)
        self._postponed: dict[str, str] = {}  # the definition of each index
        self._new_tables: dict[str, str] = {}  # and of each table, if the generation began empty
        self._process = os.getpid()

    def prepare_empty(self) -> None:
        if not self._empty.exists():
            _create_tables(self._empty)

    def start_empty(self) -> None:
        self._connection.close()
        self.prepare_empty()
        self._empty.replace(self._file)
        self._connection = _opened(self._file)
        self._refuse_losing_tables()
        self._new_tables = dict(self._connection.execute(_TABLES))
        # An index is built many times faster after loading than during it.
        self._postponed = dict(self._connection.execute(_INDEXES))
        for index in self._postponed:
            self._connection.execute(f"DROP INDEX {index}")

    def prepare_copy(self) -> None:
        if not self._file.stat().st_size:
            shutil.copyfile(self._target, self._file)
            with self._file.open("rb+") as file:
                os.fsync(file.fileno())

    def start_with_base(self) -> None:
        self._connection.close()
        self.prepare_copy()
        self._connection = _opened(self._file)
        self._connection.execute("PRAGMA secure_delete = ON")  # so that nothing is left of a removed list
        self._connection.execute(f"DELETE FROM {index_of(PLACE.of('own'))}")
        for table in (MANIFEST, *(table.of("own") for table in LAYER_TABLES)):
            self.delete(table, None)
        self._connection.execute("PRAGMA secure_delete = OFF")

    def parcel(self, table: Table, columns: Columns) -> Parcel:
        """A fork puts the rows in a file of their own, from which SQLite copies them as they are stored."""
        if os.getpid() == self._process or not self._new_tables or len(columns["id"]) < _ROWS_WORTH_A_FILE:
            return columns
        path = Workspace(self.scratch).file()
        with closing(_opened(path)) as connection, connection:
            connection.execute(self._new_tables[table.name])
            _insert(connection, table.name, columns)
        return path

    def write(self, table: Table, columns: Parcel) -> None:
        if isinstance(columns, Path):
            self._connection.execute("ATTACH ? AS parcel", [os.fsencode(columns)])
            self._connection.executescript(
                f"INSERT INTO main.{table.name} SELECT * FROM parcel.{table.name}; DETACH parcel"
            )
            columns.unlink()
        else:
            _insert(self._connection, table.name, columns)

    def delete(self, table: Table, ids: Sequence[int] | None) -> None:
        if ids is None:
            self._connection.execute(f"DELETE FROM {table.name}")
        else:
            self._connection.executemany(f"DELETE FROM {table.name} WHERE id = ?", zip(ids))

    def index(self, places: Table, footprints: Footprints) -> None:
        tree, execute = index_of(places), self._connection.execute
        if execute(f"SELECT 1 FROM {tree}_rowid LIMIT 1").fetchall():
            self._move_in_tree(tree, footprints)
        elif len(footprints.ids):
            ((node_bytes,),) = execute(
                f"SELECT length(data) FROM {tree}_node WHERE nodeno = {ROOT}"
            ).fetchall()
            execute(f"DELETE FROM {tree}_node")
            for suffix, rows in tree_rows(footprints, node_bytes):
                _insert(self._connection, f"{tree}_{suffix}", rows)

    def unindex(self, places: Table, ids: Sequence[int]) -> None:
        self.delete(places._replace(name=index_of(places)), ids)

    def written(self) -> SqliteQueries:
        return SqliteQueries(self._connection, str(self._target))

    def publish(self) -> None:
        for definition in self._postponed.values():
            self._connection.execute(definition)
        self._connection.commit()
        self._connection.close()
        publish(self._file, self._target)

    def close(self) -> None:
        self._connection.close()

    def _move_in_tree(self, tree: str, footprints: Footprints) -> None:
        """A tree is slow to change, and most places that an update writes lie where they lay."""
        west, south, east, north = footprints.boxes.T.tolist()
        ids, kinds = footprints.ids.tolist(), footprints.kinds.tolist()
        held = self.written().rows(Table(tree, {}), INDEX_COLUMNS, ids)
        moved = set(zip(ids, west, east, south, north, kinds, kinds, strict=True)).difference(held)
        marks = ", ".join("?" * len(INDEX_COLUMNS))
        self._connection.executemany(f"INSERT OR REPLACE INTO {tree} VALUES ({marks})", sorted(moved))

    def _refuse_losing_tables(self) -> None:
        if not self._target.exists():
            return
        query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        with closing(sqlite3.connect(f"{self._target.as_uri()}?mode=ro", uri=True)) as old:
            held = {name for (name,) in old.execute(query)}
        ours = {name for (name,) in self._connection.execute(query)}
        if held.issuperset(FORMAT_1_TABLES):
            ours.update(FORMAT_1_TABLES, _R_TREE_TABLES)
        if foreign := held - ours:
            raise GazetteerError(
                f"{self._target} also holds the table {min(foreign)!r}, which would be lost when the file"
                " is replaced. Move your own tables to another file."
            )


def _opened(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path)
    connection.executescript(_SETTINGS)
    return connection


def _create_tables(path: Path) -> None:
    from sqlalchemy import StaticPool, create_engine

    from geolinker.migrations import upgrade

    with closing(_opened(path)) as opened:
        with create_engine("sqlite://", creator=lambda: opened, poolclass=StaticPool).begin() as connection:
            upgrade(connection, "gazetteer")
        view = places_query(divisions="replace(divisions, char(10), ', ')", tags="tags")
        opened.executescript(f"CREATE VIEW places AS {view} UNION ALL {_WIDE_ID}")


def _insert(connection: sqlite3.Connection, table: str, columns: Columns) -> None:
    count, width = len(next(iter(columns.values()))), len(columns)
    values: list[object] = [None] * (count * width)
    for at, column in enumerate(columns.values()):
        values[at::width] = _quick_to_bind(column)
    start, marks = 0, f"({', '.join('?' * width)})"
    for rows in _ROWS_AT_ONCE:
        statement = f"INSERT INTO {table} ({', '.join(columns)}) VALUES {', '.join([marks] * rows)}"
        while start + rows * width <= len(values):
            connection.execute(statement, values[start : (start := start + rows * width)])


def _quick_to_bind(column: Sequence[object]) -> Sequence[object]:
    """sqlite3 searches for an adapter for every None and bytes, which takes longer than the insert.

    It takes a bytearray as it is, and SQLite stores NaN as NULL.
    """
    if not column or isinstance(column[0], int | float):
        return column
    return [nan if value is None else bytearray(value) if type(value) is bytes else value for value in column]


@contextmanager
def sqlite_writer(path: Path) -> Iterator[SqliteWriter]:
    target = path.resolve()
    folder = target.with_name(f".{target.name}.ingest")
    try:
        with ExitStack() as stack:
            folder.mkdir(parents=True, exist_ok=True)
            try:
                stack.enter_context(held_folder(folder))
            except (BlockingIOError, FileNotFoundError):
                raise BusyError(path) from None
            yield stack.enter_context(closing(SqliteWriter(folder, target)))
    except sqlite3.OperationalError as error:
        raise GazetteerError(f"{path} could not be written, and is unchanged: {error}") from error
    except OSError as error:
        if error.errno not in NO_ROOM and ".ingest" not in str(error.filename):
            raise
        raise GazetteerError(f"{path} could not be written, and is unchanged: {error.strerror}") from error
