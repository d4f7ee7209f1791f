"""What a user should know though nothing failed: a guess that was made, or something that was left out."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

_MOST_NAMED = 100
_LONGEST_QUOTE = 60  # characters
_CONTROL_CHARACTERS = dict.fromkeys([*range(32), *range(127, 160)], " ")
_listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)


def notify(message: str) -> None:
    """Tell the listener. With none, it is a logged warning, which Python prints to standard error."""
    message = message.translate(_CONTROL_CHARACTERS)
    if listener := _listener.get():
        listener(message)
    else:
        logging.getLogger("geolinker").warning("%s", message)


@contextmanager
def listening(on_notice: Callable[[str], None] | None = None) -> Iterator[None]:
    """Hand this thread's notices to `on_notice`, or else on as before. A file read twice is told of once."""
    tell = on_notice or _listener.get() or logging.getLogger("geolinker").warning
    told: set[str] = set()

    def tell_once(message: str) -> None:
        if message not in told:
            told.add(message)
            tell(message)

    token = _listener.set(tell_once)
    try:
        yield
    finally:
        _listener.reset(token)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def named(names: Sequence[str]) -> str:
    rest = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {rest:,} more" if rest > 0 else "")


def quoted(text: str) -> str:
    """A user's value, short and printable enough for a message."""
    return repr(text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - len("...")] + "...")
