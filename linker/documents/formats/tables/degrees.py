"""Latitudes and longitudes as people write them in cells."""

import re
from typing import Literal
from unicodedata import normalize

from geolinker.documents.formats.tables.model import cell_text
from geolinker.errors import InputError
from geolinker.notices import quoted

_AXES = {"latitude": (90, "N", "S"), "longitude": (180, "E", "W")}
_MINUTES_A_DEGREE = _SECONDS_A_MINUTE = 60
# What keyboards and word processors make of the signs.
_PLAIN_SIGNS = str.maketrans("−º˚′’‘´″”“", "-°°''''\"\"\"")
_SIGNED = re.compile(r"(?P<before>[NSEW]?) ?(?P<sign>[-+]?)(?P<amount>.+?) ?(?P<after>[NSEW]?)")
_DECIMAL = re.compile(r"((?:\d+(?:[.,]\d*)?|[.,]\d+)(?:E[-+]?\d+)?) ?°?")
_SEXAGESIMAL = re.compile(
    r"(?P<degrees>\d{1,3})(?: ?(?P<mark>[°:]) ?| )(?:"
    r"(?P<last_minutes>[0-5]?\d(?:[.,]\d+)?) ?'?"
    r'|(?P<minutes>[0-5]?\d)(?: ?[:\'] ?| )(?P<seconds>(?:[0-5]?\d(?:[.,]\d+)?|60(?:[.,]0+)?)) ?"?)'
)
_WKT_POINT = re.compile(r"POINT ?\( ?(\S+) (\S+) ?\)")
# Tried in this order, since a comma may also be a decimal point, and a space may stand before the minutes.
_GAPS = (
    "[;/]",
    ", ",
    r"(?<=[\d°'\"])[, ](?=[EW] ?\d)",
    "(?<=[NS]),? ?",
    r"(?<=['\"])[, ](?=[-+]?\d+ ?°)",
    r" (?=[-+\d.])",
    ",",
)
_BETWEEN_DEGREES = list(map(re.compile, _GAPS))


def cell_degrees(cell: object, axis: Literal["latitude", "longitude"]) -> float | None:
    """Of "47.14", "47,14° N" or "N 47° 8.4'". None for an empty cell, "N/A", "#DIV/0!" and the like."""
    text = _plain(cell)
    if _is_missing(text):
        return None
    limit, positive, negative = _AXES[axis]
    parts = _SIGNED.fullmatch(text)
    if parts and (hemisphere := parts["before"] + parts["after"]) in ("", positive, negative):
        degrees = _amount(parts["amount"], has_hemisphere=bool(hemisphere))
        if degrees is not None and degrees <= limit:
            return -degrees if parts["sign"] == "-" or hemisphere == negative else degrees
    raise InputError(f"{quoted(cell_text(cell))} is not a {axis} in degrees")


def cell_point(cell: object) -> tuple[float, float] | None:
    """A latitude and a longitude in one cell.

    "47.1, 9.5", "47,1 9,5", "(47°6' N, 9°30' E)" or WKT's POINT.
    """
    text = _plain(cell)
    if _is_missing(text):
        return None
    if wkt := _WKT_POINT.fullmatch(text):
        text = f"{wkt[2]};{wkt[1]}"
    splits = (gap.split(text.strip("()[]")) for gap in _BETWEEN_DEGREES)
    halves = next((halves for halves in splits if len(halves) == 2), ["", ""])
    lat, lon = cell_degrees(halves[0], "latitude"), cell_degrees(halves[1], "longitude")
    if lat is None or lon is None:
        raise InputError(f"{quoted(cell_text(cell))} is not a latitude and a longitude in degrees")
    return lat, lon


def _plain(cell: object) -> str:
    text = cell_text(cell)
    if not text.isascii():
        text = normalize("NFKC", text.translate(_PLAIN_SIGNS))
    return " ".join(text.upper().replace("''", '"').split())


def _is_missing(text: str) -> bool:
    return text.startswith("#") or not any(map(str.isdigit, text))


def _amount(text: str, *, has_hemisphere: bool) -> float | None:
    if decimal := _DECIMAL.fullmatch(text):
        return _number(decimal[1])
    parts = _SEXAGESIMAL.fullmatch(text)
    if not parts or not (parts["mark"] or has_hemisphere):  # "47 9" may be a latitude and a longitude
        return None
    minutes = _number(parts["minutes"] or parts["last_minutes"])
    minutes += _number(parts["seconds"] or "0") / _SECONDS_A_MINUTE
    return round(int(parts["degrees"]) + minutes / _MINUTES_A_DEGREE, 7)


def _number(text: str) -> float:
    return float(text.replace(",", "."))
