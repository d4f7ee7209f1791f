"""The reconciliation service's routes. They read only the gazetteer, so any origin may call them."""

from typing import Annotated, Any

from flask import Blueprint, g, redirect, render_template, request
from msgspec import Meta, Struct
from werkzeug import Response

from geolinker.documents.urls import is_web_url
from geolinker.documents.validation import MAX_NAME_CHARACTERS
from geolinker.gazetteer.records import Place
from geolinker.web import reconciliation
from geolinker.web.context import services
from geolinker.web.payloads import decode_json, json_response, parameters
from geolinker.web.refusals import MalformedError, MissingError, TooLargeError

blueprint = Blueprint("reconcile", __name__, url_prefix="/reconcile")
KEYED_PREFIX = "/reconcile/key/<key>"

Count = Annotated[int, Meta(ge=0, le=10_000)]


class Typed(Struct):
    prefix: Annotated[str, Meta(max_length=MAX_NAME_CHARACTERS)] = ""
    cursor: Count = 0


class Proposal(Struct):
    type: str = ""
    limit: Count | None = None


@blueprint.url_value_preprocessor
def take_key(_endpoint: str | None, values: dict[str, Any] | None) -> None:
    g.reconcile_key = (values or {}).pop("key", None)


@blueprint.route("/", methods=["GET", "POST"], strict_slashes=False)
def service() -> Response:
    if "queries" in request.values:
        queries = decode_json(request.values["queries"], dict[str, reconciliation.Query])
        if len(queries) > reconciliation.BATCH_SIZE:
            raise TooLargeError(f"A batch takes up to {reconciliation.BATCH_SIZE} queries.")
        linker = services().linker
        return json_response(
            {key: {"result": reconciliation.reconcile(linker, queries[key])} for key in queries}
        )
    if "extend" in request.values:
        extension = decode_json(request.values["extend"], reconciliation.Extension)
        return json_response(reconciliation.extend(services().linker.gazetteer, extension))
    if request.is_json:
        raise MalformedError("Send the JSON in a form field named `queries` or `extend`, not as the body.")
    origin = services().settings.public_origin or request.host_url.rstrip("/")
    return json_response(
        reconciliation.manifest(
            origin + request.path.rstrip("/"), has_world=services().linker.gazetteer.has_world
        )
    )


@blueprint.get("/suggest/entity")
def suggest_entity() -> Response:
    typed = parameters(Typed)
    found = reconciliation.suggest_entities(services().linker, typed.prefix, typed.cursor)
    return json_response({"result": found})


@blueprint.get("/suggest/type")
def suggest_type() -> Response:
    typed = parameters(Typed)
    return json_response(
        {"result": reconciliation.suggest_from(reconciliation.TYPES, typed.prefix, typed.cursor)}
    )


@blueprint.get("/suggest/property")
def suggest_property() -> Response:
    typed = parameters(Typed)
    return json_response({"result": reconciliation.suggest_properties(typed.prefix, typed.cursor)})


@blueprint.get("/properties")
def properties() -> Response:
    proposal = parameters(Proposal)
    return json_response(
        {"type": proposal.type, "properties": reconciliation.proposed_properties(proposal.limit)}
    )


@blueprint.get("/preview")
def preview() -> str:
    place = _asked_place()
    return render_template(
        "preview.html",
        place=place,
        is_link=is_web_url(place.url),
        credit=reconciliation.credit_of(place) or "",
    )


@blueprint.get("/view")
def view() -> Response | str:
    """Go to the place's own page. The target comes from the gazetteer, never from the request."""
    place = _asked_place()
    return redirect(place.url) if is_web_url(place.url) else preview()


def _asked_place() -> Place:
    for place in services().linker.gazetteer.places_by_url([request.args.get("id", "")]).values():
        return place
    raise MissingError("The gazetteer has no place with that id.")
