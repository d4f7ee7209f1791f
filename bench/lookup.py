"""Speed of the gazetteer's reads, and recall of its fuzzy search: `python -m bench.lookup DB...`."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import click

from bench.common import misspelt
from geolinker.cli.terminal import print_table
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import Box, Circle

_QUERIES = 4000
_BATCH = 500
FOUND = 10


def sample_places(gazetteer: Gazetteer, count: int, chance: random.Random) -> list[tuple[Any, str]]:
    """Entries and main keys from around the places that are most prominent in each band of longitude."""
    west, south, east, north = gazetteer.info().extent or (0, 0, 0, 0)
    step = ((east - west) % 360) / 40
    sides = [(west + band * step + 180) % 360 - 180 for band in range(41)]
    boxes = [Box(sides[band], south, sides[band + 1], north) for band in range(40)]
    centres = [place for box in boxes for place in gazetteer.in_box(box, limit=20)]
    entries, _, keys = gazetteer.around([Circle(place.lat, place.lon, 50) for place in centres], 200)
    distinct = list({key: (entry, key) for entry, key in zip(entries, keys, strict=True)}.values())
    return chance.sample(distinct, min(count, len(distinct)))


def is_long_enough(key: str, typos: int) -> bool:
    """For anything of it to be left."""
    return len(key.encode()) >= 4 + 3 * typos and len(key) > 2 * typos


def _timed(read: Callable[[Sequence[Any]], Any], queries: Sequence[Any]) -> tuple[str, list[Any]]:
    start = time.process_time()
    answers = [read(queries[first : first + _BATCH]) for first in range(0, len(queries), _BATCH)]
    return f"{len(queries) / (time.process_time() - start):,.0f}", answers


def _measure(db: str) -> Iterator[tuple[str, str, str, str]]:
    chance = random.Random(0)
    with Gazetteer(db, world=False) as gazetteer:
        sample = sample_places(gazetteer, _QUERIES, chance)
    with Gazetteer(db, world=False) as gazetteer:  # with empty caches
        keys = [key for _, key in sample]
        yield db, "entries", _timed(gazetteer.entries, keys)[0], ""
        yield db, "places", _timed(gazetteer.places, [entry["place"] for entry, _ in sample])[0], ""
        circles = [Circle(entry["lat"], entry["lon"], 5) for entry, _ in sample]
        yield db, "100 nearest in 5 km", _timed(lambda batch: gazetteer.around(batch, 100), circles)[0], ""
        for typos in (1, 2):
            long_enough = [key for key in keys if is_long_enough(key, typos)]
            queries = [misspelt(key, typos, chance) for key in long_enough]
            speed, answers = _timed(lambda batch: gazetteer.similar_names(batch, FOUND), queries)
            found = [[name.replace(" ", "") for name in names] for answer in answers for names in answer]
            hits = sum(key.replace(" ", "") in names for key, names in zip(long_enough, found, strict=True))
            yield db, f"similar names, {typos} typos", speed, f"{hits / len(queries):.3f}"


@click.command()
@click.argument("gazetteers", nargs=-1, required=True)
def main(gazetteers: tuple[str, ...]) -> None:
    rows = [row for db in gazetteers for row in _measure(db)]
    print_table(["Gazetteer", "Read", "A CPU second", f"Recall in {FOUND}"], rows)


if __name__ == "__main__":
    main()
