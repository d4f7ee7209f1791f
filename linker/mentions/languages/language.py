"""A language, as its file in data/languages describes it."""

import re
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal

from geolinker.names import rules

DATA = Path(__file__).parents[1] / "data"
UNKNOWN = "und"  # the code of a language that is not recognised

Determiner = Literal["pointing", "definite", "indefinite", "generic", "bare"]
_DETERMINERS: tuple[Determiner, ...] = ("pointing", "definite", "indefinite", "generic")
_NO_LANGUAGE = (UNKNOWN, "mul", "")
_NEVER = "(?!)"


class Language:
    """en.toml describes the keys. A language without a file has no words, and is not covered."""

    def __init__(self, code: str, data: dict[str, Any]) -> None:
        self.code = code
        self.name: str = data.get("name", code)
        self.tagger: str | None = data.get("tagger")
        self.is_spaced: bool = data.get("spaced", True)
        self.capitalises_nouns: bool = data.get("capitalised_nouns", False)
        self.has_listed_nominals = data.get("nominals") == "listed"
        self.has_tagged_nominals = data.get("nominals") == "tagged"
        self.name_odds: float = data.get("name_odds", 0.0)
        self._data = data

    def __repr__(self) -> str:
        return f"Language({self.code})"

    @cache  # noqa: B019 - a language lives as long as the process
    def words(self, key: str) -> frozenset[str]:
        """The items of one list."""
        return frozenset(rules.split_list(self._data.get(key, "")))

    def pairs(self, key: str) -> list[list[str]]:
        return self._data.get(key, [])  # type: ignore[no-any-return]

    def table(self, key: str) -> dict[str, str]:
        return self._data.get(key, {})  # type: ignore[no-any-return]

    @cache  # noqa: B019
    def pattern(self, name: str, table: str = "patterns") -> re.Pattern[str]:
        """One that the file lacks matches nothing."""
        return re.compile(self.table(table).get(name, _NEVER), re.VERBOSE)

    @cached_property
    def determiners(self) -> dict[str, Determiner]:
        return {word: kind for kind in _DETERMINERS for word in self.words(kind)}


@cache
def described_languages() -> dict[str, Language]:
    """Those that have a file, by code."""
    files = sorted((DATA / "languages").glob("*.toml"))
    return {path.stem: Language(path.stem, rules.read_data(path)) for path in files}


_UNDESCRIBED = Language(UNKNOWN, {})


def language_of(code: str) -> Language:
    return described_languages().get(code, _UNDESCRIBED)


@cache
def _codes() -> dict[str, str]:
    return {
        spelling: code
        for code, language in described_languages().items()
        for spelling in (language.name.lower(), *language.words("codes"))
    }


def language_code(stated: str | None) -> str | None:
    """The bare code, such as "en" for "en-GB", "EN" or "English". None where nothing is stated."""
    code = re.split("[-_]", (stated or "").strip().lower())[0]
    return None if code in _NO_LANGUAGE else _codes().get(code, code)


def any_of(words: Iterable[str]) -> str:
    """A regular expression that prefers the longest of the words."""
    return "|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word)))) or _NEVER
