"""The form, and what all pages share."""

from typing import get_args

from flask import Blueprint, Response, render_template, send_from_directory

from geolinker.documents.credit import COPYRIGHT_URL, CREDIT
from geolinker.documents.leaflet import leaflet_folder
from geolinker.documents.model import MentionType
from geolinker.gazetteer.records import Box
from geolinker.web.context import services
from geolinker.web.example import examples
from geolinker.web.payloads import json_response

blueprint = Blueprint("pages", __name__)


@blueprint.app_context_processor
def shared_values() -> dict[str, object]:
    return {
        "settings": services().settings,
        "credit": CREDIT,
        "copyright_url": COPYRIGHT_URL,
        "mention_types": get_args(MentionType),
    }


@blueprint.app_template_global()
def extent() -> Box:
    """Where a map starts."""
    return services().linker.gazetteer.extent or Box(-180, -60, 180, 75)


@blueprint.get("/")
def form() -> str:
    return render_template("form.html")


@blueprint.get("/example")
def example() -> Response:
    return json_response(examples(services().linker.gazetteer))


@blueprint.get("/leaflet/<path:filename>")
def leaflet(filename: str) -> Response:
    return send_from_directory(leaflet_folder(), filename, max_age=86_400)
