"""How far a long request has come. The work reports it here, and a page asks for it meanwhile."""

from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

import msgspec

T = TypeVar("T")

_ITEMS_BETWEEN_REPORTS = 100


class Step(msgspec.Struct):
    doing: str
    done: int | None = None
    total: int | None = None


# Set for a request whose page follows its progress.
listener: ContextVar[Callable[[Step], None] | None] = ContextVar("progress_listener", default=None)


def report(doing: str, done: int | None = None, total: int | None = None) -> None:
    if tell := listener.get():
        tell(Step(doing, done, total))


def tracked(items: Iterable[T], doing: str, total: int | None = None) -> Iterator[T]:
    """The items, with a report of how many have been taken."""
    report(doing, 0, total)
    for done, item in enumerate(items, 1):
        yield item
        if total or done % _ITEMS_BETWEEN_REPORTS == 0:
            report(doing, done, total)
