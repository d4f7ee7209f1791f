"""Python's garbage collector, which spends a tenth of a batch's time looking for cycles that are
not there."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

OBJECTS_BETWEEN_COLLECTIONS = 200_000


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """It may be nested, and used by several threads at once: whoever changed the setting restores it."""
    usual = gc.get_threshold()[0]
    if not 0 < usual < OBJECTS_BETWEEN_COLLECTIONS:
        yield
        return
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(usual)
