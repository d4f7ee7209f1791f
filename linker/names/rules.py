"""The language files, as written. All languages' rules apply to every name, since a name carries no label."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

DATA = Path(__file__).with_name("data")


def read_data(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))


_LANGUAGES = [read_data(path) for path in sorted((DATA / "languages").glob("*.toml"))]


def split_list(text: str) -> list[str]:
    """The items of a comma-separated list."""
    return [item for part in text.split(",") if (item := part.strip())]


def listed(key: str) -> list[str]:
    """The items of one list, from all languages."""
    return [item for language in _LANGUAGES for item in split_list(language.get(key, ""))]


def patterns(key: str) -> list[str]:
    """One whole string from each language that has it."""
    return [language[key] for language in _LANGUAGES if key in language]


def table(*path: str) -> Iterator[tuple[str, str]]:
    """The rows of one table, from all languages."""
    for rows in _LANGUAGES:
        for key in path:
            rows = rows.get(key, {})
        yield from rows.items()


def grouped(*path: str) -> Iterator[tuple[str, str]]:
    """Each (heading, item) of a table whose values are lists."""
    return ((heading, item) for heading, items in table(*path) for item in split_list(items))
