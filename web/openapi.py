"""The OpenAPI document, derived from the types that the handlers really parse and return."""

from collections.abc import Iterable
from importlib.metadata import version
from typing import Any, NamedTuple

import msgspec

from geolinker.documents.model import Document, Record
from geolinker.web.failures import Failure

Schema = dict[str, Any]

_REFERENCE = "#/components/schemas/{name}"
_FAILURES = {
    "400": "The body is not JSON, or the request does not have the shape given here.",
    "401": "The server needs a token.",
    "403": "The Host or the Origin is not this server's.",
    "404": "There is no such place.",
    "413": "The request is past a limit.",
    "415": "The body is not declared as JSON.",
    "422": "The document is faulty, as with an offset past its text, or an area is unknown.",
    "503": "A database cannot be read.",
}
_SPELLINGS: dict[str, Schema] = {
    **{name: {"type": "integer"} for name in ("id", "subtopic", "date")},
    "Cluster.mentions": {"type": "array", "items": {"type": ["string", "integer"]}},
    "Cluster.within": {"type": "string"},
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


def openapi_document(operations: Iterable[Operation], *, needs_token: bool, credit: str) -> Schema:
    components: dict[str, Schema] = {}

    def describe(shape: Any) -> Schema:
        schema, found = _schemas(shape, _REFERENCE)
        components.update(found)
        return schema

    def describe_input() -> Schema:
        schema, found = _schemas(Document, f"{_REFERENCE}Input")
        components.update({f"{name}Input": _as_read(record) for name, record in found.items()})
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
            body = describe_input() if operation.body is Document else describe(operation.body)
            described["requestBody"] = {"required": True, "content": _json(body)}
        if needs_token and not operation.is_open:
            described["security"] = [{"token": []}]
        paths.setdefault(operation.path, {})[operation.method] = described
    return {
        "openapi": "3.1.0",
        "info": {"title": "geolinker", "version": version("geolinker"), "description": f"Data: {credit}"},
        "paths": paths,
        "components": {
            "schemas": components,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _schemas(shape: Any, reference: str) -> tuple[Schema, dict[str, Schema]]:
    """A type's schema, and those that it refers to."""
    (schema,), found = msgspec.json.schema_components([shape], ref_template=reference)
    for record in Record.__subclasses__():
        if record.__name__ in found:  # a user's own fields stand beside the others, not under `extra`
            del found[record.__name__]["properties"]["extra"]
    return schema, found


def _as_read(record: Schema) -> Schema:
    """A record with the other spellings that `documents.codec` reads, here as in files."""
    fields = {}
    for name, field in record["properties"].items():
        spellings = [_or_quoted(field)]
        if name not in record["required"]:
            spellings.append({"type": "null"})
        spellings += filter(None, [_SPELLINGS.get(name) or _SPELLINGS.get(f"{record['title']}.{name}")])
        fields[name] = {"anyOf": spellings}
    return record | {"properties": fields}


def _or_quoted(schema: Any) -> Any:
    """Where a number or a truth value goes, so does its text. A truth value may also be 0 or 1."""
    if isinstance(schema, list):
        return list(map(_or_quoted, schema))
    if not isinstance(schema, dict):
        return schema
    if schema.get("type") == "boolean":
        return {"anyOf": [{"type": ["boolean", "string"]}, {"enum": [0, 1]}]}
    if schema.get("type") in ("integer", "number"):
        return schema | {"type": [schema["type"], "string"]}
    return {key: _or_quoted(value) for key, value in schema.items()}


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
