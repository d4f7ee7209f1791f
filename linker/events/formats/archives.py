"""A corpus's files by name, whether it is a folder, a tar file or a zip file."""

import io
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from geolinker.disk.files import MAX_WHOLE_BYTES, TOO_LARGE, name_of, read_whole
from geolinker.errors import InputError

Files = dict[PurePosixPath, bytes]
Wanted = Callable[[PurePosixPath], bool]
_Members = Iterator[tuple[PurePosixPath, IO[bytes]]]

_TAR_ENDINGS = (".tar", ".tar.gz", ".tgz", ".tar.bz2")


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith((".zip", *_TAR_ENDINGS))


def read_files(path: Path, wanted: Wanted) -> Files:
    """The wanted files' contents, under names that begin with `path`. Nothing is unpacked to disk."""
    files: Files = {}
    total = 0
    try:
        for name, stream in _with_inner_zips(path, wanted):
            files[name] = read_whole(stream, str(name))
            total += len(files[name])
            if total > MAX_WHOLE_BYTES:
                raise InputError(f"the corpus is {TOO_LARGE}", name_of(path))
    except (
        tarfile.TarError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
        ValueError,
        OSError,
    ) as error:
        raise InputError(f"it is damaged or cannot be read ({error})", name_of(path)) from error
    return dict(sorted(files.items()))


def _with_inner_zips(path: Path, wanted: Wanted) -> _Members:
    def is_needed(name: PurePosixPath) -> bool:
        # macOS adds a hidden twin of every file that it packs.
        return not name.name.startswith(".") and (wanted(name) or name.name == "ECB+.zip")

    root = PurePosixPath(name_of(path))
    if path.is_dir():
        members = _folder_members(path, is_needed)
    elif path.suffix.lower() == ".zip":
        members = _zip_members(path, root, is_needed)
    else:
        members = _tar_members(path, root, is_needed)
    for name, stream in members:
        if name.suffix == ".zip":
            inner = _zip_members(io.BytesIO(read_whole(stream, str(name))), name, is_needed)
            yield from (member for member in inner if wanted(member[0]))
        else:
            yield name, stream


def _folder_members(folder: Path, wanted: Wanted) -> _Members:
    for file in folder.rglob("*"):
        if wanted(name := PurePosixPath(name_of(file))) and file.is_file():
            with file.open("rb") as stream:
                yield name, stream


def _zip_members(source: Path | IO[bytes], root: PurePosixPath, wanted: Wanted) -> _Members:
    with zipfile.ZipFile(source) as archive:
        for member in archive.namelist():
            if wanted(name := root / member):
                with archive.open(member) as stream:
                    yield name, stream


def _tar_members(path: Path, root: PurePosixPath, wanted: Wanted) -> _Members:
    with tarfile.open(path) as archive:
        for member in archive:
            if (
                member.isfile()
                and wanted(name := root / member.name)
                and (stream := archive.extractfile(member))
            ):
                yield name, stream
