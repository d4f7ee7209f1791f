"""What all pages share."""

from typing import Any, get_args

from flask import Blueprint, Response, abort, request

from geolinker.documents.credit import COPYRIGHT_URL
from geolinker.documents.model import MentionType
from geolinker.gazetteer.basemap import sources_of
from geolinker.gazetteer.records import Box
from geolinker.maps.leaflet import map_script, map_style
from geolinker.web.context import services

blueprint = Blueprint("pages", __name__)

_MAP_FILES = {"map.js": (map_script, "text/javascript"), "map.css": (map_style, "text/css")}
_INHABITED_WORLD = Box(-170, -50, 180, 70)


@blueprint.app_context_processor
def shared_values() -> dict[str, object]:
    return {"mention_types": get_args(MentionType)}


@blueprint.app_template_global()
def map_settings() -> dict[str, Any]:
    """What `GeoMap` takes, and the `extent` where a map starts."""
    settings, gazetteer = services().settings, services().linker.gazetteer
    return {
        "extent": gazetteer.extent or _INHABITED_WORLD,
        "sources": sources_of(gazetteer),
        "copyrightUrl": COPYRIGHT_URL,
        "tiles": settings.tile_url,
        "tilesOn": settings.tiles is not None,
        "tileCredit": settings.tile_credit,
        "remembersTiles": True,
    }


@blueprint.get("/map/<filename>")
def map_file(filename: str) -> Response:
    if filename not in _MAP_FILES:
        abort(404)
    content, media_type = _MAP_FILES[filename]
    response = Response(content(), mimetype=media_type)
    response.cache_control.no_cache = True
    response.add_etag()
    response.make_conditional(request)
    return response
