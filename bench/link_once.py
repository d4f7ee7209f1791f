"""Print how many clusters a second one fresh process links, start-up aside: `link_once DB DOCUMENTS`."""

import sys
import time
from pathlib import Path

from geolinker import Linker
from geolinker.documents.reading import read_documents

if __name__ == "__main__":
    documents = list(read_documents([Path(sys.argv[2])]))
    with Linker(sys.argv[1]) as linker:
        linker.link_name("start-up")
        start = time.perf_counter()
        clusters = sum(len(document.clusters or ()) for document in linker.link_all(documents))
        print(clusters / (time.perf_counter() - start))
