"""How well a kind of place fits what a query says, as tables that arrays of kinds can index."""

from collections.abc import Iterable
from enum import IntEnum

import numpy as np

from geolinker.arrays import BYTE_VALUES, Mask
from geolinker.kinds import (
    DIVISIONS,
    FACILITIES,
    LARGE_DIVISIONS,
    LINES,
    LOCATIONS,
    ROADS,
    SETTLEMENTS,
    Kind,
)
from geolinker.names.generics import SENSES, VAGUE_KINDS


class Fit(IntEnum):
    UNSAID = 0
    NAMED = 1  # the generic word names this kind
    LOOSE = 2
    VAGUE = 3  # the kind says too little to tell
    WRONG = 4


def kind_mask(members: Iterable[Kind]) -> Mask:
    mask = np.zeros(BYTE_VALUES, bool)
    mask[list(members)] = True
    return mask


# By the number of a sense, then by kind.
SENSE_FIT = np.full((len(SENSES) + 1, BYTE_VALUES), Fit.WRONG, np.uint8)
SENSE_FIT[0] = Fit.UNSAID
SENSE_FIT[1:, list(VAGUE_KINDS)] = Fit.VAGUE
for _sense in SENSES.values():
    SENSE_FIT[_sense.number, list(_sense.loose_kinds)] = Fit.LOOSE
    SENSE_FIT[_sense.number, list(_sense.kinds)] = Fit.NAMED
MAIN_KIND = np.array([0, *(sense.main_kind for sense in SENSES.values())], np.uint8)

CLASS_NUMBERS: dict[str | None, int] = {"LOC": 1, "FAC": 2, "LINE": 3}
CLASS_OF_KIND = np.zeros(BYTE_VALUES, np.uint8)
CLASS_OF_KIND[list(Kind)] = [CLASS_NUMBERS[kind.place_class] for kind in Kind]

IS_LOC = kind_mask(LOCATIONS)
IS_FACILITY = kind_mask(FACILITIES)
IS_DIVISION = kind_mask(DIVISIONS)
IS_LARGE_DIVISION = kind_mask(LARGE_DIVISIONS)
IS_DIVISION_OF_NOTE = kind_mask(LARGE_DIVISIONS | SETTLEMENTS)
IS_LINE = kind_mask(LINES)
IS_STREET = kind_mask(ROADS)
# These take their names from what is beside them.
IS_NAMED_AFTER = kind_mask([Kind.STOP, Kind.PARKING, Kind.ENTRANCE, Kind.SIGN, Kind.JUNCTION])
# Places with grounds or rooms, whose parts a text may mention.
IS_CONTAINER = kind_mask(
    [
        Kind.STATION, Kind.BUS_STATION, Kind.AIRPORT, Kind.PORT, Kind.REST_AREA, Kind.SHRINE, Kind.TEMPLE,
        Kind.CHURCH, Kind.WORSHIP, Kind.CASTLE, Kind.HISTORIC, Kind.MUSEUM, Kind.ZOO, Kind.ATTRACTION,
        Kind.PARK, Kind.CEMETERY, Kind.SPORT, Kind.THEATRE, Kind.HOTEL, Kind.MARKET, Kind.SCHOOL,
        Kind.UNIVERSITY, Kind.LIBRARY, Kind.HOSPITAL, Kind.GOVERNMENT, Kind.TOWER, Kind.BUILDING,
    ]
)  # fmt: skip
HAS_PARTS = IS_CONTAINER | kind_mask([Kind.MOUNTAIN, Kind.LAKE, Kind.NATURE_RESERVE, Kind.DAM, Kind.BATH])
# "The castle" can mean the only one in town, as "the shop" cannot.
IS_LANDMARK = kind_mask(
    [
        Kind.LAKE, Kind.WATERFALL, Kind.STATION, Kind.AIRPORT, Kind.PORT, Kind.CHURCH, Kind.CASTLE,
        Kind.MUSEUM, Kind.ZOO, Kind.UNIVERSITY, Kind.LIBRARY, Kind.HOSPITAL, Kind.DAM, Kind.RIVER,
        Kind.CABLEWAY,
    ]
)  # fmt: skip
