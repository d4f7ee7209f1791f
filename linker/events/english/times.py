"""The times that a sentence names. A pattern finds the words, and `dateparser` reckons the day."""

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Literal, NamedTuple

from geolinker.events.english.dates import MONTH_NUMBERS, WEEKDAYS
from geolinker.events.english.words import VERB_OF_REACHING

_MONTH = rf"(?:{'|'.join(MONTH_NUMBERS)})\b(?: ?\.(?= \d))?"
_WEEKDAY = rf"(?:{'|'.join(WEEKDAYS)})"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_YEAR = r"(?:1\d|20)\d\d"
_WHICH = r"(?i:last|next|this)"
_TIME = re.compile(
    rf"\b(?:(?:{_WEEKDAY} ?,? \(?)?(?P<dated>(?:{_MONTH} {_DAY}|{_DAY} (?:of )?{_MONTH})"
    rf"(?:(?: ?,?| of| in) {_YEAR}| (?:of )?{_WHICH} year)?"
    rf"|{_YEAR}-\d\d-\d\d)"
    rf"|(?P<weekday>(?:{_WHICH} )?{_WEEKDAY}(?: (?:of )?(?:last|next) week)?)"
    r"|(?P<relative>(?i:yesterday|today|tomorrow|tonight|last night|this (?:morning|afternoon|evening)))"
    r"|(?P<ago>\w+ (?:day|week|month|year|decade)s? (?:ago|earlier))"
    rf"|(?P<month>(?:[Ii]n|{_WHICH}|early|late) {_MONTH}(?! \d\d?(?!\d))(?: {_YEAR})?)"
    rf"|(?P<period>(?i:last|next) (?:week|month|year)|[Ii]n {_YEAR}(?!-\d\d-)))(?!\w)"
)
_SAME_DAY_AS = {"last night": "yesterday"} | dict.fromkeys(
    ("tonight", "this morning", "this afternoon", "this evening"), "today"
)
_DAYS_IN = {"week": 7, "month": 31, "year": 366, "decade": 3_653}
_AGAINST_THE_TENSE = 6  # how much nearer a day must be, to be read as future in a sentence about the past
_NAME_BEFORE = re.compile(r"\w[^\w:\"“]*\s[A-Z]\w*\s\Z|\A[A-Z]{2,}\s\Z")
# "In New York Monday" names a place and then a day. "In Black Friday sales" does not.
_PLACE_BEFORE = re.compile(
    rf"\b(?:[Ii]n|near|outside|across|throughout|off|at the|{VERB_OF_REACHING})\s(?:the\s)?"
    r"(?:(?!(?:Ash|Black|Bloody|Cyber|Easter|Fat|Giving|Good|Holy|Maundy|Palm|Shrove|Super|Whit)\s\Z)"
    r"[A-Z][\w.'’-]*,?\s)+\Z"
)
_NAME_AFTER = re.compile(r"\s[A-Z]\w")
_ON = re.compile(r"\b[Oo]n\s\Z")
_A_DAY = rf"(?:{_WEEKDAY}|{_MONTH} {_DAY}|{_DAY} {_MONTH})"
_OR_ANOTHER = r"(?: ?[-–/] ?| (?:or|and|to) )"
# "28-29 December", "Monday or Tuesday", "every Monday", "the first Monday of May", "In May 12 people died".
_NO_ONE_DAY_BEFORE = re.compile(
    rf"(?:{_A_DAY}|\b{_DAY}){_OR_ANOTHER}\Z|\b(?:[Ee]very|[Ee]ach|[Tt]hat|previous|preceding|first|second|third"
    r"|fourth|final|the last|[Ii]n) \Z"
)
_NO_ONE_DAY_AFTER = re.compile(
    rf"{_OR_ANOTHER}{_A_DAY}|[-–]{_DAY}\b|(?: the)? \d\d?(?:st|nd|rd|th)\b"
    r"| (?:of )?(?:that|the (?:same|following|next|previous)) (?:year|week)"
)
_OPENING_YEAR = re.compile(rf"(?:Back in|In) {_YEAR}\b")  # "In 2019, it sank on May 4" is not of this year
# "LONDON, Jan 3 (Reuters) -" says when the report was filed.
_BEFORE_DATELINE = re.compile(r"\W*(?:[A-Z][\w.'’/-]*,? ){0,5}\(?")
_AFTER_DATELINE = re.compile(r"\)?(?: \([^()]{1,30}\))?(?::| ?[—–]| -| /)")
_LOOK_BACK = 40  # characters


class Time(NamedTuple):
    """The first and last days on which something can have happened, and the words that say so."""

    first: datetime.date
    last: datetime.date
    words: str = ""

    @property
    def day(self) -> datetime.date | None:
        return self.first if self.first == self.last else None

    def overlaps(self, other: "Time") -> bool:
        return self.first <= other.last and other.first <= self.last


def time_phrases(sentence: str) -> Iterator[re.Match[str]]:
    """Those that are no part of a name, as in "USA Today", of a dateline, or of a choice or run of days."""
    for match in _TIME.finditer(sentence):
        before = _before(sentence, match.start())
        if match["relative"] and match[0][0].isupper():
            is_name = before.rstrip()[-1:].isalnum()
        elif match["weekday"] in WEEKDAYS and not _ON.search(before):
            ends_name = _NAME_BEFORE.search(before) and not _PLACE_BEFORE.search(before)
            is_name = bool(ends_name or _NAME_AFTER.match(sentence, match.end()))
        else:
            is_name = False
        if not (is_name or _is_dateline(match) or _leaves_the_day_open(match, before)):
            yield match


