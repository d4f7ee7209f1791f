"""The builds that a reader may need first.

The index of the built-in world, and the upgrade of an old file.
"""

import logging
import os
import sys
from pathlib import Path
from typing import Literal

from geolinker.errors import GazetteerError

Task = Literal["world", "upgrade"]

_log = logging.getLogger(__name__)


def build_unattended(task: Task, path: Path, description: str) -> None:
    """In a process of its own, which frees its memory, and may fork where a server should not."""
    import subprocess

    _log.warning("%s…", description)
    finished = subprocess.run(
        [sys.executable, "-P", "-m", "geolinker.ingest.unattended", task, str(path.absolute())],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    if finished.returncode:
        cause = finished.stderr.strip().rpartition("\n")[2] or "it was killed, perhaps for lack of memory"
        raise GazetteerError(f"{description}, failed: {cause}")
