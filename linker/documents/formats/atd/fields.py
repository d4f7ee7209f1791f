"""Small helpers for the JSON objects of ATD-MCL."""

from typing import Any, TypeVar

import msgspec

from geolinker.errors import InputError

Fields = dict[str, Any]
T = TypeVar("T")


def checked(value: object, shape: type[T], where: str | None = None) -> T:
    """The value in that shape. A number may be written as 3.0 or "3"."""
    try:
        return msgspec.convert(value, shape, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(str(error)[:300], where) from None


def carried(value: object, shape: type[T]) -> T | None:
    """What an earlier import stored, or None if it is absent or was edited out of shape."""
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError:
        return None


def without(fields: Fields, *names: str) -> Fields:
    return {name: value for name, value in fields.items() if name not in names}
