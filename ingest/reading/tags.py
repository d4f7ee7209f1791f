"""What an element's tags say besides its kind: its name, its signs of prominence and where it lies."""

import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from geolinker.documents.urls import wikidata_url, wikipedia_url
from geolinker.gazetteer.ids import code_id, text_id, url_id
from geolinker.gazetteer.records import Trait, population_level
from geolinker.ingest.elements import TIERS
from geolinker.ingest.reading.classify import FEATURE_KEYS, read_rules
from geolinker.kinds import LARGE_DIVISIONS, LOCATIONS, Kind
from geolinker.names.folding import fold
from geolinker.names.indexing import is_name_key

OWN_URL = "geolinker:url"  # the tags by which a user's own place states these two
OWN_KIND = "geolinker:kind"
HOUSE_NUMBER = "addr:housenumber"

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
_WIKI, _CAPITAL, _CHAIN, _NOTED = map(int, (Trait.WIKI, Trait.CAPITAL, Trait.CHAIN, Trait.NOTED))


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


def language_count(tags: Mapping[str, str]) -> int:
    return min(len({*map(_language, tags), ""}) - 1, 255)


@lru_cache(maxsize=2**14)
def _language(key: str) -> str:
    language = re.match("name:([a-z]+)", key)
    return language[1] if language and is_name_key(key) else ""


def population_scale(tags: Mapping[str, str]) -> int:
    text = tags.get("population")
    if text and not (text.isascii() and text.isdigit()):
        number = _NUMBER.search(text)
        text = number and re.sub("[^0-9]", "", number[0])
    return population_level(int(text)) if text and len(text) <= 10 else 0


def traits(tags: Mapping[str, str], kind: Kind) -> int:
    is_noted = tags.get("tourism") == "attraction" or "heritage" in tags
    return (
        _WIKI * ("wikidata" in tags or "wikipedia" in tags)
        | _CAPITAL * (kind not in LARGE_DIVISIONS and tags.get("capital") in ("yes", "2", "3", "4"))
        | Trait.NATIONAL_CAPITAL.value * (kind not in LARGE_DIVISIONS and tags.get("capital") in ("yes", "2"))
        | _CHAIN * ("brand" in tags or "brand:wikidata" in tags or "branch" in tags)
        | _NOTED * is_noted
    )


def wikidata_item(tags: Mapping[str, str]) -> str | None:
    item = "wikidata" in tags and _ITEM.fullmatch(tags["wikidata"].partition(";")[0].strip().upper())
    return item[0] if item else None


def references(tags: Mapping[str, str], kind: Kind) -> Iterator[int]:
    """The ids of the pages and codes that stand for this element."""
    if item := wikidata_item(tags):
        yield text_id(wikidata_url(item))
    if page := tags.get("wikipedia"):
        article = _ARTICLE.fullmatch(page)
        if article and "#" not in page:
            yield text_id(wikipedia_url(article[1], article[2]))
        elif article or "wikipedia.org" in page:
            yield url_id(wikipedia_url(article[1], article[2]) if article else page)
    if OWN_URL in tags:
        yield url_id(tags[OWN_URL])
    if kind in LOCATIONS:
        yield from {code_id(code) for key in _CODE_KEYS if key in tags for code in tags[key].split(";")}


def own_country(tags: Mapping[str, str]) -> str:
    """The country that a division's ISO 3166 code names."""
    for key in _CODE_KEYS:
        if key in tags and (code := _COUNTRY_CODE.fullmatch(tags[key])):
            return code[1].upper()
    return ""


def lies_in(tags: Mapping[str, str]) -> tuple[str, list[int]]:
    """The country code that the tags give, and for each of TIERS the hash of the name that they give."""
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
