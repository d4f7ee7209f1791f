"""The JSON API. Each endpoint declares its types once, for parsing and for the OpenAPI document."""

from collections.abc import Callable
from importlib.metadata import version
from itertools import chain, repeat
from typing import Annotated, Any, Literal, get_type_hints

from flask import Blueprint, Response, render_template, request
from msgspec import Meta, Struct

from geolinker.documents.codec import to_json_value
from geolinker.documents.credit import credited
from geolinker.documents.model import Candidate, Document, Latitude, Longitude
from geolinker.documents.validation import MAX_NAME_CHARACTERS, parse_document
from geolinker.gazetteer.basemap import basemap, credit_of
from geolinker.gazetteer.records import Circle, Point
from geolinker.maps.basemaps import Basemap, View
from geolinker.web import places
from geolinker.web.context import needs_account, services
from geolinker.web.downloads import download
from geolinker.web.openapi import Operation, openapi_document
from geolinker.web.payloads import json_body, json_response, parameters
from geolinker.web.refusals import MissingError
from geolinker.web.review.actions import Url
from geolinker.web.settings import check_size
from geolinker.web.store.accounts import has_accounts

blueprint = Blueprint("api", __name__)

_OPERATIONS: list[Operation] = []

Words = Annotated[str, Meta(max_length=MAX_NAME_CHARACTERS)]
Near = Annotated[Words, Meta(description="A hint: a place's name, or LAT,LON.")]
Within = Annotated[
    Words, Meta(description="A hard limit: a name, an ISO 3166 code, or WEST,SOUTH,EAST,NORTH.")
]
Limit = Annotated[int, Meta(ge=1, le=50, description="How many candidates at most.")]


class _Query(Struct, forbid_unknown_fields=True):
    """An unknown parameter is refused, since a misspelt `within` would otherwise lift the limit unseen."""


class LinkQuery(_Query):
    near: Near = ""
    within: Within = ""
    candidates: Annotated[
        int, Meta(ge=0, le=20, description="How many candidates to list for a cluster.")
    ] = 0


class SearchQuery(_Query):
    q: Annotated[str, Meta(min_length=1, max_length=MAX_NAME_CHARACTERS, description="The name.")]
    type: Annotated[Words, Meta(description="LOC, FAC, LINE, or a word for a kind, such as station.")] = ""
    near: Near = ""
    within: Within = ""
    limit: Limit = 10


class AroundQuery(_Query):
    lat: Latitude
    lon: Longitude
    km: Annotated[float, Meta(ge=0, le=500, description="How far to look.")] = 5
    limit: Limit = 10


class PlaceQuery(_Query):
    url: Annotated[Url, Meta(description="An OSM URL or node/1, or a Wikidata or Wikipedia URL.")]


class ViewQuery(_Query):
    west: Longitude
    south: Latitude
    east: Longitude
    north: Latitude


class ExportQuery(_Query):
    format: Literal["jsonl", "csv", "xlsx", "geojson"]


class Urls(Struct):
    urls: Annotated[list[Url], Meta(max_length=200)]
    # For the first of the URLs, a latitude and a longitude: of several places with that URL, the nearest.
    points: Annotated[list[tuple[Latitude, Longitude] | None], Meta(max_length=200)] = []


class Candidates(Struct):
    candidates: list[Candidate]
    attribution: str


class Features(Struct):
    features: list[places.PlaceFeature]
    type: Literal["FeatureCollection"] = "FeatureCollection"


class Health(Struct):
    status: Literal["ok"]
    version: str


Handler = Callable[..., object]


def _endpoint(method: str, path: str, *, is_open: bool = False) -> Callable[[Handler], Handler]:
    """Serve a function whose `query` and `body` arguments and whose result are typed values."""

    def register(handler: Handler) -> Handler:
        types = get_type_hints(handler)
        query, body, answer = types.get("query"), types.get("body"), types["return"]

        def view() -> Response:
            given: dict[str, Any] = {}
            if body:
                given["body"] = parse_document(json_body(object)) if body is Document else json_body(body)
            if query:
                given["query"] = parameters(query)
            result = handler(**given)
            if isinstance(result, Response):
                return result
            return json_response(to_json_value(result) if isinstance(result, Document) else result)

        blueprint.add_url_rule(path, handler.__name__, view, methods=[method])
        described = None if answer is Response else answer
        summary = handler.__doc__ or ""
        _OPERATIONS.append(
            Operation(method, path, handler.__name__, summary, query, body, described, is_open)
        )
        return handler

    return register


@_endpoint("post", "/api/link")
def link(query: LinkQuery, body: Document) -> Document:
    """Link one document. Mentions and clusters are found first where it has none."""
    check_size(body)
    linked = services().linker.link(
        body, near=query.near or None, within=query.within or None, candidates=query.candidates
    )
    return credited(linked)


@_endpoint("get", "/api/search")
def search(query: SearchQuery) -> Candidates:
    """Rank the candidates for one name."""
    hints = {"type": query.type or None, "near": query.near or None, "within": query.within or None}
    return _credited(services().linker.search(query.q, **hints, limit=query.limit))


@_endpoint("get", "/api/around")
def around(query: AroundQuery) -> Candidates:
    """List the places nearest to a point."""
    circle = Circle(query.lat, query.lon, query.km)
    return _credited(places.around(services().linker.gazetteer, circle, query.limit))


@_endpoint("get", "/api/place")
def place(query: PlaceQuery) -> places.PlaceFeature:
    """Get one place as a GeoJSON feature, with its tags, its URL group and its whole geometry."""
    for feature in places.features(services().linker.gazetteer, [places.PlaceReference(query.url)]):
        return feature
    raise MissingError("The gazetteer has no place with that URL.")


@_endpoint("post", "/api/places")
def sketches(body: Urls) -> Features:
    """Get several places, with geometry simplified for drawing. Unknown URLs are left out."""
    points = chain((point and Point(*point) for point in body.points), repeat(None))
    references = list(map(places.PlaceReference, body.urls, points))
    return Features(places.features(services().linker.gazetteer, references, sketch=True))


@_endpoint("get", "/api/basemap")
def outlines(query: ViewQuery) -> Basemap:
    """Get the coasts, borders, main lines and names that the map draws when it has no tiles."""
    return basemap(services().linker.gazetteer, View(query.west, query.south, query.east, query.north))


@_endpoint("post", "/api/export")
def export(query: ExportQuery, body: Document) -> Response:
    """Turn a linked document into a file."""
    return download([body], query.format, "links", services().linker.gazetteer, outlines=True)


@_endpoint("get", "/api/health", is_open=True)
def health() -> Health:
    """Check that both databases answer."""
    services().linker.gazetteer.info()
    has_accounts(services().projects)
    return Health("ok", version("geolinker"))


@blueprint.get("/openapi.json")
@blueprint.get("/api/openapi.json")
def openapi() -> Response:
    return json_response(_description())


@blueprint.get("/docs")
def reference() -> str:
    address = (services().settings.public_origin or request.host_url.rstrip("/")) + "/"
    return render_template("api.html", api=_description(), address=address)


def _description() -> dict[str, Any]:
    credit = credit_of(services().linker.gazetteer)
    return openapi_document(_OPERATIONS, needs_token=needs_account(), credit=credit)


def _credited(candidates: list[Candidate]) -> Candidates:
    urls = (candidate.url for candidate in candidates)
    return Candidates(candidates, places.attribution_of(services().linker.gazetteer, urls))
