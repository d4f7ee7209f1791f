"""The project's own list of what renamed countries and cities used to be called."""

import csv
from collections.abc import Iterable
from pathlib import Path

from geolinker.kinds import SETTLEMENTS, Kind
from geolinker.names.folding import fold
from recipes.world.place_builder import PlaceBuilder

FORMER_NAMES = Path(__file__).with_name("former_names.tsv")
_TAGS = ("name:en", "official_name", "short_name", "alt_name")


def add_former_names(places: Iterable[PlaceBuilder], path: Path = FORMER_NAMES) -> list[str]:
    """Give each listed name to the country, or else the largest town, that a row names.

    Returns the rows left over.
    """
    with path.open(encoding="utf-8", newline="") as stream:
        rows = csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE)
        waiting = {(row["country"], fold(row["name"])): row["old_names"].split(";") for row in rows}
    named = (place for place in places if place.kind in SETTLEMENTS | {Kind.COUNTRY})
    for place in sorted(named, key=lambda place: (place.kind != Kind.COUNTRY, -place.population)):
        for name in (place.name, *(name for tag in _TAGS for name in place.names.get(tag, ()))):
            if former := waiting.pop((place.country or "", fold(name)), None):
                place.add("old_name", *former)
                place.listed_names.update(former)
    return [f"{name} ({country})" for country, name in waiting]
