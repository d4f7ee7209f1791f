"""Every failure as one JSON shape, or as a page for a browser that asked for one."""

from http import HTTPStatus

import msgspec
from flask import Flask, Response, current_app, make_response, render_template, request
from sqlalchemy.exc import DBAPIError
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from geolinker.errors import GeolinkerError, InputError
from geolinker.web.payloads import json_response
from geolinker.web.refusals import RefusalError


class Problem(msgspec.Struct):
    status: int
    message: str


class Failure(msgspec.Struct):
    """The body of every response whose status is 400 or above."""

    error: Problem


def install(app: Flask) -> None:
    app.register_error_handler(GeolinkerError, _own_error)
    app.register_error_handler(HTTPException, _http_error)
    app.register_error_handler(DBAPIError, _database_error)
    app.register_error_handler(OSError, _system_error)


def wants_page() -> bool:
    is_api = request.path.startswith(("/api/", "/reconcile"))
    return not is_api and "text/html" in request.headers.get("Accept", "")


def too_large(limit: int) -> str:
    return f"The request is larger than the limit of {limit // 2**20} MiB."


def _own_error(error: GeolinkerError) -> Response:
    if isinstance(error, RefusalError):
        return _failure(error.status, str(error))
    return _failure(422 if isinstance(error, InputError) else 503, str(error))


def _http_error(error: HTTPException) -> Response:
    if isinstance(error, RequestEntityTooLarge):
        limit = request.max_content_length or 0
        is_long = (request.content_length or 0) > limit
        return _failure(
            413, too_large(limit) if is_long else "The form has too many files or too long a field."
        )
    response = _failure(error.code or 500, error.description or error.name)
    response.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
    return response


def _database_error(error: DBAPIError) -> Response:
    current_app.logger.error("The database failed: %s", error.orig)
    cause = str(error.orig).partition("\n")[0]
    return _failure(503, f"The projects database failed: {cause}")


def _system_error(error: OSError) -> Response:
    current_app.logger.error("%s", error)
    return _failure(503, f"The server could not read or write a file: {error.strerror or error}")


def _failure(status: int, message: str) -> Response:
    if wants_page():
        page = render_template("failure.html", title=HTTPStatus(status).phrase, message=message)
        return make_response(page, status)
    response = json_response(Failure(Problem(status, message)), status)
    if status == HTTPStatus.UNAUTHORIZED:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response
