"""The form, and the files that pages share."""

from flask import Blueprint, render_template, send_from_directory
from werkzeug import Response

from geolinker.documents.leaflet import leaflet_folder

blueprint = Blueprint("pages", __name__)


@blueprint.get("/")
def form() -> str:
    return render_template("form.html")


@blueprint.get("/leaflet/<path:filename>")
def leaflet(filename: str) -> Response:
    return send_from_directory(leaflet_folder(), filename, max_age=86_400)
