"""Model files: named arrays in a zip archive, with a kind and a format version, and never a pickle."""

import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

from geolinker.disk.files import atomic_output
from geolinker.errors import InputError

FORMAT_VERSION = 1
_NO_MODEL = (
    FileNotFoundError, IsADirectoryError, ValueError, KeyError, TypeError,
    EOFError, zipfile.BadZipFile, zlib.error,
)  # fmt: skip


def save_arrays(path: Path, kind: str, arrays: Mapping[str, npt.ArrayLike]) -> None:
    contents: dict[str, Any] = {**arrays, "kind": kind, "version": FORMAT_VERSION}
    with atomic_output(path) as temporary, temporary.open("wb") as file:
        np.savez_compressed(file, **contents)


def load_arrays(path: Path, *kinds: str) -> dict[str, npt.NDArray[Any]]:
    """The arrays of a file of one of these kinds."""
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            arrays = dict(archive)
        kind, version = str(arrays["kind"]), int(arrays["version"])
    except _NO_MODEL:
        raise InputError("not a model made by geolinker", str(path)) from None
    if version > FORMAT_VERSION:
        raise InputError(f"the model has format {version}, which needs a newer geolinker", str(path))
    if kind not in kinds:
        raise InputError(f"expected a model of kind {' or '.join(kinds)}, not {kind}", str(path))
    return arrays
