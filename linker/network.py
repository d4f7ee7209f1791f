"""All requests to outside services: who is asking, how long to wait, and when to give up."""

import logging
import os
from collections.abc import Callable, Mapping
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from time import monotonic, sleep, time
from typing import NamedTuple, Self, TypeVar

import httpx

from geolinker.errors import InputError, ServiceError

T = TypeVar("T")

_log = logging.getLogger(__name__)
CONTACT_VARIABLE = "GEOLINKER_CONTACT"
ATTEMPTS = 5
LONGEST_WAIT = 120  # seconds; a service that asks for more is taken to be down
_MEBIBYTE = 2**20
MAX_ANSWER_BYTES = 64 * _MEBIBYTE  # of an answer that is read into memory
_LEAST_SHOWN_WAIT = 2  # seconds, like the next three
_FIRST_WAIT = 0.5
_THROTTLED_WAIT = 60  # after a 429 that names no time
_REST = 30  # before a host that failed is tried again
_TIMEOUT = httpx.Timeout(60, connect=10)
_PASSING_STATUSES = frozenset({408, 429, 500, 502, 503, 504})


class PassingError(Exception):
    """Raised by a reader to have its request made again. A failure that made progress costs no attempt."""

    def __init__(self, cause: str, wait: float | None = None, *, progressed: bool = False) -> None:
        super().__init__(cause)
        self.wait = wait
        self.progressed = progressed


class StatusError(ServiceError):
    """The server gave a definite refusal, such as 404."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


def contact() -> str:
    """The user's email or web address, if they gave one."""
    return " ".join(os.environ.get(CONTACT_VARIABLE, "").split())


def pause(seconds: float, why: str) -> None:
    """Wait, and say so if a person would notice."""
    if seconds >= _LEAST_SHOWN_WAIT:
        _log.warning("Waiting %.0f s: %s", seconds, why)
    sleep(seconds)


def user_agent() -> str:
    whose = contact() or "no contact set"
    return f"geolinker/{version('geolinker')} ({whose.encode('ascii', 'replace').decode()})"


def shown(url: str | httpx.URL) -> str:
    """The URL without its password and query, for messages and records."""
    scheme, _, rest = str(url).partition("?")[0].partition("#")[0].partition("://")
    authority, slash, path = rest.partition("/")
    return f"{scheme}://{authority.rpartition('@')[2]}{slash}{path}"


def retry_after(response: httpx.Response) -> float | None:
    """The seconds that the server asks us to wait, which it gives as a number or a date."""
    header = response.headers.get("Retry-After", "")
    try:
        return max(0, int(header) if header.isdigit() else parsedate_to_datetime(header).timestamp() - time())
    except (ValueError, OverflowError):
        return None


def read_body(response: httpx.Response) -> bytes:
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > MAX_ANSWER_BYTES:
            raise ServiceError(
                f"{shown(response.url)} sent more than the limit of {MAX_ANSWER_BYTES // _MEBIBYTE} MiB"
            )
    return bytes(body)


class _Outage(NamedTuple):
    until: float  # on the monotonic clock
    message: str


class Http:
    """Makes GET requests, and repeats a bounded number of times those that fail in a way that may pass."""

    def __init__(self) -> None:
        self._client = httpx.Client(
            headers={"User-Agent": user_agent()}, timeout=_TIMEOUT, follow_redirects=True
        )
        self._outages: dict[bytes, _Outage] = {}  # by host

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._client.close()

    def get(
        self,
        url: str,
        read: Callable[[httpx.Response], T],
        *,
        params: Mapping[str, str] | None = None,
        headers: Callable[[], Mapping[str, str]] = dict,
        before_attempt: Callable[[], None] = lambda: None,
    ) -> T:
        """What `read` makes of a streamed answer. `headers` is called anew for each attempt."""
        host = _host_of(url)
        if (outage := self._outages.get(host)) and monotonic() < outage.until:
            raise ServiceError(outage.message)
        failures = 0
        while True:
            before_attempt()
            try:
                return self._attempt(url, read, params, headers())
            except PassingError as error:
                failures = 0 if error.progressed else failures + 1
                wait = _FIRST_WAIT * 2 ** (failures - 1) if error.wait is None else error.wait
                if failures == ATTEMPTS or wait > LONGEST_WAIT:
                    message = f"{shown(url)} is unavailable: {error}"
                    message += f", and asks for a pause of {wait:.0f} s" if wait > LONGEST_WAIT else ""
                    self._outages[host] = _Outage(monotonic() + max(wait, _REST), message)
                    raise ServiceError(message) from error
                pause(wait, f"{shown(url)}: {error}")

    def _attempt(
        self,
        url: str,
        read: Callable[[httpx.Response], T],
        params: Mapping[str, str] | None,
        headers: Mapping[str, str],
    ) -> T:
        try:
            with self._client.stream("GET", url, params=params, headers=headers) as response:
                status = f"HTTP {response.status_code}"
                if response.status_code in _PASSING_STATUSES:
                    wait = retry_after(response)
                    if wait is None and response.status_code == httpx.codes.TOO_MANY_REQUESTS:
                        wait = _THROTTLED_WAIT
                    raise PassingError(status, wait)
                if response.is_error:
                    raise StatusError(f"{shown(url)} answered {status}", response.status_code)
                return read(response)
        except (httpx.TooManyRedirects, httpx.UnsupportedProtocol, httpx.InvalidURL) as error:
            raise ServiceError(f"{shown(url)} cannot be fetched: {error}") from error
        except httpx.RequestError as error:
            raise PassingError(str(error) or type(error).__name__) from error


def _host_of(url: str) -> bytes:
    try:
        parsed = httpx.URL(url)
        if parsed.scheme in ("http", "https") and parsed.host:
            return parsed.netloc
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise InputError(f"{url[:200]!r} is not an http or https address")
