"""Adding a layer to a user's GeoPackage, whose other layers stay."""

import sqlite3
from contextlib import closing
from itertools import count
from pathlib import Path

from geolinker.disk.files import name_of
from geolinker.errors import InputError

_SQLITE = b"SQLite format 3\0"


def check_addable(path: Path) -> None:
    """Raise if the file is in use. Replacing it under another program's journal would corrupt it."""
    if any(Path(f"{path.resolve()}{journal}").exists() for journal in ("-wal", "-journal")):
        raise InputError("it is open in another program, such as QGIS; close it there first", name_of(path))


def start_from(existing: Path, draft: Path) -> None:
    """Make the draft a copy of the GeoPackage that it is to replace, if there is one."""
    if not existing.is_file():
        return
    with existing.open("rb") as stream:
        if stream.read(len(_SQLITE)) != _SQLITE:
            return
    check_addable(existing)
    draft.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(existing)) as source, closing(sqlite3.connect(draft)) as copy:
            source.execute("SELECT 1 FROM gpkg_contents")
            source.backup(copy)
    except sqlite3.Error as error:
        raise InputError(f"no layer can be added to this database ({error})", name_of(existing)) from None


def free_layer(path: Path, wanted: str) -> str:
    """This name, or it with a number: the first that is unused or names a layer of an earlier run."""
    if not path.exists():
        return wanted
    with closing(sqlite3.connect(path)) as db:

        def is_free(layer: str) -> bool:
            columns = {name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", [layer])}
            return not columns or "link_tag" in columns

        return next(filter(is_free, (wanted if number == 1 else f"{wanted}_{number}" for number in count(1))))
