"""What an element's tags say besides its kind: its name, its signs of prominence and where it lies."""

import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

import numpy as np
import numpy.typing as npt

from geolinker.arrays import Indexes, among, distinct, objects, take
from geolinker.documents.urls import wikidata_url, wikipedia_url
from geolinker.gazetteer.ids import code_id, text_id, url_id
from geolinker.gazetteer.records import Trait, population_level
from geolinker.ingest.elements import ELEMENT, REFERENCE, TIERS, Table
from geolinker.ingest.reading.classify import FEATURE_KEYS, read_rules
from geolinker.kinds import LARGE_DIVISIONS, LOCATIONS
from geolinker.names.columns import Objects, TagTable
from geolinker.names.folding import fold
from geolinker.names.indexing import is_name_key

OWN_URL = "geolinker:url"  # the tags by which a user's own place states these two
OWN_KIND = "geolinker:kind"
HOUSE_NUMBER = "addr:housenumber"
MOST_LANGUAGES = 255

_RULES = read_rules("tags.toml")
_KEPT = frozenset(_RULES["kept"].split()) | FEATURE_KEYS
_LIES_IN = [_RULES["lies_in"][tier].split() for tier in TIERS]
_LIES_IN_KEYS = {key: (tier, rank) for tier, keys in enumerate(_LIES_IN) for rank, key in enumerate(keys)}
_CODE_KEYS = (
    "ISO3166-1:alpha2",
    "ISO3166-1",
    "ISO3166-1:alpha3",
    "ISO3166-2",
    "country_code_iso3166_1_alpha_2",
)
_NUMBERED_ROADS = frozenset({"motorway", "trunk", "primary"})
_POOLED_LISTS = ("alt_name", "old_name", "alias", "operator", "network")
_ITEM = re.compile(r"Q[1-9][0-9]{0,8}")
_ARTICLE = re.compile(r"([a-z][a-z-]{1,11}):(?!//)(.+)")
_NUMBER = re.compile(r"[0-9]{1,3}(?:[ ,.'’\xa0][0-9]{3})+(?![0-9])|[0-9]+")
_COUNTRY_CODE = re.compile(r"([A-Za-z]{2})(?:-\w+)?")
_WHEREABOUTS = np.dtype([(column, ELEMENT[column]) for column in ("country", "lies_in")])


def is_named(tags: dict[str, str]) -> bool:
    """Whether it has a name. A major road or a route that has only a number is given that for a name."""
    if "name" in tags or any(map(is_name_key, tags)):
        return True
    is_numbered = tags.get("highway") in _NUMBERED_ROADS or tags.get("type") in ("route", "route_master")
    if is_numbered and "ref" in tags:
        tags["name"] = tags["ref"]
    return "name" in tags


def display_name(tags: Mapping[str, str]) -> str:
    name = tags.get("name", "").strip() or tags.get("name:en", "").strip()
    if not name:
        named = [key for key in tags if is_name_key(key) and tags[key].strip()]
        name = tags[min(named, key=lambda key: (not key.startswith("name"), key))] if named else ""
    return " ".join(name.split())


@lru_cache(maxsize=2**14)
def is_kept(key: str) -> bool:
    return key in _KEPT or is_name_key(key)


def kept_tags(tags: TagTable) -> list[dict[str, str]]:
    kept = list(tags.places)
    for place in np.flatnonzero(tags.owning(~tags.by_key(is_kept))).tolist():
        kept[place] = {key: kept[place][key] for key in filter(is_kept, kept[place])}
    return kept


