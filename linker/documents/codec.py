"""Records to and from plain JSON values, with a user's own fields carried through."""

from typing import Any, TypeVar

import msgspec

from geolinker.documents.model import (
    Candidate,
    Cluster,
    Document,
    Link,
    Mention,
    PlaceSummary,
    Record,
    Review,
)
from geolinker.errors import InputError

R = TypeVar("R", bound=Record)

_CHILDREN: dict[type[Record], dict[str, type[Record]]] = {
    Document: {"mentions": Mention, "clusters": Cluster},
    Cluster: {"link": Link},
    Link: {"place": PlaceSummary, "candidates": Candidate, "review": Review},
    Candidate: {"place": PlaceSummary},
    Mention: {},
    PlaceSummary: {},
    Review: {},
}
_KNOWN_FIELDS = {record: frozenset(record.__struct_fields__) - {"extra"} for record in _CHILDREN}


def from_json_value(value: object, record: type[R]) -> R:
    """Build a record from decoded JSON, or raise InputError naming the field at fault."""
    try:
        return msgspec.convert(_gather_unknown(value, record), record)
    except msgspec.ValidationError as error:
        raise InputError(str(error)) from None


def to_json_value(record: Record) -> dict[str, Any]:
    """The record as the document format writes it."""
    value: dict[str, Any] = msgspec.to_builtins(record)
    _spread_unknown(value, type(record))
    return value


def _gather_unknown(value: object, record: type[Record]) -> object:
    if isinstance(value, list):
        return [_gather_unknown(item, record) if isinstance(item, dict) else item for item in value]
    if not isinstance(value, dict):
        return value
    known = _KNOWN_FIELDS[record]
    fields = {name: item for name, item in value.items() if name in known and item is not None}
    if len(fields) < len(value):
        fields["extra"] = {name: item for name, item in value.items() if name not in known}
    for name, child in _CHILDREN[record].items():
        if name in fields:
            fields[name] = _gather_unknown(fields[name], child)
    return fields


def _spread_unknown(value: dict[str, Any], record: type[Record]) -> None:
    for name, child in _CHILDREN[record].items():
        nested = value.get(name)
        if nested:
            for item in nested if isinstance(nested, list) else (nested,):
                _spread_unknown(item, child)
    if record is Link and "best_url" in value:
        value.setdefault("other_urls", [])
        value.setdefault("same_urls", [])
    if "extra" in value:
        value.update(value.pop("extra"))
