"""Answers in the terms of the Reconciliation Service API 0.2."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from geolinker.distance import distance_km
from geolinker.documents.credit import ALL_CREDITS, CREDIT, credit_for_urls
from geolinker.documents.formats.tables import cell_text
from geolinker.documents.model import Candidate, Cluster, Document, PlaceSummary
from geolinker.documents.urls import source_of
from geolinker.documents.validation import check_document
from geolinker.errors import InputError
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.ids import branch_url, url_id
from geolinker.gazetteer.records import Place
from geolinker.kinds import Kind
from geolinker.linking.linker import Linker
from geolinker.names.folding import fold

Json = dict[str, Any]

MATCH_CONFIDENCE = 0.9
BATCH_SIZE = 200
_MAX_RESULTS = 50
_PAGE = 10
_OSM = "https://www.openstreetmap.org/"

CLASSES = {"LOC": "Area or natural feature", "FAC": "Facility", "LINE": "Road, river or route"}
TYPES = CLASSES | {kind.label: kind.label.replace("_", " ") for kind in Kind}
# What another column can say about a row.
CONTEXT = {
    "within": "within (a country, region or ISO code: a hard limit)",
    "near": "near (a place's name: a hint)",
    "kind": "kind",
    "lat": "latitude",
    "lon": "longitude",
}
# What can be fetched for a matched row, besides "tag:KEY" for one of its OSM tags.
FACTS = {
    "lat": "latitude",
    "lon": "longitude",
    "url": "URL",
    "kind": "kind",
    "country_code": "country code",
    "divisions": "containing divisions",
    "wikidata": "Wikidata id",
    "same_urls": "URL group",
    "attribution": "credit and licence",
}


class Entity(Struct):
    id: str
    name: str | None = None


Cell = str | int | float | bool | Entity | None


class Property(Struct):
    pid: str
    v: Cell | list[Cell]


class Query(Struct):
    query: str = ""
    type: str | list[str] | None = None
    limit: Annotated[float, Meta(ge=0)] = 5  # a JSON number, so 2.0 is as good as 2
    properties: list[Property] = []
    type_strict: Literal["any", "should", "all"] = "should"


class Extension(Struct):
    ids: Annotated[list[str], Meta(max_length=2_000)]
    properties: Annotated[list[Entity], Meta(max_length=100)]


def entity_id(url: str) -> str:
    """For OSM, an id such as node/1. Any other place keeps its URL."""
    return url.removeprefix(_OSM)


def manifest(base_url: str, *, has_world: bool) -> Json:
    def service(path: str) -> Json:
        return {"service_url": base_url, "service_path": path}

    return {
        "versions": ["0.2"],
        "name": "OpenStreetMap places (geolinker)",
        "identifierSpace": _OSM,
        "schemaSpace": "https://wiki.openstreetmap.org/wiki/Map_features",
        "defaultTypes": _named(CLASSES),
        "batchSize": BATCH_SIZE,
        "view": {"url": base_url + "/view?id={{id}}"},
        "preview": {"url": base_url + "/preview?id={{id}}", "width": 420, "height": 160},
        "suggest": {subject: service(f"/suggest/{subject}") for subject in ("entity", "type", "property")},
        "extend": {"propose_properties": service("/properties"), "property_settings": []},
        "attribution": ALL_CREDITS if has_world else CREDIT,
    }


def reconcile(linker: Linker, query: Query) -> list[Json]:
    """One query's candidates. Other rows are no context: only its own properties are."""
    limit = int(min(query.limit, _MAX_RESULTS))
    if place := _place_of(linker.gazetteer, query.query):
        return [_result(linker.gazetteer, _as_candidate(place), is_match=True)][:limit]
    if not query.query.strip():
        return []
    types = [query.type] if isinstance(query.type, str) else query.type or []
    try:
        document, near = _as_document(linker.gazetteer, query, types)
    except InputError:  # a cell too long to be a name; one row must not fail its whole batch
        return []
    try:
        linked = linker.link(document, near=near, candidates=limit)
    except InputError:  # `near` names nothing, and it is only a hint
        linked = linker.link(document, candidates=limit)
    link = (linked.clusters or [])[0].link
    if link is None:
        return []
    is_sure = link.tag == "MATCH" and (link.confidence or 0) >= MATCH_CONFIDENCE
    answer = link.best_url, "MATCH", link.lat, link.lon
    results = [
        _result(
            linker.gazetteer, each, is_match=is_sure and (each.url, each.tag, each.lat, each.lon) == answer
        )
        for each in link.candidates or ()
    ]
    results.sort(key=lambda result: -result["score"])
    if not types or query.type_strict == "should":
        return results
    fits = all if query.type_strict == "all" else any
    return [
        each for each in results if fits(wanted in (own["id"] for own in each["type"]) for wanted in types)
    ]


def suggest_entities(linker: Linker, prefix: str, cursor: int) -> list[Json]:
    """The places of that name, and then those whose name begins with it or resembles it."""
    gazetteer = linker.gazetteer
    found = [each for each in linker.search(prefix, limit=_MAX_RESULTS) if each.tag == "MATCH"]
    key = fold(prefix)
    with gazetteer.snapshot():
        names = sorted(
            gazetteer.similar_names([key], _MAX_RESULTS)[0], key=lambda name: not name.startswith(key)
        )
        ids = gazetteer.entries(names)[0]["place"][: cursor + _PAGE].tolist()
        places = gazetteer.places(ids)
    found += map(_as_candidate, filter(None, [_place_of(gazetteer, prefix), *map(places.get, ids)]))
    entities: dict[str, Json] = {}
    for entity in (_entity(gazetteer, each) for each in found):
        entities.setdefault(entity["id"], entity)
    return list(entities.values())[cursor : cursor + _PAGE]


