"""Typed values out of a request, and JSON into a response."""

from typing import TypeVar

import msgspec
from flask import Response, request
from werkzeug.exceptions import UnsupportedMediaType

from geolinker.documents.model import Document
from geolinker.documents.validation import parse_document, parse_json
from geolinker.errors import InputError
from geolinker.web.refusals import MalformedError

T = TypeVar("T")

_MESSAGE_LENGTH = 300  # a message may quote the value, however long


def decode_json(data: bytes | str, shape: type[T]) -> T:
    try:
        return _as(shape, parse_json(data))
    except InputError as error:
        raise MalformedError(str(error)) from None


def json_body(shape: type[T]) -> T:
    if not request.is_json:
        raise UnsupportedMediaType("Send JSON, with the header Content-Type: application/json.")
    return decode_json(request.get_data(), shape)


def document_body() -> Document:
    value = json_body(object)
    # The API keeps to its published schema, which is stricter than the readers of files.
    _as(Document, msgspec.json.Decoder(float_hook=_schema_number).decode(request.get_data()))
    return parse_document(value)


def parameters(shape: type[T]) -> T:
    """The query string and the form fields, as one struct."""
    for name, values in request.values.lists():
        if len(values) > 1:
            raise MalformedError(f"The parameter {name[:50]!r} is given more than once.")
    return _as(shape, request.values.to_dict(), strict=False)


def json_response(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, mimetype="application/json")


def _as(shape: type[T], value: object, *, strict: bool = True) -> T:
    try:
        return msgspec.convert(value, shape, strict=strict)
    except msgspec.ValidationError as error:
        raise MalformedError(str(error)[:_MESSAGE_LENGTH]) from None


def _schema_number(text: str) -> float:
    """To JSON Schema, 5.0 is an integer."""
    number = float(text)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number
