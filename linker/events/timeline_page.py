"""One self-contained HTML page with each storyline's timeline and map."""

import hashlib
import os
from base64 import b64encode
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import Environment

from geolinker.documents.credit import COPYRIGHT_URL, CREDIT
from geolinker.documents.files import atomic_output
from geolinker.documents.leaflet import OSM_TILES, leaflet_folder
from geolinker.events.corpus import Corpus
from geolinker.events.english.dates import written
from geolinker.events.timeline import timelines_of

if TYPE_CHECKING:
    from geolinker.linking.linker import Linker


def write_timeline_page(
    corpus: Corpus, output: Path, linker: "Linker | None" = None, inputs: Iterable[str | Path] = ()
) -> None:
    """The page asks for nothing from the network until its reader turns the background map on."""
    timelines = timelines_of(corpus, linker)
    templates = files("geolinker.events") / "templates"
    leaflet = (leaflet_folder() / "leaflet.js").read_text("utf-8").partition("//# sourceMappingURL")[0]
    script = leaflet + (templates / "timeline.js").read_text("utf-8")
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["written"] = written
    page = environment.from_string((templates / "timeline.html").read_text("utf-8")).stream(
        timelines=[timeline for timeline in timelines if len(timeline.storyline.articles) > 1],
        alone=[storyline.articles[0] for storyline in corpus.storylines if len(storyline.articles) == 1],
        has_gazetteer=linker is not None,
        tiles=os.environ.get("GEOLINKER_TILES") or OSM_TILES,
        copyright=COPYRIGHT_URL,
        credit=CREDIT,
        style=(leaflet_folder() / "leaflet.css").read_text("utf-8")
        + (templates / "timeline.css").read_text("utf-8"),
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    with atomic_output(output, inputs) as path:
        page.dump(str(path), "utf-8")
