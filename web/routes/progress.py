"""A page names a long request in a header, and asks under that name how far it has come."""

from functools import partial
from typing import cast

from flask import Blueprint, Response, current_app, g, request

from geolinker.web.context import current_user
from geolinker.web.payloads import json_response
from geolinker.web.progress import Step, listener

blueprint = Blueprint("progress", __name__)

_HEADER = "X-Progress"


@blueprint.before_app_request
def follow() -> None:
    if (name := request.headers.get(_HEADER)) and g.get("user"):
        g.progress_key = (current_user().name, name)
        listener.set(partial(_steps().__setitem__, g.progress_key))


@blueprint.teardown_app_request
def forget(_error: BaseException | None) -> None:
    listener.set(None)
    if key := g.get("progress_key"):
        _steps().pop(key, None)


@blueprint.get("/api/progress/<name>")
def latest_step(name: str) -> Response:
    """Null until the request has arrived, and where another process serves it."""
    return json_response(_steps().get((current_user().name, name)))


def _steps() -> dict[tuple[str, str], Step]:
    return cast(dict[tuple[str, str], Step], current_app.extensions.setdefault("progress", {}))
