"""The change files that a replication server has published since an extract was made."""

import gzip
import re
import zlib
from pathlib import Path
from typing import NamedTuple

from geolinker.errors import InputError, ServiceError
from geolinker.gazetteer.manifest import Replication
from geolinker.ingest.download.geofabrik import mirrored
from geolinker.ingest.download.transfer import OnProgress, download_to
from geolinker.network import Http, StatusError, read_body, shown

MAX_DIFFS = 5_000
_SEQUENCE = re.compile(r"^sequenceNumber=([0-9]{1,9})\s*$", re.MULTILINE)
_TIMESTAMP = re.compile(r"^timestamp=(\S+)", re.MULTILINE)
_START_AFRESH = "Ingest a new extract instead"


class Changes(NamedTuple):
    """Change files, oldest first, and the state that an extract is in once they are applied."""

    files: list[Path]
    replication: Replication


def fetch_changes(replication: Replication, folder: Path, on_progress: OnProgress | None = None) -> Changes:
    """Download every diff after the extract's own into the folder. A gap is an error, never "up to date"."""
    if not replication.url or replication.sequence is None:
        raise InputError("the extract does not say where its diffs are published; give change files instead")
    server = mirrored(replication.url.rstrip("/"))
    with Http() as http:
        latest, timestamp = _state(http, server)
        if latest < replication.sequence:
            cause = f"its newest diff is {latest}, but the extract already holds {replication.sequence}"
            raise ServiceError(f"{shown(server)} is behind or has restarted its numbers: {cause}")
        if latest - replication.sequence > MAX_DIFFS:
            raise InputError(
                f"the extract is more than the limit of {MAX_DIFFS:,} diffs behind. {_START_AFRESH}"
            )
        files = [
            _fetch_diff(http, server, sequence, folder, on_progress)
            for sequence in range(replication.sequence + 1, latest + 1)
        ]
    return Changes(files, Replication(replication.url, latest, timestamp) if files else replication)


def _state(http: Http, server: str) -> tuple[int, str | None]:
    state = http.get(f"{server}/state.txt", read_body).decode(errors="replace")
    sequence, timestamp = _SEQUENCE.search(state), _TIMESTAMP.search(state)
    if not sequence:
        raise ServiceError(f"{shown(server)}/state.txt has no sequence number")
    return int(sequence[1]), timestamp[1].replace("\\", "") if timestamp else None


def _fetch_diff(http: Http, server: str, sequence: int, folder: Path, on_progress: OnProgress | None) -> Path:
    digits = f"{sequence:09}"
    url, path = f"{server}/{digits[:3]}/{digits[3:6]}/{digits[6:]}.osc.gz", folder / f"{digits}.osc.gz"
    try:
        download_to(http, url, path, on_progress)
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
