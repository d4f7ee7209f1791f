"""Wikipedia's articles of a given name."""

import os
import re
from typing import Any

import msgspec

from geolinker.documents.urls import wikipedia_url
from geolinker.gazetteer.records import Point
from geolinker.linking.fallback.mediawiki import MediaWiki
from geolinker.linking.fallback.wikidata import Hit, read_items, same_name

_DEFAULT_ENDPOINT = "https://{language}.wikipedia.org/w/api.php"
_QUALIFIER = re.compile(r"\s*\([^()]*\)$|, .*")  # "Mill Bridge (Oxford)", "Springfield, Ohio"


class _Coordinates(msgspec.Struct):
    lat: float
    lon: float
    globe: str = "earth"
    type: str | None = None


class _Page(msgspec.Struct):
    title: str
    coordinates: list[_Coordinates] = []
    pageprops: dict[str, Any] = {}


class _Redirect(msgspec.Struct):
    source: str = msgspec.field(name="from")
    to: str
    tofragment: str | None = None


class _Query(msgspec.Struct):
    pages: list[_Page] = []
    redirects: list[_Redirect] = []


class _Answer(msgspec.Struct):
    batchcomplete: Any = None
    query: _Query | None = None

    def __post_init__(self) -> None:
        if self.batchcomplete is None and self.query is None:
            raise ValueError("it has neither `batchcomplete` nor `query`")


def search_wikipedia(api: MediaWiki, name: str, language: str) -> list[Hit]:
    """The articles with this title or redirect. One whose Wikidata item has a position is given as that."""
    endpoint = (os.environ.get("GEOLINKER_WIKIPEDIA_URL") or _DEFAULT_ENDPOINT).replace(
        "{language}", language
    )
    params = {
        "action": "query",
        "formatversion": "2",
        "generator": "prefixsearch",
        "gpssearch": name,
        "gpslimit": "20",
        "redirects": "1",
        "prop": "coordinates|pageprops",
        "coprop": "globe|type",
        "colimit": "max",
        "ppprop": "wikibase_item|disambiguation",
    }
    query = api.call(endpoint, params, _Answer).query or _Query()
    # A redirect to a section leads to an article on something else.
    targets = {each.to for each in query.redirects if not each.tofragment and _is_called(each.source, name)}
    pages = [
        page
        for page in query.pages
        if (page.title in targets or _is_called(page.title, name)) and "disambiguation" not in page.pageprops
    ]
    ids = [str(page.pageprops.get("wikibase_item")) for page in pages]
    items = read_items(api, ids, language)
    return [_hit(page, language, items.get(id)) for page, id in zip(pages, ids, strict=True)]


def _is_called(title: str, name: str) -> bool:
    return same_name(title, name) or same_name(_QUALIFIER.sub("", title), name)


def _hit(page: _Page, language: str, item: Hit | None) -> Hit:
    if item and (item.point or item.is_other):
        return item
    url = wikipedia_url(language, page.title)
    hit = item._replace(url=url, aliases=[item.url, *item.aliases]) if item else Hit(url, [], page.title)
    for found in page.coordinates:
        if found.globe == "earth" and abs(found.lat) <= 90 and abs(found.lon) <= 180:
            return hit._replace(
                name=page.title, point=Point(found.lat, found.lon), is_other=found.type == "event"
            )
    return hit