def language_counts(tags: TagTable) -> Indexes:
    numbers = {"": 0}
    languages = tags.by_key(lambda key: numbers.setdefault(_language(key), len(numbers)), np.int64)
    pairs = distinct((tags.owners * len(numbers) + languages)[languages > 0])
    return np.bincount(pairs // len(numbers), minlength=len(tags.places)).clip(max=MOST_LANGUAGES)


@lru_cache(maxsize=2**14)
def _language(key: str) -> str:
    language = re.match("name:([a-z]+)", key)
    return language[1] if language and is_name_key(key) else ""


@lru_cache(maxsize=2**14)
def population_scale(text: str | None) -> int:
    if text and not (text.isascii() and text.isdigit()):
        number = _NUMBER.search(text)
        text = number and re.sub("[^0-9]", "", number[0])
    return population_level(int(text)) if text and len(text) <= 10 else 0


def traits(tags: TagTable, kinds: npt.NDArray[np.uint8]) -> npt.NDArray[np.uint16]:
    may_be_capital = ~among(kinds, LARGE_DIVISIONS)
    holders = {
        Trait.WIKI: tags.has("wikidata", "wikipedia"),
        Trait.CAPITAL: may_be_capital & tags.has_value("capital", "yes", "2", "3", "4"),
        Trait.NATIONAL_CAPITAL: may_be_capital & tags.has_value("capital", "yes", "2"),
        Trait.CHAIN: tags.has("brand", "brand:wikidata", "branch"),
        Trait.NOTED: tags.has_value("tourism", "attraction") | tags.has("heritage"),
    }
    return np.asarray(sum(trait.value * has for trait, has in holders.items()), np.uint16)


def wikidata_items(tags: TagTable) -> tuple[Objects, Indexes]:
    """Each place's item or None, and that item's number or 0."""
    places, values = tags.column("wikidata")
    items, numbers = np.full(len(tags.places), None), np.zeros(len(tags.places), np.int64)
    items[places] = objects(list(map(_item_in, values)))
    numbers[places] = [int(item[1:]) if item else 0 for item in items[places]]
    return items, numbers


def _item_in(value: str) -> str | None:
    item = _ITEM.fullmatch(value.partition(";")[0].strip().upper())
    return item[0] if item else None


def references(tags: TagTable, kinds: npt.NDArray[np.uint8]) -> Table:
    """The ids of the pages and codes that stand for each place, as REFERENCE rows of its position."""
    places = np.flatnonzero(tags.has("wikidata", "wikipedia", OWN_URL, *_CODE_KEYS))
    rows = [
        (key, place)
        for place, kind in zip(places.tolist(), kinds[places].tolist(), strict=True)
        for key in _references(tags.places[place], kind)
    ]
    return np.array(rows, REFERENCE)


def _references(tags: Mapping[str, str], kind: int) -> Iterator[int]:
    if "wikidata" in tags and (item := _item_in(tags["wikidata"])):
        yield text_id(wikidata_url(item))
    if page := tags.get("wikipedia"):
        article = _ARTICLE.fullmatch(page)
        if article and "#" not in page:
            yield text_id(wikipedia_url(article[1], article[2]))
        elif article or "wikipedia.org" in page:
            yield url_id(wikipedia_url(article[1], article[2]) if article else page)
    if OWN_URL in tags:
        yield url_id(tags[OWN_URL])
    if kind in LOCATIONS and not tags.keys().isdisjoint(_CODE_KEYS):
        yield from {code_id(code) for key in _CODE_KEYS if key in tags for code in tags[key].split(";")}


def own_countries(tags: TagTable) -> npt.NDArray[np.bytes_]:
    """The country that each division's ISO 3166 code names."""
    codes, places = np.zeros(len(tags.places), "S2"), np.flatnonzero(tags.has(*_CODE_KEYS))
    codes[places] = [_own_country(tags.places[place]) for place in places.tolist()]
    return codes


def _own_country(tags: Mapping[str, str]) -> str:
    for key in _CODE_KEYS:
        if key in tags and (code := _COUNTRY_CODE.fullmatch(tags[key])):
            return code[1].upper()
    return ""


def lies_in(tags: TagTable) -> Table:
    """The country code that each place's tags give, and for each of TIERS the hash of the name they give."""
    combinations, which = tags.combinations(_LIES_IN_KEYS)
    return take(np.array(list(map(_lies_in, combinations)), _WHEREABOUTS), which)


def _lies_in(tags: Mapping[str, str]) -> tuple[str, list[int]]:
    code, hashes = "", [0] * len(TIERS)
    for key in sorted(_LIES_IN_KEYS.keys() & tags.keys(), key=_LIES_IN_KEYS.__getitem__, reverse=True):
        tier, value = _LIES_IN_KEYS[key][0], tags[key]
        if tier == 0 and len(value) == 2 and value.isascii() and value.isalpha():
            code = value.upper().replace("UK", "GB")
        else:
            hashes[tier] = name_hash(value)
    return code, hashes


@lru_cache(maxsize=2**16)
def name_hash(name: str) -> int:
    return key_hash(fold(name))


def key_hash(key: str) -> int:
    return zlib.crc32(key.replace(" ", "").encode())


def pooled(members: Sequence[Mapping[str, str]]) -> dict[str, str]:
    """The tags of a group. The earlier member's value wins, and no member's name is lost."""
    tags: dict[str, str] = {}
    for member in reversed(members):
        tags.update(member)
    lists = {key: [member[key] for member in members if key in member] for key in _POOLED_LISTS}
    for member in members[1:]:
        lists["alt_name"] += [
            value
            for key, value in member.items()
            if value != tags[key] and key not in lists and is_name_key(key)
        ]
    for key, values in lists.items():
        if values:
            tags[key] = ";".join(dict.fromkeys(";".join(values).split(";")))
    return tags
