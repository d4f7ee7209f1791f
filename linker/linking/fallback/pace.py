"""Keeping under Wikimedia's limit of requests a minute, which holds across its sites."""

from contextlib import suppress
from pathlib import Path
from time import time

import msgspec

from geolinker.network import contact, pause

REQUESTS_A_MINUTE = 200
UNIDENTIFIED_REQUESTS_A_MINUTE = 10
_WINDOW = 61  # seconds: a minute, and a margin for the time that a request travels


def take_turn(record: Path) -> None:
    """Wait until a request is allowed, and note it. Processes share `record`, under the caller's lock."""
    limit = REQUESTS_A_MINUTE if contact() else UNIDENTIFIED_REQUESTS_A_MINUTE
    times: list[float] = []
    with suppress(FileNotFoundError, msgspec.DecodeError):
        times = msgspec.json.decode(record.read_bytes(), type=list[float])
    wait = min(times[-limit] + _WINDOW - time(), _WINDOW) if len(times) >= limit else 0
    if wait > 0:
        whom = "" if contact() else " from those who give no contact"
        pause(wait, f"Wikimedia allows {limit} requests a minute{whom}")
    record.write_bytes(msgspec.json.encode([*times[-REQUESTS_A_MINUTE:], time()]))
