"""Whole dates, as an article's own is written. `times.py` reads those in its sentences."""

import datetime
import re
from contextlib import suppress

from geolinker.errors import InputError
from geolinker.notices import quoted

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
