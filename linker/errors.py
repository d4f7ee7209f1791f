"""Faults that a user can mend. The command line prints each as one message, with no traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class GeolinkerError(Exception):
    """The base of every error that geolinker raises on purpose."""


class InputError(GeolinkerError):
    """Bad input. `where` is the file and the place in it, such as "notes.jsonl, line 3"."""

    def __init__(self, cause: str, where: str | None = None) -> None:
        super().__init__(cause, where)
        self.cause = cause
        self.where = where

    def __str__(self) -> str:
        return f"{self.where}: {self.cause}" if self.where else self.cause


class GazetteerError(GeolinkerError):
    """The gazetteer is missing, unreachable, busy or not one that this release can read."""


class ServiceError(GeolinkerError):
    """An outside service failed, so its answer is unknown."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import of an optional dependency into advice on installing it."""
    try:
        yield
    except ImportError as error:
        raise GeolinkerError(
            f"{purpose} needs the '{extra}' extra. In the geolinker checkout, run: pip install '.[{extra}]'"
        ) from error
