"""Typed values out of a request, and JSON into a response."""

from typing import TypeVar

import msgspec
from flask import Response, request
from werkzeug.exceptions import UnsupportedMediaType

from geolinker.errors import InputError

T = TypeVar("T")


def decode_json(data: bytes | str, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(data, type=shape)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(str(error)) from None
    except RecursionError:
        raise InputError("The JSON is nested too deeply.") from None


def json_body(shape: type[T]) -> T:
    if not request.is_json:
        raise UnsupportedMediaType("Send JSON, with the header Content-Type: application/json.")
    return decode_json(request.get_data(), shape)


def parameters(shape: type[T]) -> T:
    """The query string and the form fields, as one struct."""
    try:
        return msgspec.convert(request.values.to_dict(), shape, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(str(error)) from None


def json_response(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, mimetype="application/json")
