"""One spelling for each URL that names a place."""

import re
import unicodedata
from urllib.parse import SplitResult, parse_qs, quote, unquote, urlsplit

from geolinker.documents.model import Link, Source

_OSM = "https://www.openstreetmap.org/"
_WIKIDATA = "https://www.wikidata.org/wiki/"
_GEONAMES = "https://www.geonames.org/"
_OSM_HOSTS = ("openstreetmap.org", "osm.org", "api.openstreetmap.org")
_OSM_TYPES = {"n": "node", "w": "way", "r": "relation"}
# Nearly all URLs are of this form, so they are spared the parsing.
_PLAIN_URL = re.compile(
    f"(?:{re.escape(_OSM)}(?:node|way|relation)/|{re.escape(_GEONAMES)}|{re.escape(_WIKIDATA)}Q)[0-9]+"
)
_OSM_PATH = re.compile(
    r"/?(?:browse/|api/0\.6/)?(node|way|relation)/(-?[0-9]+)(?:/history(?:/[0-9]+)?|/full)?/*", re.IGNORECASE
)
_WIKIDATA_PATH = re.compile(r"(?:/wiki/|/entity/)?(Q[0-9]+)/*", re.IGNORECASE)
_GEONAMES_PATH = re.compile(r"/([0-9]+)(?:/[^/]*)?")
_WIKIPEDIA_HOST = re.compile(r"([a-z-]+)\.(?:m\.)?wikipedia\.org")
_WIKIPEDIA_URL = re.compile(r"https://[a-z-]+\.wikipedia\.org/wiki/")
_BARE_HOST = re.compile(r"(?:[\w-]+\.)+[^\W\d]{2,}(?:[/?#]|$)")
_HOST = re.compile(r"[\w.:-]+")
_ESCAPES = re.compile(r"(?:%(?:[0-9A-Fa-f]{2})?|\s)+")
_SYNTAX = re.compile(r"[%/?#\s\x00-\x1f]")
_UNSAFE = re.compile(r"[\x00-\x1f\x7f]")


def osm_url(element_type: str, element_id: int | str) -> str:
    """The URL of an element. Its type is "node", "way" or "relation", or the first letter of one."""
    return f"{_OSM}{_OSM_TYPES[element_type[0].lower()]}/{element_id}"


def wikidata_url(item: str) -> str:
    return _WIKIDATA + item.upper()


def geonames_url(geonames_id: int | str) -> str:
    return f"{_GEONAMES}{geonames_id}"


def wikipedia_url(language: str, title: str) -> str:
    """The URL of an article. Wikipedia ignores the case of a title's first letter."""
    title = re.sub("[%?#]", lambda mark: quote(mark[0]), "_".join(title.replace("_", " ").split()))
    first = title[:1].title()
    return f"https://{language}.wikipedia.org/wiki/{first if len(first) == 1 else title[:1]}{title[1:]}"


def canonical_url(url: str) -> str:
    """The spelling shared by every spelling of this URL. What is no web URL is only trimmed.

    For OSM, Wikidata, Wikipedia and GeoNames the result is the page's address. For any other site it is a
    key to compare by, since that site may need the `www` or `http` that was dropped.
    """
    url = url.strip()
    if _PLAIN_URL.fullmatch(url):
        return url
    try:
        parts = urlsplit(f"https://{url}" if _BARE_HOST.match(url) else url)
        host = (parts.hostname or "").removeprefix("www.").rstrip(".")
        port = "" if parts.port in (None, 80, 443) else f":{parts.port}"
    except ValueError:
        return url
    if not parts.scheme and not host:
        return _osm_element(parts) or _wikidata_item(parts) or url
    if parts.scheme not in ("http", "https") or not _HOST.fullmatch(host):
        return url
    return _known_page(host, parts) or _web_page(f"[{host}]" if ":" in host else host, port, parts)


def source_of(url: str) -> Source:
    """Which database the URL is an entry of."""
    url = canonical_url(url)
    if url.startswith(_OSM):
        return "osm"
    if url.startswith(_WIKIDATA):
        return "wikidata"
    if url.startswith(_GEONAMES):
        return "geonames"
    return "wikipedia" if _WIKIPEDIA_URL.match(url) else "web"


def is_web_url(url: str) -> bool:
    """Whether it is an http or https address as it stands, and so safe as the target of a link."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    well_formed = url == url.strip() and not _UNSAFE.search(url) and " " not in parts.netloc
    return well_formed and parts.scheme in ("http", "https") and bool(parts.hostname)


def urls_of(link: Link) -> list[str]:
    """The entries that the link chose."""
    return [link.best_url, *link.joint_urls] if link.best_url and link.tag != "NOT_FOUND" else []


def _known_page(host: str, parts: SplitResult) -> str | None:
    if host in _OSM_HOSTS:
        return _osm_element(parts)
    if host in ("wikidata.org", "m.wikidata.org"):
        return _wikidata_item(parts)
    if host in ("geonames.org", "sws.geonames.org"):
        entry = _GEONAMES_PATH.fullmatch(parts.path)
        return geonames_url(entry[1]) if entry else None
    if wikipedia := _WIKIPEDIA_HOST.fullmatch(host):
        return _wikipedia_article(wikipedia[1], parts)
    return None


def _osm_element(parts: SplitResult) -> str | None:
    for path in (unquote(parts.path), parts.query.partition("&")[0].replace("=", "/")):
        if element := _OSM_PATH.fullmatch(path):
            return osm_url(element[1], element[2])
    return None


def _wikidata_item(parts: SplitResult) -> str | None:
    item = _WIKIDATA_PATH.fullmatch(parts.path)
    return wikidata_url(item[1]) if item else None


def _wikipedia_article(language: str, parts: SplitResult) -> str | None:
    if parts.path.startswith("/wiki/"):
        title = _decoded(parts.path.removeprefix("/wiki/")).rstrip("/_ ")
    else:
        title = parse_qs(parts.query).get("title", [""])[0]
    return wikipedia_url(language, title) + _anchor(parts) if title else None


def _web_page(host: str, port: str, parts: SplitResult) -> str:
    query = f"?{_unescaped(parts.query)}" if parts.query else ""
    return f"https://{host}{port}{_unescaped(parts.path).rstrip('/')}{query}{_anchor(parts)}"


def _anchor(parts: SplitResult) -> str:
    """A section can be about another place than its page. A map view or a text highlight is not."""
    anchor = parts.fragment.partition(":~:")[0]
    return f"#{_unescaped(anchor)}" if anchor and not anchor.startswith("map=") else ""


def _decoded(text: str) -> str:
    """Escapes in a legacy encoding are no UTF-8, and their bytes are kept apart as Latin-1."""
    try:
        return unicodedata.normalize("NFC", unquote(text, errors="strict"))
    except UnicodeDecodeError:
        return unquote(text, "latin-1")


def _unescaped(text: str) -> str:
    """Decode, but for the characters that would then be read as the URL's own syntax."""
    return _ESCAPES.sub(lambda run: _SYNTAX.sub(lambda mark: quote(mark[0], safe=""), _decoded(run[0])), text)
