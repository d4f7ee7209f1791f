"""Updating a gazetteer with the diffs that its extracts' replication servers have published since."""

import gzip
import re
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from geolinker.cache import cache_folder
from geolinker.errors import InputError, ServiceError
from geolinker.gazetteer.manifest import Replication, SourceInfo
from geolinker.gazetteer.store import NoGazetteerError, without_password
from geolinker.ingest.archive import current_info
from geolinker.ingest.download.geofabrik import mirrored
from geolinker.ingest.download.transfer import download_to
from geolinker.ingest.progress import Progress, Summary
from geolinker.ingest.update import Changes, update
from geolinker.network import Http, StatusError, read_body, shown

MAX_DIFFS = 5_000
_SEQUENCE = re.compile(r"^sequenceNumber=([0-9]{1,9})\s*$", re.MULTILINE)
_TIMESTAMP = re.compile(r"^timestamp=(\S+)", re.MULTILINE)
_START_AFRESH = "Ingest a new extract instead"


def fetch_and_update(db: str | Path, progress: Progress | None = None) -> Summary:
    """Bring every extract that names a replication server up to date. If anything fails, nothing changes."""
    info = current_info(db)
    if not info:
        raise NoGazetteerError(without_password(db))
    extracts = [source for source in info.sources if source.type == "osm"]
    followed = [
        source for source in extracts if source.replication.url and source.replication.sequence is not None
    ]
    if not followed:
        cause = (
            "has no extract that says where its diffs are published. Give change files, or ingest newer data"
        )
        raise InputError(cause, without_password(db))
    notes = [f"{source.location} names no diffs to fetch." for source in extracts if source not in followed]
    with Http() as http, TemporaryDirectory(dir=cache_folder("downloads")) as scratch:
        fetched = [_fetch_changes(http, source, Path(mkdtemp(dir=scratch)), progress) for source in followed]
        for source, changes in zip(followed, fetched, strict=True):
            outcome = (
                f"applied {len(changes.files):,} of its diffs" if changes.files else "already up to date"
            )
            notes.append(f"{source.location}: {outcome}.")
        new = [changes for changes in fetched if changes.files]
        summary = update(new, db, progress) if new else Summary(info, False, [])
    return summary._replace(notes=notes + summary.notes)


def _fetch_changes(http: Http, source: SourceInfo, folder: Path, progress: Progress | None) -> Changes:
    """Every diff after the extract's own. A gap is an error, never "up to date"."""
    url, held = source.replication.url or "", source.replication.sequence or 0
    server = mirrored(url.rstrip("/"))
    latest, timestamp = _state(http, server)
    if latest < held:
        cause = f"its newest diff is {latest}, but the extract already holds {held}"
        raise ServiceError(f"{shown(server)} is behind or has restarted its numbers: {cause}")
    if latest - held > MAX_DIFFS:
        raise InputError(
            f"is more than the limit of {MAX_DIFFS:,} diffs behind. {_START_AFRESH}", source.location
        )
    files = [
        _fetch_diff(http, server, sequence, folder, progress) for sequence in range(held + 1, latest + 1)
    ]
    return Changes(files, source.checksum, Replication(url, latest, timestamp))


def _state(http: Http, server: str) -> tuple[int, str | None]:
    state = http.get(f"{server}/state.txt", read_body).decode(errors="replace")
    sequence, timestamp = _SEQUENCE.search(state), _TIMESTAMP.search(state)
    if not sequence:
        raise ServiceError(f"{shown(server)}/state.txt has no sequence number")
    return int(sequence[1]), timestamp[1].replace("\\", "") if timestamp else None


def _fetch_diff(http: Http, server: str, sequence: int, folder: Path, progress: Progress | None) -> Path:
    digits = f"{sequence:09}"
    url, path = f"{server}/{digits[:3]}/{digits[3:6]}/{digits[6:]}.osc.gz", folder / f"{digits}.osc.gz"
    try:
        download_to(http, url, path, progress)
        # Diffs have no published checksum, but gzip has its own.
        with gzip.open(path) as stream:
            while stream.read(2**20):
                pass
    except StatusError as error:
        if error.status != 404:
            raise
        cause = "Geofabrik keeps diffs for about three months"
        raise ServiceError(
            f"{shown(server)} no longer has diff {sequence} ({cause}). {_START_AFRESH}"
        ) from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise ServiceError(f"{shown(url)} arrived damaged ({error}). Try again later") from error
    return path
