"""A place of the world while its sources are being put together."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Self

from geolinker.documents.urls import source_of, wikidata_url, wikipedia_url
from geolinker.ingest.world.places import WorldPlace
from geolinker.kinds import LARGE_DIVISIONS, Kind
from recipes.world.names import LANGUAGES, key_of
from recipes.world.shapes import Shape, drawable, reach_km, samples
from recipes.world.sources import Row

MOST_LANGUAGES = 250

_STEPS_PER_DEGREE = 2**14
_SEARCH = wikipedia_url("en", "Special:Search/")
_BEST_SOURCES = ("wikidata", "geonames", "wikipedia")


def search_url(words: str) -> str:
    """For a place with no identifier. Wikipedia opens the article of that title, or else searches for it."""
    return wikipedia_url("en", f"Special:Search/{words}")


@dataclass(eq=False, slots=True)
class PlaceBuilder:
    name: str
    kind: Kind
    urls: list[str]
    lon: float = 0.0
    lat: float = 0.0
    country: str | None = None
    population: int = 0
    languages: int = 0
    radius_km: float = 0.0
    shape: Shape = None
    names: dict[str, list[str]] = field(default_factory=dict)  # by tag
    listed_names: set[str] = field(default_factory=set)  # those of the project's lists, which no rule doubts
    tags: dict[str, str] = field(default_factory=dict)
    also_in: set[str] = field(default_factory=set)
    divisions: list["PlaceBuilder"] = field(default_factory=list)
    merged_into: "PlaceBuilder | None" = None

    @property
    def whole(self) -> "PlaceBuilder":
        """The place that stands for this one."""
        return self.merged_into.whole if self.merged_into else self

    @property
    def url(self) -> str:
        if len(self.urls) == 1:
            return self.urls[0]
        return min(self.urls, key=lambda url: (url.startswith(_SEARCH), _BEST_SOURCES.index(source_of(url))))

    def add(self, tag: str, *names: str) -> None:
        for name in names:
            name = " ".join(name.replace(";", ",").split())
            if name and name != self.name and name not in self.names.get(tag, ()):
                self.names.setdefault(tag, []).append(name)

    def put_first(self, tag: str, name: str) -> None:
        self.names[tag] = list(dict.fromkeys([name, *self.names.get(tag, ())]))

    def remove(self, tag: str, name: str) -> None:
        self.names[tag].remove(name)
        if not self.names[tag]:
            del self.names[tag]

    def drop_names(self, key: str) -> None:
        """Those with this key, unless one of the project's lists gives them."""
        for tag, names in list(self.names.items()):
            for name in [name for name in names if key_of(name) == key and name not in self.listed_names]:
                self.remove(tag, name)

    def translate(self, names: Mapping[str, str], local: Iterable[str] = ()) -> None:
        """Take the names in the major languages and in the place's own."""
        for language, name in names.items():
            if language in LANGUAGES or language in local:
                self.add(f"name:{language}", re.sub(r"\s*[(（].*[)）]$", "", name))

    def rename(self, name: str, former_tag: str = "alt_name") -> None:
        former, self.name = self.name, name
        self.add(former_tag, former)

    def take_natural_earth(self, row: Row) -> Self:
        if re.fullmatch("Q[0-9]+", row["wikidataid"]):
            self.urls.append(wikidata_url(row["wikidataid"]))
        self.translate(natural_earth_names(row))
        self.add("name:zh", row["name_zht"])
        return self

    def name_keys(self) -> set[str]:
        return {key_of(name) for names in ([self.name], *self.names.values()) for name in names}

    def absorb(self, twin: "PlaceBuilder") -> None:
        """Become the one place that both are. This one's kind, name and point stand."""
        twin.merged_into = self
        self.urls += twin.urls
        self.add("official_name", twin.name)
        for tag, names in twin.names.items():
            # A city is not to be shown under its government's name.
            is_title = tag == "name:en" and twin.kind in LARGE_DIVISIONS and self.kind not in LARGE_DIVISIONS
            self.add("official_name" if is_title else tag, *names)
        self.listed_names |= twin.listed_names
        self.tags = twin.tags | self.tags
        self.population = self.population or twin.population
        self.languages = max(self.languages, twin.languages)
        self.radius_km = self.radius_km or twin.radius_km
        self.shape = self.shape or twin.shape

    def item_tag(self) -> dict[str, str]:
        return {"wikidata": self.url.rpartition("/")[2]} if "wikidata.org" in self.url else {}

    def finished(self) -> WorldPlace:
        url, urls = self.url, list(dict.fromkeys(self.urls))
        tags = {"name": self.name} | {tag: ";".join(names) for tag, names in self.names.items()} | self.tags
        tags |= self.item_tag()
        if others := self.also_in - {self.country}:
            tags["also_in"] = ";".join(sorted(others))
        has_outline = self.shape is not None and self.shape.length > 0
        radius_km = reach_km(self.lon, self.lat, samples(self.shape)) if has_outline else self.radius_km
        return WorldPlace(
            url=url,
            same_urls=[other for other in urls if other != url and not other.startswith(_SEARCH)],
            kind=self.kind,
            lat=_rounded(self.lat),
            lon=_rounded(self.lon),
            radius_km=round(float(radius_km), 1),
            country_code=self.country,
            divisions=list(dict.fromkeys(d.whole.url for d in self.divisions if d.whole is not self)),
            population=int(self.population),
            languages=min(int(self.languages), MOST_LANGUAGES),
            tags=tags,
            wkb=drawable(self.shape).wkb if has_outline else None,
        )


def natural_earth_names(row: Row) -> dict[str, str]:
    return {
        key.removeprefix("name_"): name for key, name in row.items() if re.fullmatch("name_..", key) and name
    }


def _rounded(degrees: float) -> float:
    """To about 7 m, in binary, since trailing zero bytes compress away."""
    return round(degrees * _STEPS_PER_DEGREE) / _STEPS_PER_DEGREE
