"""Dates as English news writes them."""

import datetime
import re
from contextlib import suppress

from geolinker.documents.validation import quoted
from geolinker.errors import InputError

MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

MONTH_NUMBERS = {form: number for number, name in enumerate(MONTHS, 1) for form in (name, name[:3], name[:4])}
_MONTH = rf"(?P<month>{'|'.join(MONTH_NUMBERS)})\b ?\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_FULL_DATES = [
    re.compile(rf"(?<![^\W_]){pattern}(?!\d)", re.IGNORECASE)
    for pattern in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        rf"{_MONTH} {_DAY} ?,? (?P<year>\d{{4}})",
        rf"{_DAY} {_MONTH},? (?P<year>\d{{4}})",
    )
]
_DAYS_FROM_TODAY = {
    "yesterday": -1,
    "last night": -1,
    "today": 0,
    "this morning": 0,
    "tonight": 0,
    "tomorrow": 1,
}
_ANY_MONTH = rf"(?:{'|'.join(MONTH_NUMBERS)})\b\.?"
_ANY_DAY = r"\d\d?(?:st|nd|rd|th)?"
_NAMED_DAY = re.compile(
    rf"\b(?:(?:{_ANY_MONTH} {_ANY_DAY}|{_ANY_DAY} {_ANY_MONTH})(?: ?,? \d{{4}})?"
    rf"|{'|'.join(WEEKDAYS)}|(?i:{'|'.join(_DAYS_FROM_TODAY)}))(?!\w)"
)
_AGAINST_THE_TENSE = 6  # how much nearer a day must be, to be read as future in a sentence about the past
# In "On Monday a man who saw the crash spoke", Monday is not the day of the crash.
_RELATIVE = re.compile(r"\b(?:who|whose)\b")
_AHEAD = re.compile(r"\b(?:will|(?:due|expected|scheduled|set|planned) (?:to|for))\b")


def find_date(text: str) -> datetime.date | None:
    """A date with its year. 01/02/2024 is none, since its order is unknown."""
    text = " ".join(text.split())
    for pattern in _FULL_DATES:
        if match := pattern.search(text):
            with suppress(ValueError):
                month = MONTH_NUMBERS.get(match["month"].title()) or int(match["month"])
                return datetime.date(int(match["year"]), month, int(match["day"]))
    return None


def stated_date(field: str | None, where: str) -> datetime.date | None:
    """The date of a field that is meant to hold one."""
    if field and re.match(r"\s*\d\d?[-/.]\d\d?[-/.]\d\d", field):
        raise InputError(f"the date {quoted(field)} may be day or month first; write it as YYYY-MM-DD", where)
    return find_date(field or "")


def written(date: datetime.date) -> str:
    return f"{MONTHS[date.month - 1]} {date.day}, {date.year}"


def date_near(before: str, after: str, published: datetime.date | None) -> datetime.date | None:
    """The day named nearest to a point of a sentence, given the text on each side and its article's date."""
    before = _RELATIVE.split(before)[-1]
    sentence = f"{before} {after}"
    matches = sorted(_NAMED_DAY.finditer(sentence), key=lambda match: abs(match.start() - len(before)))
    ahead = bool(_AHEAD.search(before))
    return next(filter(None, (_named_day(match[0], published, ahead) for match in matches)), None)


def _named_day(words: str, published: datetime.date | None, ahead: bool) -> datetime.date | None:
    if (full := find_date(words)) or not published:
        return full
    with suppress(OverflowError):
        if words in WEEKDAYS:
            days = WEEKDAYS.index(words) - published.weekday()
            return published + datetime.timedelta(days % 7 if ahead else -(-days % 7))
        if words.lower() in _DAYS_FROM_TODAY:
            return published + datetime.timedelta(_DAYS_FROM_TODAY[words.lower()])
    days_of_years = filter(None, (find_date(f"{words} {published.year + shift}") for shift in (-1, 0, 1)))

    def strangeness(day: datetime.date) -> int:
        return abs((day - published).days) * (1 if (day > published) == ahead else _AGAINST_THE_TENSE)

    return min(days_of_years, key=strangeness, default=None)
