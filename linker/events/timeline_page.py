"""One self-contained HTML page with each storyline's timeline and map."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from geolinker.documents.files import atomic_output
from geolinker.documents.leaflet import map_page_environment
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
    environment = map_page_environment("geolinker.events", "timeline")
    environment.filters["written"] = written
    page = environment.get_template("timeline.html").stream(
        timelines=[timeline for timeline in timelines if len(timeline.storyline.articles) > 1],
        alone=[storyline.articles[0] for storyline in corpus.storylines if len(storyline.articles) == 1],
        has_gazetteer=linker is not None,
    )
    with atomic_output(output, inputs) as path:
        page.dump(str(path), "utf-8")
