"""The project's own list of famous landmarks, regions, former states, districts and small towns."""

import csv
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from geolinker.documents.urls import wikipedia_url
from geolinker.ingest.world.borders import countries_at
from geolinker.kinds import DIVISIONS, QUARTERS, Kind
from recipes.world.fame import GRADES, Grade, raise_fame
from recipes.world.names import key_of
from recipes.world.place_builder import PlaceBuilder, search_url
from recipes.world.shapes import KM_PER_DEGREE, km_between
from recipes.world.twins import Places, town_of

LANDMARKS = Path(__file__).parent / "landmarks"

_BORDER_KM = 5  # how far off the outlines may be
_TOWN_KM = 25  # a stated town may always be this far, and further where towns are few
_NEAREST_TOWNS = 10


class MisplacedError(ValueError):
    pass


class Landmark(NamedTuple):
    place: PlaceBuilder
    grade: Grade
    town: PlaceBuilder | None  # the settlement that it is


def add_landmark(mark: Landmark, places: Places) -> PlaceBuilder:
    """Returns the place that stands for it, which has at least the fame of its grade."""
    listed = mark.place
    whole = places.add(listed, mark.town)
    if whole is mark.town and listed.kind is not Kind.HISTORIC:
        if whole.kind is Kind.VILLAGE and (listed.kind not in QUARTERS or not whole.population):
            whole.kind = listed.kind
        if listed.name != whole.name:
            whole.put_first("name:en", listed.name)
    elif whole is not listed and whole.kind not in DIVISIONS:
        whole.rename(listed.name, "official_name")
        whole.kind = listed.kind
        whole.add("official_name", *whole.names.pop("name:en", ()))
    raise_fame(whole, mark.grade)
    return whole


def read_landmarks(folder: Path, towns: list[PlaceBuilder], borders: Path) -> list[Landmark]:
    """Raises MisplacedError, naming each row whose point does not fit its country or its town."""
    by_name = defaultdict(list)
    for number, town in enumerate(towns):
        for key in town.name_keys():
            by_name[key].append(number)
    lon, lat = np.array([(town.lon, town.lat) for town in towns]).T
    marks, faults = [], []
    for file in sorted(folder.glob("*.tsv")):
        with file.open(encoding="utf-8", newline="") as stream:
            rows = csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE, restval="")
            for row in rows:
                place = _landmark(row)
                namesakes = (
                    towns[number].whole for key in sorted(place.name_keys()) for number in by_name[key]
                )
                marks.append(Landmark(place, GRADES[row["fame"]], town_of(place, namesakes)))
                fault = _country_fault(place, borders)
                if row["near"] and not fault:
                    fault = _town_fault(place, row["near"], by_name[key_of(row["near"])], lon, lat)
                if fault:
                    faults.append(f"{file.name}, line {rows.line_num}: {place.name} {fault}")
    if faults:
        raise MisplacedError("\n".join(faults))
    return marks


def _landmark(row: dict[str, str]) -> PlaceBuilder:
    codes = [code for code in row["country"].split(";") if code]
    urls = [wikipedia_url("en", row["wikipedia"]) if row["wikipedia"] else search_url(row["name"])]
    place = PlaceBuilder(row["name"], Kind[row["kind"].upper()], urls, float(row["lon"]), float(row["lat"]))
    place.country, place.also_in = codes[0] if codes else None, set(codes)
    place.radius_km = float(row["radius_km"] or 0)
    if row["wikipedia"]:
        place.tags["wikipedia"] = f"en:{row['wikipedia']}"
    for alias in row["aliases"].split(";"):
        match = re.fullmatch("([a-z]{2,3}):(.+)", alias)
        tag = "short_name" if not match else "old_name" if match[1] == "old" else f"name:{match[1]}"
        place.add(tag, match[2] if match else alias)
    place.listed_names = {place.name, *(name for names in place.names.values() for name in names)}
    return place


def _country_fault(place: PlaceBuilder, borders: Path) -> str | None:
    if not place.country:
        return None
    around = np.append(0, np.exp(2j * np.pi * np.arange(8) / 8)) * _BORDER_KM / KM_PER_DEGREE
    lon = place.lon + around.real / np.cos(np.radians(place.lat))
    found = [code.decode() for code in countries_at(lon, place.lat + around.imag, borders)]
    # A reef, a rock or the middle of an archipelago is in no outline, and only its town can be checked.
    return (
        f"lies in {found[0]}, not {place.country}" if found[0] and place.also_in.isdisjoint(found) else None
    )


def _town_fault(
    place: PlaceBuilder, name: str, namesakes: list[int], lon: np.ndarray, lat: np.ndarray
) -> str | None:
    if not namesakes:
        return f"is near {name}, which is no known town"
    km = km_between(place.lon, place.lat, lon[namesakes], lat[namesakes]).min()
    if km <= _TOWN_KM + place.radius_km:
        return None
    last = min(_NEAREST_TOWNS, len(lon)) - 1
    spacing = np.partition(km_between(place.lon, place.lat, lon, lat), last)[last]
    return f"lies {km:.0f} km from {name}" if km > _TOWN_KM + place.radius_km + 3 * spacing else None
