"""The threads of NumPy's linear algebra. Ours are small matrices, so on busy cores they only wait for each
other, and scoring takes ten times as long."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy  # noqa: F401  (loads the library that is to be limited)
from threadpoolctl import ThreadpoolController


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """It may be nested, and used by several threads at once: whoever changed the setting restores it."""
    if all(library.num_threads == 1 for library in _libraries().lib_controllers):
        yield
        return
    with _libraries().limit(limits=1):
        yield
