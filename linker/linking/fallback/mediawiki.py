"""Polite, cached calls to the MediaWiki API, which Wikidata and Wikipedia both speak."""

import hashlib
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import TypeVar

import httpx
import msgspec
from filelock import FileLock

from geolinker.cache import cache_folder
from geolinker.errors import ServiceError
from geolinker.linking.fallback.pace import take_turn
from geolinker.network import Http, PassingError, pause, read_body, retry_after, shown

T = TypeVar("T")

CACHE_DAYS = 30
_CACHE = "fallback-1"  # the number changes with the shape of what is stored
LAG_PATIENCE = 30 * 60  # seconds, like the next two
_LAG_WAIT = 5
_LONGEST_LAG_WAIT = 60
_LONGEST_CAUSE = 200  # characters
_PASSING_ERRORS = ("ratelimited", "readonly", "internal_api_error")


class _LagError(Exception):
    def __init__(self, cause: str, wait: float) -> None:
        super().__init__(cause)
        self.wait = wait


class _Error(msgspec.Struct):
    code: str = ""
    info: str = ""


class _Envelope(msgspec.Struct):
    error: _Error | None = None


class MediaWiki:
    """`interactive` says that a person is waiting, so that a lagging server should answer anyway."""

    def __init__(self, *, interactive: bool) -> None:
        self._http = Http()
        self._folder = cache_folder(_CACHE)
        self._common = {"format": "json"} if interactive else {"format": "json", "maxlag": "5"}

    def close(self) -> None:
        self._http.close()

    def call(self, endpoint: str, params: Mapping[str, str], shape: type[T]) -> T:
        """The part of the answer that `shape` describes, which is also all that is cached."""
        key = hashlib.sha256(msgspec.json.encode([endpoint, params])).hexdigest()
        path = self._folder / key[:2] / f"{key}.json"
        answer = _cached(path, shape)
        if answer is not None:
            return answer
        # Wikimedia asks for one request at a time, so threads and worker processes queue here.
        with FileLock(self._folder / "lock"):
            answer = _cached(path, shape)
            if answer is None:
                answer = self._fetch(endpoint, params, shape)
                path.parent.mkdir(exist_ok=True)
                path.write_bytes(msgspec.json.encode(answer))
        return answer

    def _fetch(self, endpoint: str, params: Mapping[str, str], shape: type[T]) -> T:
        """Replication lag is no outage. It passes, but it can take minutes."""
        waited, wait = 0.0, float(_LAG_WAIT)
        while True:
            try:
                return self._http.get(
                    endpoint,
                    partial(_read, shape=shape),
                    params={**params, **self._common},
                    before_attempt=partial(take_turn, self._folder / "requests.json"),
                )
            except _LagError as lag:
                wait = max(wait, lag.wait)
                if waited + wait > LAG_PATIENCE:
                    cause = f"is unavailable: it has lagged for {waited / 60:.0f} minutes, {lag}"
                    raise ServiceError(f"{shown(endpoint)} {cause}") from None
                pause(wait, f"{shown(endpoint)} is catching up with its edits, {lag}")
                waited, wait = waited + wait, min(2 * wait, _LONGEST_LAG_WAIT)


def _cached(path: Path, shape: type[T]) -> T | None:
    with suppress(FileNotFoundError, msgspec.DecodeError):  # a half-written entry is a missing one
        if time.time() - path.stat().st_mtime < timedelta(days=CACHE_DAYS).total_seconds():
            return msgspec.json.decode(path.read_bytes(), type=shape)
    return None


def _read(response: httpx.Response, shape: type[T]) -> T:
    body = read_body(response)
    try:
        # Errors come with status 200.
        error = msgspec.json.decode(body, type=_Envelope).error
        if error is None:
            return msgspec.json.decode(body, type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as fault:
        raise ServiceError(f"{shown(response.url)} gave an answer that is not the API's: {fault}") from fault
    cause = f"{error.code} ({error.info})"[:_LONGEST_CAUSE]
    if error.code == "maxlag":
        raise _LagError(cause, retry_after(response) or 0)
    if error.code.startswith(_PASSING_ERRORS):
        raise PassingError(cause, max(retry_after(response) or 0, _LAG_WAIT))
    raise ServiceError(f"{shown(response.url)} refused the request: {cause}")
