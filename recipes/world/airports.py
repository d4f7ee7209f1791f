"""Airports that have an IATA code, and public and military airfields that have none."""

import csv
import re
from pathlib import Path

from geolinker.documents.urls import wikipedia_url
from geolinker.kinds import Kind
from recipes.world.fame import GRADES, raise_fame
from recipes.world.place_builder import PlaceBuilder, search_url
from recipes.world.sources import Sources

GREAT_AIRPORTS = Path(__file__).with_name("great_airports.tsv")

_NOTABLE = re.compile(
    r"\b(?:International|Regional|Municipal|County|Air (?:Force )?Base|Air Station|AFB|RAF|Army)\b"
)
_PLAIN_WORDS = re.compile(r"\b(?:International|Intl|Regional|Municipal|National|Metropolitan|Airport)\b")
_NO_NAME_ALONE = re.compile(
    r"(?:City|County|Island|Field|North|South|East|West|Central|New|Capital|Executive|Memorial|Area|.{0,3})"
)
_HUB_FAME, _INTERNATIONAL_FAME, _SCHEDULED_FAME = 35, 12, 2


def read_airports(sources: Sources) -> list[PlaceBuilder]:
    hubs = {row["Airport Code"] for row in _rows(sources, "iata_macs.csv")}
    rows = _rows(sources, "airports.csv")
    airports = [
        airport(row, row["iata"] in hubs) for row in rows if row["iata"] or _NOTABLE.search(row["name"])
    ]
    name_great_airports(airports)
    return airports


def name_great_airports(airports: list[PlaceBuilder], path: Path = GREAT_AIRPORTS) -> None:
    """Give each listed airport its article's title for a name, its short names and its fame."""
    by_code = {place.tags.get("iata"): place for place in airports}
    with path.open(encoding="utf-8", newline="") as stream:
        for row in csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE, restval=""):
            place, title = by_code[row["iata"]], row["wikipedia"]
            place.urls, place.tags["wikipedia"] = [wikipedia_url("en", title)], f"en:{title}"
            place.rename(title, "official_name")
            place.add("short_name", *row["short_names"].split(";"))
            raise_fame(place, GRADES[row["fame"]])


def _rows(sources: Sources, name: str) -> list[dict[str, str]]:
    with (sources.folders["airports"] / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def airport(row: dict[str, str], is_hub: bool) -> PlaceBuilder:
    name, town = row["name"], row["city"]
    icao = row["icao"] if re.fullmatch("[A-Z]{4}", row["icao"]) else ""  # others are local codes
    url = search_url(f"{name} {icao or row['iata'] or row['lid']}")
    place = PlaceBuilder(
        name, Kind.AIRPORT, [url], float(row["lon"]), float(row["lat"]), row["country"], radius_km=2
    )
    place.tags = {
        tag: value for tag, value in (("iata", row["iata"]), ("icao", icao), ("city_served", town)) if value
    }
    if row["iata"]:
        place.languages = (
            _HUB_FAME if is_hub else _INTERNATIONAL_FAME if "International" in name else _SCHEDULED_FAME
        )
        if name.endswith("Airport"):
            plain = " ".join(_PLAIN_WORDS.sub("", name).split())
            own = (
                plain.removeprefix(town).strip(" -/") if re.match(f"{re.escape(town)}[ /-]", plain) else plain
            )
            place.add(
                "short_name",
                *(f"{part} Airport" for part in (plain, own) if not _NO_NAME_ALONE.fullmatch(part)),
            )
        if town and f"{town} Airport" not in place.names.get("short_name", ()):
            place.add("alt_name", f"{town} Airport")
    return place