def _before(text: str, offset: int) -> str:
    return text[max(offset - _LOOK_BACK, 0) : offset]


def _is_dateline(phrase: re.Match[str]) -> bool:
    return bool(
        phrase["dated"]
        and _BEFORE_DATELINE.fullmatch(phrase.string, 0, phrase.start())
        and not _ON.search(phrase.string, 0, phrase.start())
        and _AFTER_DATELINE.match(phrase.string, phrase.end())
    )


def _leaves_the_day_open(phrase: re.Match[str], before: str) -> bool:
    is_possessive = phrase.string.startswith(("'s", "’s"), phrase.end())  # "in Monday's fire"
    if is_possessive or not (phrase["dated"] or phrase["weekday"]):
        return False
    if phrase["dated"] and not re.search(rf"{_YEAR}|year", phrase[0]) and _OPENING_YEAR.match(phrase.string):
        return True
    return bool(_NO_ONE_DAY_BEFORE.search(before) or _NO_ONE_DAY_AFTER.match(phrase.string, phrase.end()))


def reckon(phrase: re.Match[str], published: datetime.date | None, is_ahead: bool | None) -> Time | None:
    """`is_ahead` says that the clause is about the future. Most phrases need the article's date.

    Where the tense is unknown, there is a time only if it is the same either way.
    """
    if is_ahead is None:
        past, future = (reckon(phrase, published, each) for each in (False, True))
        return past if past == future else None
    words = " ".join(phrase[phrase.lastgroup or 0].lower().split())
    if published is None and not re.search(_YEAR, words):
        return None
    today = published or datetime.date.today()
    with suppress(OverflowError):
        if phrase["dated"]:
            day = _dated(words, today, is_ahead)
        elif phrase["weekday"]:
            day = _weekday(words, today, is_ahead)
        elif phrase["relative"]:
            day = _parsed(_SAME_DAY_AS.get(words, words), today)
        else:
            return _period(phrase, words, today, is_ahead)
        return Time(day, day, phrase[0]) if day else None
    return None


def _dated(words: str, today: datetime.date, is_ahead: bool) -> datetime.date | None:
    """With no year, it is the nearest such day, those against the tense counting as further off."""
    if re.search(_YEAR, words):
        return _parsed(re.sub(" (?:of|in) ", " ", words), today)
    if which := re.search(rf" (?:of )?({_WHICH} year)", words):
        year = _parsed(which[1], today)
        return _parsed(f"{words[: which.start()]} {year.year}", today) if year else None

    def strangeness(day: datetime.date) -> int:
        return abs((day - today).days) * (1 if (day > today) == is_ahead else _AGAINST_THE_TENSE)

    days = (_parsed(f"{words} {today.year + shift}", today) for shift in (-1, 0, 1))
    return min(filter(None, days), key=strangeness, default=None)


def _weekday(words: str, today: datetime.date, is_ahead: bool) -> datetime.date | None:
    [name] = (word for word in words.split() if word.title() in WEEKDAYS)
    if words.endswith("week"):
        in_that_week = _parsed(" ".join(words.split()[-2:]), today)
        return in_that_week and in_that_week + datetime.timedelta(
            WEEKDAYS.index(name.title()) - today.weekday()
        )
    if words.startswith(("last", "next")):
        return _parsed(name, today, "future" if words.startswith("next") else "past")
    if name.title() == WEEKDAYS[today.weekday()]:  # news calls its own day by name
        return today
    return _parsed(name, today, "future" if is_ahead else "past")


def _period(phrase: re.Match[str], words: str, today: datetime.date, is_ahead: bool) -> Time | None:
    """Wide enough to hold the period. It keeps events apart, and is shown only as its words."""
    which, _, rest = words.partition(" ")
    if phrase["month"]:
        unit, middle = "month", _dated(f"15 {rest}", today, which == "next" or (is_ahead and which != "last"))
    elif which == "in":
        unit, middle = "year", _parsed(f"1 July {rest}", today)
    else:
        unit = next((unit for unit in _DAYS_IN if unit in rest), "day")
        middle = _parsed(words, today) if not words.endswith("earlier") else None
    if middle is None:  # "several years ago"
        return Time(datetime.date.min, today - datetime.timedelta(_DAYS_IN.get(unit, 1)), phrase[0])
    margin = datetime.timedelta(_DAYS_IN.get(unit, 0) // 2)
    return Time(middle - margin, middle + margin, phrase[0])


@lru_cache(maxsize=10_000)
def _parsed(
    words: str, today: datetime.date, direction: Literal["past", "future"] = "past"
) -> datetime.date | None:
    import dateparser

    base = datetime.datetime.combine(today, datetime.time(12))
    found = dateparser.parse(
        words,
        languages=["en"],
        settings={"RELATIVE_BASE": base, "PREFER_DATES_FROM": direction, "TIMEZONE": "UTC"},
    )
    return found.date() if found else None
