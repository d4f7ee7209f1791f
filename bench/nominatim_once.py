"""As `link_once`, for Nominatim, whose own Python runs it: `nominatim_once.py PROJECT_DIR DOCUMENTS`."""

import json
import sys
import time
from pathlib import Path

from nominatim_api import NominatimAPI

if __name__ == "__main__":
    lines = Path(sys.argv[2]).read_text(encoding="utf-8").splitlines()
    clusters = [cluster for line in lines for cluster in json.loads(line)["clusters"]]
    with NominatimAPI(Path(sys.argv[1])) as api:
        api.search("start-up")
        start = time.perf_counter()
        for cluster in clusters:
            any(api.search(name, max_results=3) for name in cluster["names"])
        print(len(clusters) / (time.perf_counter() - start))
