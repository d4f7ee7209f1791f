"""Wikidata's items of a given name, and what each says about being a place."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec

from geolinker.documents.model import Latitude, Longitude
from geolinker.documents.urls import osm_url, wikidata_url, wikipedia_url
from geolinker.gazetteer.records import Point
from geolinker.linking.fallback.mediawiki import MediaWiki
from geolinker.names.folding import compact, fold

_DEFAULT_ENDPOINT = "https://www.wikidata.org/w/api.php"
_MOST_RESULTS = 50  # the API's limit, for a search and for a batch of ids alike
_ITEM_ID = re.compile(r"Q[1-9][0-9]{0,11}")
_EARTH = "/Q2"
# Things that may have coordinates and are no place: a human, a disambiguation page and a list.
_OTHER_CLASSES = frozenset({"Q5", "Q4167410", "Q13406463"})


class Hit(NamedTuple):
    """A page of the name. It has a `point` only if that is on Earth."""

    url: str
    aliases: list[str]  # other URLs of the same thing, by which OSM may know it
    name: str
    description: str = ""
    item: str | None = None
    point: Point | None = None
    is_other: bool = False  # known to be an event, a person or the like
    is_populated: bool = False
    articles: int = 1  # how many wikis cover it


class _Text(msgspec.Struct):
    text: str = ""
    value: str = ""


class _Found(msgspec.Struct):
    id: str
    label: str = ""
    match: _Text = msgspec.field(default_factory=_Text)


class _Search(msgspec.Struct):
    search: list[_Found]


class _Value(msgspec.Struct):
    value: Any = None


class _Snak(msgspec.Struct):
    datavalue: _Value = msgspec.field(default_factory=_Value)


class _Claim(msgspec.Struct):
    mainsnak: _Snak = msgspec.field(default_factory=_Snak)
    rank: str = "normal"


class _Claims(msgspec.Struct, omit_defaults=True):
    classes: list[_Claim] = msgspec.field(name="P31", default=[])
    coordinates: list[_Claim] = msgspec.field(name="P625", default=[])
    osm_relations: list[_Claim] = msgspec.field(name="P402", default=[])
    populations: list[_Claim] = msgspec.field(name="P1082", default=[])
    dates: list[_Claim] = msgspec.field(name="P585", default=[])
    participants: list[_Claim] = msgspec.field(name="P710", default=[])


class _Sitelink(msgspec.Struct):
    title: str = ""


class _Entity(msgspec.Struct):
    """The API writes an empty object as `[]`."""

    id: str = ""
    missing: Any = None
    labels: dict[str, _Text] | tuple[()] = ()
    descriptions: dict[str, _Text] | tuple[()] = ()
    claims: _Claims | tuple[()] = ()
    sitelinks: dict[str, _Sitelink] | tuple[()] = ()


class _Entities(msgspec.Struct):
    entities: dict[str, _Entity]


class _Coordinates(msgspec.Struct):
    latitude: Latitude
    longitude: Longitude
    globe: str = _EARTH


def same_name(first: str, second: str) -> bool:
    return compact(fold(first)) == compact(fold(second))


def search_wikidata(api: MediaWiki, name: str, language: str) -> list[Hit]:
    """The items that have this very name. The API also returns those whose names merely start with it."""
    params = {"action": "wbsearchentities", "search": name, "language": language, "uselang": language}
    results = api.call(_endpoint(), {**params, "type": "item", "limit": str(_MOST_RESULTS)}, _Search).search
    ids = [found.id for found in results if same_name(found.match.text, name) or same_name(found.label, name)]
    return list(read_items(api, ids, language).values())


def read_items(api: MediaWiki, ids: Sequence[str], language: str) -> dict[str, Hit]:
    """Items by the id asked for, which differs from their own where it is a redirect."""
    # One malformed id would fail the whole batch.
    wanted = list(dict.fromkeys(filter(_ITEM_ID.fullmatch, ids)))[:_MOST_RESULTS]
    if not wanted:
        return {}
    params = {
        "action": "wbgetentities",
        "ids": "|".join(wanted),
        "props": "labels|descriptions|claims|sitelinks",
        "languages": "|".join(dict.fromkeys([language, "mul", "en"])),
    }
    entities = api.call(_endpoint(), params, _Entities).entities
    return {
        asked: _hit(asked, entity, language)
        for asked in wanted
        if (entity := entities.get(asked)) and entity.missing is None
    }


def _endpoint() -> str:
    return os.environ.get("GEOLINKER_WIKIDATA_URL") or _DEFAULT_ENDPOINT


def _hit(asked: str, entity: _Entity, language: str) -> Hit:
    item = entity.id if _ITEM_ID.fullmatch(entity.id) else asked
    claims, sitelinks = entity.claims or _Claims(), entity.sitelinks or {}
    classes = {str(value.get("id")) for value in _values(claims.classes) if isinstance(value, dict)}
    aliases = [wikidata_url(asked)]
    aliases += [
        wikipedia_url(code, link.title) for code in (language, "en") if (link := sitelinks.get(f"{code}wiki"))
    ]
    aliases += [
        osm_url("relation", value) for value in map(str, _values(claims.osm_relations)) if value.isdecimal()
    ]
    return Hit(
        wikidata_url(item),
        aliases,
        name=_in_language(entity.labels or {}, language) or item,
        description=_in_language(entity.descriptions or {}, language),
        item=item,
        point=next(_points(claims.coordinates), None),
        is_other=bool(classes & _OTHER_CLASSES or claims.dates or claims.participants),
        is_populated=bool(claims.populations),
        articles=len(sitelinks),
    )


def _in_language(texts: dict[str, _Text], language: str) -> str:
    return next((texts[code].value for code in (language, "mul", "en") if code in texts), "")


def _values(claims: list[_Claim]) -> list[Any]:
    """The values that hold, the preferred ones first."""
    ranked = sorted(claims, key=lambda claim: claim.rank != "preferred")
    return [claim.mainsnak.datavalue.value for claim in ranked if claim.rank != "deprecated"]


def _points(claims: list[_Claim]) -> Iterator[Point]:
    for value in _values(claims):
        try:
            found = msgspec.convert(value, _Coordinates)
        except msgspec.ValidationError:  # "unknown value", or another globe's longitudes
            continue
        if found.globe.endswith(_EARTH):
            yield Point(found.latitude, found.longitude)
