"""What a tagger of the user's finds, and which of its labels are places."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from geolinker.documents.model import MentionType
from geolinker.errors import GeolinkerError

# The first pattern that a label matches gives its type.
_PLACE_LABELS: tuple[tuple[str, MentionType], ...] = (
    (r"LOC_ORG", "LOC_ORG"),
    (r"FAC_ORG", "FAC_ORG"),
    (r"LOC_OR_FAC", "LOC_OR_FAC"),
    (r"DEICTIC", "DEICTIC"),
    (r"LOC_NOM", "LOC_NOM"),
    (r"FAC_NOM", "FAC_NOM"),
    (r"LINE_NOM", "LINE_NOM"),
    (r"TRANS_NOM", "TRANS_NOM"),
    (r"TRANS_NAME", "TRANS_NAME"),
    (r"LINE_NAME|RIVER|STREET|ROAD", "LINE_NAME"),
    (r"FAC|BUILDING|INS$|施設", "FAC_NAME"),
    (r"LOC|GPE|GEO|PLACE|TOPONYM|CITY|COUNTRY|STATE|REGION|LC$|NS$|地名", "LOC_NAME"),
)


class Entity(NamedTuple):
    start: int
    end: int
    label: str  # the model's own, without B- or I-
    probability: float


def place_type(label: str) -> MentionType | None:
    """What a model's label is in the document format, or None if it is no place."""
    return next((type for pattern, type in _PLACE_LABELS if re.match(pattern, label, re.IGNORECASE)), None)


def check_labels(name: str, labels: Iterable[str]) -> None:
    distinct = list(dict.fromkeys(labels))
    if not any(map(place_type, distinct)):
        raise GeolinkerError(f"{name}: none of its labels is a place: {', '.join(distinct)}")
