"""Nominatim's top hit for each of a JSON list of texts. Its own Python runs it, with a project's folder."""

import json
import sys
import time
from pathlib import Path

from nominatim_api import NominatimAPI

if __name__ == "__main__":
    with NominatimAPI(Path(sys.argv[1])) as api:
        api.search("start-up")
        start = time.perf_counter()
        results = [api.search(text, max_results=3) if text else [] for text in json.load(sys.stdin)]
        json.dump(
            [[hits[0].osm_object if hits else None for hits in results], time.perf_counter() - start],
            sys.stdout,
        )
