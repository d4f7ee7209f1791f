"""One self-contained HTML page with each storyline's timeline and map."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from geolinker.disk.files import atomic_output
from geolinker.documents.formats.map_settings import saved_map_settings
from geolinker.events.corpus import Corpus
from geolinker.events.english.dates import written
from geolinker.events.timeline.entries import timelines_of
from geolinker.maps.leaflet import map_page_environment

if TYPE_CHECKING:
    from geolinker.linking.linker import Linker


def write_timeline_page(
    corpus: Corpus, output: Path, linker: "Linker | None" = None, inputs: Iterable[str | Path] = ()
) -> None:
    """The page asks for nothing from the network until its reader turns the background map on."""
    from geolinker.gazetteer.basemap import basemap, credit_of

    timelines = timelines_of(corpus, linker)
    timelines.sort(key=lambda timeline: len(timeline.storyline.articles) == 1)  # lone articles go last
    places = [[entry.place for entry in timeline.every_entry() if entry.place] for timeline in timelines]
    map_settings = saved_map_settings(
        [[(place.lat, place.lon) for place in its_places] for its_places in places if its_places],
        partial(basemap, linker.gazetteer) if linker else None,
        (place.url for its_places in places for place in its_places),
    )
    environment = map_page_environment("geolinker.events", "timeline")
    environment.filters["written"] = written
    page = environment.get_template("timeline.html").stream(
        timelines=timelines,
        is_labelled=bool(corpus.links) and all(link.score is None for link in corpus.gold().values()),
        has_gazetteer=linker is not None,
        credit=linker and credit_of(linker.gazetteer),
        map_settings=map_settings,
    )
    with atomic_output(output, inputs) as path:
        page.dump(str(path), "utf-8")
