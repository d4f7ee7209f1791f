"""One file from a URL into the cache: resumed where it was cut, and checked before it is used."""

import hashlib
import logging
import re
import shlex
import shutil
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import unquote

import httpx
import msgspec
from filelock import FileLock

from geolinker.cache import cache_folder
from geolinker.errors import InputError, ServiceError
from geolinker.ingest.progress import Progress
from geolinker.network import Http, PassingError, StatusError, shown

_log = logging.getLogger(__name__)
_MD5 = re.compile(rb"\s*([0-9a-fA-F]{32})\b")
_CONTENT_RANGE = re.compile(r"bytes ([0-9]+)-")


class _Version(msgspec.Struct):
    """Which state of a URL a file on disk holds, by the server's word."""

    etag: str | None = None
    modified: str | None = None
    md5: str | None = None


def download(http: Http, url: str, progress: Progress | None = None, *, needs_checksum: bool = False) -> Path:
    """The cached copy of the URL's file, fetched if it is missing or the server has a newer one.

    The checksum is the MD5 that the server publishes at the file's URL plus ".md5".
    """
    folder = cache_folder("downloads") / hashlib.sha256(url.encode(errors="replace")).hexdigest()[:16]
    folder.mkdir(exist_ok=True)
    name = re.sub(r"[^\w.-]", "_", unquote(shown(url).rpartition("/")[2]))[-100:].lstrip(".") or "download"
    transfer = _Transfer(http, url, folder / name, progress)
    with FileLock(folder / ".lock"):
        # Extracts are replaced daily, so a mismatch can mean that the file changed on the way.
        for _ in range(2):
            try:
                md5 = _published_md5(http, url, needs_checksum)
            except ServiceError as error:
                if isinstance(error, StatusError) or not transfer.is_cached():
                    raise
                _log.warning("%s. Using the copy that was downloaded earlier, %s", error, transfer.path)
                return transfer.path
            if transfer.run(md5):
                return transfer.path
    raise ServiceError(
        f"{shown(url)} does not match its published checksum, though it was fetched twice. "
        "It may be damaged, or the checksum may be wrong. Try again later, or use it as it is with: "
        f"geolinker ingest {shlex.quote(str(transfer.unverified))}"
    )


def download_to(http: Http, url: str, path: Path, progress: Progress | None = None) -> None:
    """Fetch a file that has no published checksum into a folder of the caller's."""
    _Transfer(http, url, path, progress).run(None)


def _published_md5(http: Http, url: str, is_needed: bool) -> str | None:
    address, mark, query = url.partition("#")[0].partition("?")
    try:
        listed = _MD5.match(http.get(f"{address}.md5{mark}{query}", _opening))
    except StatusError:
        if is_needed:
            raise
        return None
    if is_needed and not listed:
        raise StatusError(f"{shown(url)}.md5 holds no checksum")
    return listed[1].decode().lower() if listed else None


def _opening(response: httpx.Response) -> bytes:
    """A server may answer any path with the file itself, so no more than a checksum's line is read."""
    return next(response.iter_bytes(1024), b"")


def _md5_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def _record_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.json")


def _version_of(path: Path) -> _Version:
    with suppress(FileNotFoundError, msgspec.DecodeError):
        if path.exists():
            return msgspec.json.decode(_record_of(path).read_bytes(), type=_Version)
    return _Version()


class _Transfer:
    def __init__(self, http: Http, url: str, path: Path, progress: Progress | None) -> None:
        self.path = path
        self.unverified = path.with_name(f"unverified-{path.name}")  # what did not match its checksum
        self._http = http
        self._url = url
        self._partial = path.with_name(f"{path.name}.part")
        self._progress = progress
        self._furthest = 0

    def is_cached(self) -> bool:
        """Whether a whole copy is there, and is still as it arrived."""
        return self.path.exists() and _md5_of(self.path) == _version_of(self.path).md5

    def run(self, md5: str | None) -> bool:
        """Bring the copy up to date. False if what arrived is not the file with this checksum."""
        cached = _version_of(self.path) if self.is_cached() else _Version()
        if md5 and cached.md5 == md5:
            return True
        if _version_of(self._partial).md5 != md5:
            self._partial.unlink(missing_ok=True)
        if not self._fetch(_Version() if md5 else cached, md5):
            return True
        version = msgspec.structs.replace(_version_of(self._partial), md5=_md5_of(self._partial))
        if md5 and version.md5 != md5:
            self._partial.replace(self.unverified)
            return False
        self.unverified.unlink(missing_ok=True)
        self._partial.replace(self.path)
        _record_of(self.path).write_bytes(msgspec.json.encode(version))
        return True

    def _fetch(self, cached: _Version, md5: str | None) -> bool:
        """Complete the partial file. False if the server says that the cached version is current."""
        try:
            return self._http.get(
                self._url, partial(self._receive, md5=md5), headers=partial(self._headers, cached)
            )
        except StatusError as error:
            if error.status != httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE or not self._partial.exists():
                raise
        self._partial.unlink()
        return self._fetch(cached, md5)

    def _headers(self, cached: _Version) -> dict[str, str]:
        headers = {
            "Accept-Encoding": "identity",
            "If-None-Match": cached.etag,
            "If-Modified-Since": cached.modified,
        }
        started = _version_of(self._partial)
        strong_etag = None if (started.etag or "").startswith("W/") else started.etag
        validator = strong_etag or started.modified
        # With neither a validator nor a checksum, the halves of two versions could be joined unnoticed.
        if validator or started.md5:
            headers.update({"Range": f"bytes={self._partial.stat().st_size}-", "If-Range": validator})
        return {name: value for name, value in headers.items() if value and value.isascii()}

    def _receive(self, response: httpx.Response, md5: str | None) -> bool:
        if response.status_code == httpx.codes.NOT_MODIFIED and self.path.exists():
            return False
        if response.headers.get("Content-Type", "").startswith("text/html"):
            raise InputError("this is a web page, not a data file", shown(self._url))
        done = self._start(response, md5)
        length = response.headers.get("Content-Length", "")
        if length.isdecimal() and int(length) > shutil.disk_usage(self.path.parent).free:
            cause = f"has no room for {int(length) >> 20:,} MiB; set GEOLINKER_CACHE to another folder"
            raise InputError(cause, str(self.path.parent))
        size = done + int(length) if length.isdecimal() else None
        # Some servers label a .gz file as compressed for transport, and it must not be unpacked.
        chunks = response.iter_raw() if self.path.suffix == ".gz" else response.iter_bytes()
        try:
            with self._partial.open("ab") as stream:
                for chunk in chunks:
                    done += stream.write(chunk)
                    if self._progress:
                        self._progress(f"Downloading {self.path.name}", done, size)
        except httpx.TransportError as error:
            progressed, self._furthest = done > self._furthest, max(done, self._furthest)
            raise PassingError(f"the download was cut off ({error})", progressed=progressed) from error
        return True

    def _start(self, response: httpx.Response, md5: str | None) -> int:
        """Make the partial file ready for this answer's bytes, and return how many it keeps."""
        if response.status_code != httpx.codes.PARTIAL_CONTENT:
            self._partial.write_bytes(b"")
            version = _Version(response.headers.get("ETag"), response.headers.get("Last-Modified"), md5)
            _record_of(self._partial).write_bytes(msgspec.json.encode(version))
            return 0
        start = _CONTENT_RANGE.match(response.headers.get("Content-Range", ""))
        if not (start and self._partial.exists() and int(start[1]) == self._partial.stat().st_size):
            self._partial.unlink(missing_ok=True)
            raise PassingError("the server sent another part of the file than was asked for")
        return int(start[1])
