"""A user's own places and aliases, from a table or GeoJSON."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec
import shapely
from shapely.geometry import shape

from geolinker.disk.files import name_of, read_text, suffix_of
from geolinker.documents.formats.tables import TABLE_SUFFIXES, Row, Table, cell_degrees, cell_text, open_table
from geolinker.documents.urls import canonical_url, is_web_url, source_of
from geolinker.errors import InputError
from geolinker.gazetteer.ids import HASHED, code_id, text_id, url_id
from geolinker.ingest.elements import Batch, point_wkb
from geolinker.ingest.reading.tags import OWN_KIND, OWN_URL, pooled
from geolinker.kinds import Kind
from geolinker.names.folding import fold
from geolinker.names.generics import sense_of_word
from geolinker.names.indexing import is_name_key
from geolinker.notices import quoted

_GEOJSON_SUFFIXES = (".geojson", ".json")
OWN_SUFFIXES = (*TABLE_SUFFIXES, *_GEOJSON_SUFFIXES)
MAX_NAME_CHARACTERS = 255
_PLACES_A_BATCH = 4000
_COLUMNS = {
    "url": ("url", "best_url", "uri", "link", "item"),
    "name": ("name", "names", "label", "itemLabel", "title"),
    "alias": ("alias", "aliases", "alt_name", "other_names"),
    "lat": ("lat", "latitude"),
    "lon": ("lon", "longitude", "lng", "long"),
    "kind": ("kind", "type"),
    "country": ("country_code", "country"),
    "population": ("population",),
    "wikidata": ("wikidata",),
}
_CODE = re.compile(r"[A-Za-z]{2,3}|[A-Za-z]{2}-[A-Za-z0-9]{1,3}")
_KIND_OF_CLASS = {"LOC": Kind.LOCALITY, "FAC": Kind.OTHER_FACILITY, "LINE": Kind.OTHER_LINE}
_CONTROL_CHARACTERS = dict.fromkeys(range(32), " ")


class OwnPlace(msgspec.Struct):
    """As a gazetteer stores it. Without a shape, it only gives names to the entry with this URL or code."""

    url: str
    tags: dict[str, str]
    wkb: bytes | None


def read_own_places(path: Path, encoding: str | None = None) -> list[OwnPlace]:
    if suffix_of(path) in _GEOJSON_SUFFIXES:
        places = list(_from_geojson(path, encoding))
    else:
        titles = [title for field in ("url", "name", "alias", "lat") for title in _COLUMNS[field]]
        with open_table(path, titles, encoding=encoding) as table:
            read = _row_reader(table)
            places = [read(row, table.where(row), None) for row in table.rows]
    if not places:
        raise InputError("it lists no place and no alias", name_of(path))
    return places


def target_id(url: str) -> int:
    """The id of the OSM element, page or ISO 3166 code that an own place's `url` names."""
    return code_id(url) if _CODE.fullmatch(url) else url_id(url)


def own_batches(copies: Iterable[Path]) -> list[Batch]:
    """The stored lists as elements. Each has the id of its URL, but for a site, which many may share."""
    batches: list[Batch] = []
    for target, rows in _by_target(copies).items():
        for same in _distinct_places(rows):
            url, wkb = same[0].url, same[0].wkb
            tags = {OWN_KIND: Kind.OTHER_FACILITY.name, **pooled([row.tags for row in same]), OWN_URL: url}
            is_at_site = wkb and source_of(url) == "web"
            place = text_id(f"{url} {tags.get('name')} {wkb!r}") if is_at_site else target
            if not batches or len(batches[-1].ids) == _PLACES_A_BATCH:
                batches.append(Batch(HASHED, [], [], []))
            batches[-1].ids.append(place)
            batches[-1].tags.append(tags)
            batches[-1].shapes.append(wkb)
    return batches


def alias_targets(copies: Iterable[Path]) -> list[str]:
    """The URLs and codes to which the stored lists only give names."""
    return sorted(rows[0].url for rows in _by_target(copies).values() if not any(row.wkb for row in rows))


def _by_target(copies: Iterable[Path]) -> dict[int, list[OwnPlace]]:
    by_target: dict[int, list[OwnPlace]] = {}
    for copy in copies:
        for place in msgspec.json.decode(copy.read_bytes(), type=list[OwnPlace]):
            by_target.setdefault(target_id(place.url), []).append(place)
    return by_target


def _distinct_places(rows: list[OwnPlace]) -> list[list[OwnPlace]]:
    """The places of rows that share a URL, the later row leading. Rows with no position name them all.

    The branches of a firm share its web site, but an entry of a database is one place wherever a row puts it.
    """
    is_entry = source_of(rows[0].url) != "web"
    places: dict[object, list[OwnPlace]] = {}
    for row in rows:
        if row.wkb:
            places.setdefault(is_entry or (row.tags.get("name"), row.wkb), []).insert(0, row)
    aliases = [row for row in reversed(rows) if not row.wkb]
    return [same + aliases for same in places.values()] or [aliases]


def _from_geojson(path: Path, encoding: str | None) -> Iterator[OwnPlace]:
    file = name_of(path)
    try:
        content = msgspec.json.decode(read_text(path, encoding))
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"not valid JSON: {error}", file) from None
    features = content.get("features", [content]) if isinstance(content, dict) else None
    if not isinstance(features, list) or not all(_is_feature(feature) for feature in features):
        raise InputError("not a GeoJSON Feature or FeatureCollection", file)
    readers = {}
    for number, feature in enumerate(features, 1):
        where, properties = f"{file}, feature {number}", feature.get("properties") or {}
        if is_web_url(str(feature.get("id"))):
            properties = {"item": feature["id"], **properties}
        if (header := tuple(properties)) not in readers:
            readers[header] = _row_reader(Table(where, list(header), iter(())))
        row = Row(number, list(properties.values()))
        yield readers[header](row, where, _geometry(feature.get("geometry"), where))


