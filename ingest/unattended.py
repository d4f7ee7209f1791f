"""The builds that a reader starts by itself, each as a process: see gazetteer/building.py."""

import fcntl
import os
import sys
from pathlib import Path

from geolinker.errors import GeolinkerError
from geolinker.ingest.archive import current_info
from geolinker.ingest.update import update
from geolinker.ingest.world.indexing import index_world


def main(task: str, path: Path) -> None:
    # Of several that start at once, the first builds, and the others wait and then find it done.
    fcntl.flock(os.open(path.resolve().parent, os.O_RDONLY), fcntl.LOCK_EX)
    if task == "world":
        if not path.exists():
            index_world(path)
    elif (info := current_info(path)) and info.is_outdated:
        update([], path)


if __name__ == "__main__":
    try:
        main(sys.argv[1], Path(sys.argv[2]))
    except (GeolinkerError, OSError) as error:
        sys.exit(str(error))