def suggest_from(choices: dict[str, str], prefix: str, cursor: int) -> list[Json]:
    typed = prefix.casefold()
    fitting = {key: name for key, name in choices.items() if typed in f"{key} {name}".casefold()}
    return _named(fitting)[cursor:]


def suggest_properties(prefix: str, cursor: int) -> list[Json]:
    tag = {prefix: prefix} if prefix.startswith("tag:") else {}
    return suggest_from(CONTEXT | FACTS | tag, prefix, cursor)


def proposed_properties(limit: int | None) -> list[Json]:
    return _named(FACTS)[:limit]


def extend(gazetteer: Gazetteer, extension: Extension) -> Json:
    with gazetteer.snapshot():
        places = gazetteer.places_by_url(extension.ids)
        tags = gazetteer.tags(place.id for place in places.values())
    facts = {key: _facts(place, tags[place.id]) for key, place in places.items()}
    wanted = [each.id for each in extension.properties]
    return {
        "meta": [{"id": key, "name": FACTS.get(key, key)} for key in wanted],
        "rows": {row: {key: _cells(facts.get(row, {}).get(key)) for key in wanted} for row in extension.ids},
    }


def _place_of(gazetteer: Gazetteer, text: str) -> Place | None:
    """The place that an id or a URL names. A bare "Q1" is more likely a name."""
    return gazetteer.places_by_url([text]).get(text) if "/" in text else None


def _as_document(gazetteer: Gazetteer, query: Query, types: list[str]) -> tuple[Document, str | None]:
    """The query as a document of one cluster, and the place that it is near."""
    given: dict[str, list[str]] = {}
    for each in query.properties:
        values = each.v if isinstance(each.v, list) else [each.v]
        words = [
            _entity_in_words(gazetteer, value, each.pid) if isinstance(value, Entity) else cell_text(value)
            for value in values
        ]
        given.setdefault(each.pid, []).extend(filter(str.strip, words))
    first = {pid: values[0] for pid, values in given.items() if values}
    cluster = Cluster("query", names=[query.query], kind=first.get("kind"))
    cluster.within = [area for pid in ("within", "country_code", "divisions") for area in given.get(pid, ())]
    for kind in Kind:
        if types == [kind.place_class]:
            cluster.type = kind.place_class
        elif types == [kind.label]:
            cluster.type, cluster.kind = kind.place_class, TYPES[kind.label]
    near = f"{first['lat']},{first['lon']}" if "lat" in first and "lon" in first else first.get("near")
    return check_document(Document("query", clusters=[cluster])), near


def _entity_in_words(gazetteer: Gazetteer, entity: Entity, pid: str) -> str:
    """A matched cell, in words that can mean no namesake of it. An id of another service gives its name."""
    place = gazetteer.places_by_url([entity.id]).get(entity.id) if pid != "kind" else None
    if place is None:
        return entity.name or entity.id
    if pid == "near":
        return f"{place.lat},{place.lon}"
    tags = gazetteer.tags([place.id]).get(place.id, {})
    if code := place.country_code if place.kind is Kind.COUNTRY else tags.get("ISO3166-2"):
        return code
    return ", ".join(filter(None, [place.name, *place.divisions[:1], place.country_code]))


def _as_candidate(place: Place) -> Candidate:
    return Candidate(place.url, 1.0, lat=place.lat, lon=place.lon, place=place.summary())


def _result(gazetteer: Gazetteer, candidate: Candidate, *, is_match: bool) -> Json:
    result = _entity(gazetteer, candidate)
    if candidate.tag == "PART_OF":
        result["description"] = f"only contains it: {result['description']}"
    kinds = [kind for kind in Kind if candidate.place and kind.label == candidate.place.kind]
    # OpenRefine proposes the first type for the whole column, and "town" would count against its villages.
    types = _named({key: TYPES[key] for kind in kinds for key in (kind.place_class, kind.label)})
    return result | {"score": round(100 * (candidate.score or 0), 1), "match": is_match, "type": types}


def _own_url(gazetteer: Gazetteer, candidate: Candidate) -> str:
    """An id has to mean one place, though a user's own places may share a web site."""
    key = url_id(candidate.url)
    sharing = gazetteer.places_referred_to([key]).get(key, []) if source_of(candidate.url) == "web" else []
    if len(sharing) < 2 or candidate.lat is None or candidate.lon is None:
        return candidate.url
    lat, lon, name = candidate.lat, candidate.lon, candidate.place and candidate.place.name
    place = min(sharing, key=lambda each: (distance_km(lat, lon, each.lat, each.lon), each.name != name))
    return branch_url(place.url, place.id)


def _entity(gazetteer: Gazetteer, candidate: Candidate) -> Json:
    url, place = _own_url(gazetteer, candidate), candidate.place or PlaceSummary()
    description = ", ".join(filter(None, [TYPES.get(place.kind or ""), *place.divisions]))
    return {"id": entity_id(url), "name": place.name or url, "description": description}


def _named(names: dict[str, str]) -> list[Json]:
    return [{"id": key, "name": name} for key, name in names.items()]


def credit_of(place: Place) -> str | None:
    return credit_for_urls([place.url])


def _facts(place: Place, tags: dict[str, str]) -> Json:
    facts = {key: getattr(place, key) for key in FACTS if key in place.__struct_fields__}
    facts |= {"kind": place.kind.label, "attribution": credit_of(place)}
    return facts | {f"tag:{key}": value for key, value in tags.items()}


def _cells(value: str | float | tuple[str, ...] | None) -> list[Json]:
    values = value if isinstance(value, tuple) else () if value is None else (value,)
    return [{"str" if isinstance(each, str) else "float": each} for each in values]