def _is_feature(value: object) -> bool:
    return (
        isinstance(value, dict)
        and value.get("type") == "Feature"
        and isinstance(value.get("properties") or {}, dict)
    )


def _geometry(geojson: Any, where: str) -> bytes | None:
    if geojson is None:
        return None
    try:
        geometry = shapely.force_2d(shape(geojson))
    except (
        shapely.errors.ShapelyError,
        AttributeError,
        LookupError,
        TypeError,
        ValueError,
        OverflowError,
    ) as error:
        raise InputError(f"not a GeoJSON geometry ({error})", where) from None
    if not (abs(shapely.get_coordinates(geometry)) <= (180, 90)).all():
        raise InputError("coordinates must be longitude and then latitude, in degrees (WGS 84)", where)
    return None if geometry.is_empty else bytes(geometry.wkb)


def _row_reader(table: Table) -> Callable[[Row, str, bytes | None], OwnPlace]:
    found = {field: table.find(*titles) for field, titles in _COLUMNS.items()}
    if found["name"] is None and found["alias"] is None:
        raise InputError(f'no column is called "name" or "alias"; {table.list_columns()}', table.file)
    titles = [title.strip().lower() for title in table.header]
    columns = {
        title: index
        for index, title in enumerate(titles)
        if is_name_key(title) and index not in found.values()
    }
    columns |= {field: index for field, index in found.items() if index is not None}

    def read(row: Row, where: str, wkb: bytes | None) -> OwnPlace:
        fields = {field: text for field, index in columns.items() if (text := _text(row.cells[index]))}
        if found["name"] is None and not any(map(is_name_key, fields)):
            raise InputError(
                f'it has no alias, and no column is called "name"; {table.list_columns()}', where
            )
        try:
            return _own_place(fields, wkb)
        except InputError as error:
            raise InputError(error.cause, where) from None

    return read


def _text(cell: object) -> str:
    text = ";".join(map(cell_text, cell)) if isinstance(cell, list) else cell_text(cell)
    return " ".join(unicodedata.normalize("NFC", text).translate(_CONTROL_CHARACTERS).split())


def _own_place(fields: Mapping[str, str], wkb: bytes | None) -> OwnPlace:
    wkb = wkb or _point(fields)
    names = {field: _names(text) for field, text in fields.items() if is_name_key(field)}
    main, aliases = names.pop("name", []), names.pop("alias", [])
    if not (main or aliases or names):
        raise InputError("it has no name")
    tags = {field: ";".join(values) for field, values in names.items()}
    if wkb is not None and main:
        tags["name"] = main.pop(0)
    if main or aliases:
        tags["alias"] = ";".join(main + aliases)
    if "kind" in fields:
        tags[OWN_KIND] = _kind(fields["kind"]).name
    elif wkb is not None:
        tags[OWN_KIND] = (Kind.LOCALITY if "population" in fields else Kind.OTHER_FACILITY).name
    for field, key in (("country", "addr:country"), ("population", "population"), ("wikidata", "wikidata")):
        if field in fields:
            tags[key] = fields[field]
    url = _url(fields.get("url") or fields.get("wikidata"), tags, wkb)
    if source_of(url) == "wikidata":
        tags["wikidata"] = url
    if "wikidata" in tags:
        tags["wikidata"] = tags["wikidata"].rpartition("/")[2]
    return OwnPlace(url, tags, wkb)


def _point(fields: Mapping[str, str]) -> bytes | None:
    lat, lon = cell_degrees(fields.get("lat"), "latitude"), cell_degrees(fields.get("lon"), "longitude")
    if (lat is None) != (lon is None):
        raise InputError("a position needs both a latitude and a longitude")
    return None if lat is None or lon is None else point_wkb(lon, lat)


def _names(text: str) -> list[str]:
    names = [name.strip() for name in re.split("[;|]", text) if name.strip()]
    for name in names:
        if len(name) > MAX_NAME_CHARACTERS:
            raise InputError(f"a name is longer than the limit of {MAX_NAME_CHARACTERS} characters")
    return names


def _kind(word: str) -> Kind:
    """By the name of a kind or a class, or by a generic word. An unknown word says nothing."""
    label = word.upper().replace(" ", "_")
    if label in Kind.__members__ or label in _KIND_OF_CLASS:
        return _KIND_OF_CLASS.get(label) or Kind[label]
    sense = sense_of_word(fold(word))
    return sense.main_kind if sense else Kind.OTHER_FACILITY


def _url(text: str | None, tags: Mapping[str, str], wkb: bytes | None) -> str:
    if text is None and wkb is not None:  # a marker on the map, which is all that is known of it
        point, name = shapely.from_wkb(wkb).representative_point(), quote(tags.get("name", ""), safe="")
        return f"https://www.openstreetmap.org/?mlat={point.y:.6f}&mlon={point.x:.6f}#{name}"
    if text is None:
        raise InputError("a place needs lat and lon, and an alias a URL or an ISO 3166 code")
    if wkb is None and _CODE.fullmatch(text):
        return text.upper()
    url = text if is_web_url(text) and source_of(text) == "web" else canonical_url(text)
    if not is_web_url(url):
        raise InputError(f"{quoted(text)} is not an http(s) URL, an OSM element or a Wikidata item")
    return url
