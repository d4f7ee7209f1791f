"""Why a candidate ranks where it does, in words."""

import math
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from geolinker.arrays import Indexes
from geolinker.linking.ranking import Ranking
from geolinker.names.indexing import Role
from geolinker.names.readings import Cut, Form

_BY_ROLE = {
    Role.MAIN: "same name",
    Role.ENGLISH: "its English name",
    Role.OFFICIAL: "its official or short name",
    Role.TRANSLATION: "its name in another language",
    Role.HALF: "one half of its name",
    Role.ALTERNATIVE: "another of its names",
    Role.WITH_OPERATOR: "its name and operator",
    Role.FORMER: "a former name",
    Role.ROMANISED: "its name in Latin letters",
    Role.CODE: "its code",
    Role.INITIALS: "its initials",
}
_BY_FORM = {
    Form.RESPELLED: "another spelling of its name",
    Form.ALIAS: "a usual word for it",
    Form.INFLECTED: "another form of its name",
    Form.DEMONYM: "a word for its people",
    Form.REORDERED: "the same words",
    Form.MISSPELT: "its name with a typo",
    Form.TRIMMED: "a short form of its name",
    Form.SHORTENED: "a short form of its name",
    Form.LENGTHENED: "a long form of its name",
    Form.SIMILAR: "a similar name",
    Form.WORDS: "its telling words",
    Form.UNNAMED: "a place of that kind",
}
_BY_CUT = {
    Cut.OPERATOR: "its name after an operator or line",
    Cut.START: "the end of the name",
    Cut.PART: "names a part of it",
    Cut.CONTENTS: "names something in it",
    Cut.MODIFIER: "names a part of it",
    Cut.DIRECTION: "names a part of it",
    Cut.NUMBER: "an address on it",
    Cut.HOUSE: "an address on it",
    Cut.STREET: "an address in it",
    Cut.EVERYTHING: "the text puts it in the place just named",
}
# The first of each line that holds is said.
_SUPPORT = (
    {"sense named": "right kind", "cue named": "right kind"},
    {"qualifier inside": "inside its qualifier", "qualifier near": "near its qualifier"},
    {
        "near the hint": "near the hint",
        "inside what follows": "inside the place named next",
        "inside a neighbour": "inside another place named",
        "near 3 km": "beside another place named",
        "holds a neighbour": "holds another place named",
        "near 30 km": "near other places named",
        "most prominent": "the most prominent of that name",
    },
)
_NEAR_HINT = math.log1p(35) / 3  # 35 km, on the scale of the feature
_HOLDS = 0.4  # a sign that is stronger than this is worth saying


def explain(ranking: Ranking, rows: Indexes) -> list[str]:
    """A reason for each of these candidates."""

    def feature(name: str) -> np.ndarray:
        return ranking.features[name][rows] if name in ranking.features else np.zeros(len(rows))

    derived = {
        "near the hint": (feature("hint") > 0) & (feature("far from the hint") < _NEAR_HINT),
        "most prominent": (feature("rivals") > 0) & (feature("less prominent") == 0),
    }

    def first_that_holds(line: Mapping[str, str]) -> list[str]:
        holds = [derived[sign] if sign in derived else feature(sign) > _HOLDS for sign in line]
        words = [*line.values(), ""]
        return [words[first] for first in np.argmax([*holds, np.ones(len(rows), bool)], axis=0).tolist()]

    found = ranking.candidates[rows]
    names = (found.matches["form"], found.matches["cut"], found.entries["role"], found.entries["generic"] > 0)
    return list(map(_reason, *(column.tolist() for column in names), *map(first_that_holds, _SUPPORT)))


@lru_cache(maxsize=4096)
def _reason(form: Form, cut: Cut, role: Role, lacks_generic: bool, *support: str) -> str:
    name = _BY_CUT.get(cut) or _BY_FORM.get(form) or _BY_ROLE[role]
    if cut == Cut.EVERYTHING:
        return name
    if lacks_generic and name == _BY_ROLE[Role.MAIN]:
        name = "same name but for a generic word"
    return "; ".join([name, *filter(None, support)])
