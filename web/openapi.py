"""The OpenAPI document, derived from the types that the handlers really parse and return."""

from collections.abc import Iterable
from importlib.metadata import version
from typing import Any, NamedTuple

import msgspec

from geolinker.documents.credit import CREDIT
from geolinker.documents.model import Record
from geolinker.web.failures import Failure

Schema = dict[str, Any]

_REFERENCE = "#/components/schemas/{name}"
_FAILURES = {
    "400": "The request does not have the shape given here.",
    "401": "The server needs a token.",
    "403": "The Host or the Origin is not this server's.",
    "404": "There is no such place.",
    "413": "The request is past a limit.",
    "415": "The body is not declared as JSON.",
    "422": "The values do not hold together, as with an offset past the text or an unknown area.",
    "503": "A database cannot be read.",
}


class Operation(NamedTuple):
    method: str
    path: str
    name: str
    summary: str
    query: type[msgspec.Struct] | None
    body: Any
    answer: Any  # a type, or None for a file
    is_open: bool


def openapi_document(operations: Iterable[Operation], *, needs_token: bool) -> Schema:
    components: dict[str, Schema] = {}

    def describe(shape: Any) -> Schema:
        (schema,), found = msgspec.json.schema_components([shape], ref_template=_REFERENCE)
        components.update(found)
        return schema

    paths: dict[str, Schema] = {}
    failure = _json(describe(Failure))
    for operation in operations:
        answer = _json(describe(operation.answer)) if operation.answer else {"*/*": {}}
        described: Schema = {
            "operationId": operation.name,
            "summary": operation.summary,
            "parameters": _parameters(operation.query) if operation.query else [],
            "responses": {"200": {"description": "The answer.", "content": answer}}
            | {status: {"description": text, "content": failure} for status, text in _FAILURES.items()},
        }
        if operation.body:
            described["requestBody"] = {"required": True, "content": _json(describe(operation.body))}
        if needs_token and not operation.is_open:
            described["security"] = [{"token": []}]
        paths.setdefault(operation.path, {})[operation.method] = described
    for record in Record.__subclasses__():
        if record.__name__ in components:  # a user's own fields stand beside the others, not under `extra`
            del components[record.__name__]["properties"]["extra"]
    return {
        "openapi": "3.1.0",
        "info": {"title": "geolinker", "version": version("geolinker"), "description": f"Data {CREDIT}"},
        "paths": paths,
        "components": {
            "schemas": components,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _json(schema: Schema) -> Schema:
    return {"application/json": {"schema": schema}}


def _parameters(query: type[msgspec.Struct]) -> list[Schema]:
    schema = msgspec.json.schema(query)["$defs"][query.__name__]
    return [
        {
            "name": name,
            "in": "query",
            "required": name in schema["required"],
            "description": field.pop("description", ""),
            "schema": field,
        }
        for name, field in schema["properties"].items()
    ]
