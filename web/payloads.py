"""Typed values out of a request, and JSON into a response."""

from typing import TypeVar

import msgspec
from flask import Response, request
from werkzeug.exceptions import UnsupportedMediaType

from geolinker.documents.validation import parse_json
from geolinker.errors import InputError
from geolinker.web.refusals import MalformedError

T = TypeVar("T")

_MESSAGE_LENGTH = 300  # a message may quote the value, however long


def decode_json(data: bytes | str, shape: type[T]) -> T:
    try:
        return msgspec.convert(parse_json(data), shape)
    except (InputError, msgspec.ValidationError) as error:
        raise MalformedError(str(error)[:_MESSAGE_LENGTH]) from None


def json_body(shape: type[T]) -> T:
    if not request.is_json:
        raise UnsupportedMediaType("Send JSON, with the header Content-Type: application/json.")
    return decode_json(request.get_data(), shape)


def parameters(shape: type[T]) -> T:
    """The query string and the form fields, as one struct."""
    for name, values in request.values.lists():
        if len(values) > 1:
            raise MalformedError(f"The parameter {name[:50]!r} is given more than once.")
    try:
        return msgspec.convert(request.values.to_dict(), shape, strict=False)
    except msgspec.ValidationError as error:
        cause = str(error).removeprefix("Object ").replace("field", "parameter").replace("`$.", "`")
        raise MalformedError(f"Bad parameters: {cause[:_MESSAGE_LENGTH]}") from None


def json_response(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, mimetype="application/json")
