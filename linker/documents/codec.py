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

MAX_NESTING = 64
TOO_DEEP = f"nested deeper than the limit of {MAX_NESTING} levels"
LONE_SURROGATE = "holds half of a surrogate pair, such as \\ud83d alone, which is no character"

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
        return msgspec.convert(_gather_unknown(value, record), record, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(str(error)[:300]) from None  # it quotes the value, however long
    except UnicodeEncodeError:
        raise InputError(LONE_SURROGATE) from None


def to_json_value(record: Record) -> dict[str, Any]:
    """The record as the document format writes it."""
    value: dict[str, Any] = msgspec.to_builtins(record)
    _spread_unknown(value, type(record))
    return value


def to_json_line(record: Record) -> bytes:
    return msgspec.json.encode(to_json_value(record)) + b"\n"


def _gather_unknown(value: object, record: type[Record]) -> object:
    if isinstance(value, list):
        return [_gather_unknown(item, record) if isinstance(item, dict) else item for item in value]
    if not isinstance(value, dict):
        return value
    known = _KNOWN_FIELDS[record]
    fields = {name: item for name, item in value.items() if name in known and item is not None}
    if len(fields) < len(value):
        fields["extra"] = {name: item for name, item in value.items() if name not in known}
        _check_nesting(fields["extra"])
    if record is Cluster and isinstance(fields.get("within"), str):
        fields["within"] = [fields["within"]]
    if "id" in known:
        _spell_numeric_ids(fields, record)
    for name, child in _CHILDREN[record].items():
        if name in fields:
            fields[name] = _gather_unknown(fields[name], child)
    return fields


def _spell_numeric_ids(fields: dict[str, Any], record: type[Record]) -> None:
    if "id" in fields:
        fields["id"] = _spelt(fields["id"])
    if record is Cluster and isinstance(fields.get("mentions"), list):
        fields["mentions"] = [_spelt(member) for member in fields["mentions"]]
    elif record is Document:
        for name in ("subtopic", "date"):
            if name in fields:
                fields[name] = _spelt(fields[name])


def _spelt(identifier: object) -> object:
    return str(identifier) if type(identifier) is int else identifier


def _check_nesting(fields: dict[str, Any]) -> None:
    level: list[Any] = [fields]
    for _ in range(MAX_NESTING + 1):
        contents = (value.values() if isinstance(value, dict) else value for value in level)
        level = [item for items in contents for item in items if isinstance(item, dict | list)]
        if not level:
            return
    raise InputError(TOO_DEEP)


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
