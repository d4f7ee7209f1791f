"""From an element's tags to its kind. The rules for plain cases are in data/kinds.toml."""

import math
import tomllib
from collections.abc import Mapping
from importlib import resources
from typing import Any, NamedTuple

from geolinker.ingest.elements import Mark
from geolinker.kinds import (
    DIVISIONS,
    LINES,
    LOCATIONS,
    QUARTERS,
    SETTLEMENTS,
    Kind,
    kinds,
)


def read_rules(name: str) -> dict[str, Any]:
    return tomllib.loads((resources.files("geolinker.ingest") / "data" / name).read_text("utf-8"))


def is_nondescript(kind: int) -> bool:
    """Whether it is a bare building, area or line, which could be the outline of anything."""
    return vagueness(kind) >= vagueness(Kind.OTHER_FACILITY)


def vagueness(kind: int) -> int:
    """0 for a kind that says what a place is, and more for one that any other tag would improve on."""
    return _VAGUENESS.get(kind, 0)


_VAGUENESS: dict[int, int] = {
    Kind.MUNICIPALITY: 1, Kind.LOCALITY: 1, Kind.REGION: 1, Kind.FOREST: 1, Kind.LANDFORM: 1,
    Kind.HISTORIC: 2, Kind.ATTRACTION: 3,
    Kind.OTHER_FACILITY: 4, Kind.BUILDING: 5, Kind.OTHER_AREA: 6, Kind.OTHER_LINE: 6,
}  # fmt: skip
_FORMER_VAGUENESS = 4.5  # weaker than what stands there now, unless that is a bare building


class _Rule(NamedTuple):
    """What one tag says. Of several, the one that sorts first wins."""

    vagueness: float
    position: int  # of its key in kinds.toml
    kind: Kind
    key: str  # without any lifecycle prefix


_NO_RULE = _Rule(math.inf, 0, Kind.OTHER_FACILITY, "")
_RULES = {
    key: {
        value: _Rule(vagueness(Kind[kind]), position, Kind[kind], key)
        for kind, values in kinds.items()
        for value in values.split()
        if kind != "NONE"
    }
    for position, (key, kinds) in enumerate(read_rules("kinds.toml").items())
}
_RULES["route_master"] = _RULES["route"]
_LIFECYCLE = frozenset(read_rules("tags.toml")["lifecycle"].split())
_FORMER_RULES = {f"{prefix}:{key}": rule for prefix in _LIFECYCLE for key, rule in _RULES.items()}
FEATURE_KEYS = frozenset(_RULES) | frozenset(_FORMER_RULES)

_BY_RELIGION = {"shinto": Kind.SHRINE, "christian": Kind.CHURCH}
_BY_RELIGION |= dict.fromkeys(["buddhist", "hindu", "taoist", "jain", "sikh", "confucian"], Kind.TEMPLE)
_BY_WATER = dict.fromkeys(["river", "stream", "canal", "ditch", "drain", "rapids"], Kind.RIVER)
_BY_BORDER_TYPE = {
    **dict.fromkeys(["county", "canton", "comarca", "arrondissement", "departement"], Kind.COUNTY),
    "city": Kind.CITY, "town": Kind.TOWN, "village": Kind.VILLAGE,
}  # fmt: skip
_RAIL_MODES = ("train", "subway", "light_rail", "monorail", "funicular")
_ROAD_MODES = ("bus", "tram", "trolleybus")
_NO_PLACES = frozenset({"restriction", "enforcement", "destination_sign", "connectivity", "person"})
_CROSSINGS = {
    "bridge": (Kind.BRIDGE, ("bridge", "viaduct", "brücke", "viadukt", "brug", "bro", "silta", "橋", "桥")),
    "tunnel": (Kind.TUNNEL, ("tunnel", "tunneli", "トンネル", "隧道")),
}
_CROSSING_OPENERS = (
    "pont ",
    "ponte ",
    "puente ",
    "viaduc",
    "most ",
    "мост ",
    "tunnel ",
    "túnel ",
    "galleria ",
)
# All that `classify` and `level_of` read, but for the name of what has one of CROSSING_KEYS.
CLASSIFYING_KEYS = FEATURE_KEYS | {
    *_RAIL_MODES, *_ROAD_MODES, *_CROSSINGS, "ferry", "type", "boundary", "admin_level", "border_type",
    "ISO3166-2", "disused", "abandoned", "religion", "water", "information", "area",
}  # fmt: skip
CROSSING_KEYS = tuple(_CROSSINGS)
_LEVEL_OF_KIND = {
    Kind.CONTINENT: 1, Kind.COUNTRY: 2, Kind.STATE: 4, Kind.COUNTY: 6, Kind.MUNICIPALITY: 8, Kind.CITY: 9,
    Kind.TOWN: 9, Kind.VILLAGE: 10, Kind.SUBURB: 11, Kind.HAMLET: 12, Kind.NEIGHBOURHOOD: 12,
}  # fmt: skip
_STATED_OUTRIGHT = SETTLEMENTS | QUARTERS | kinds("county hamlet")
LOWEST_LEVEL = 12
NO_DIVISION = LOWEST_LEVEL + 1


def classify(tags: Mapping[str, str], is_node: bool) -> tuple[Kind | None, int]:
    """The kind and the Marks of an element, or no kind if it is not a place."""
    if tags.get("type") in _NO_PLACES:
        return None, 0
    kind, key, marks = _strongest(tags)
    if tags.get("boundary") == "administrative" and not is_node and (kind in LOCATIONS or vagueness(kind)):
        return _division_kind(tags, kind), marks | Mark.BOUNDARY
    if key == "place":
        return kind, marks | Mark.SETTLEMENT * (kind in DIVISIONS)
    if kind in (Kind.STATION, Kind.STOP, Kind.ENTRANCE):
        kind, transport_marks = _transport_kind(tags, kind, key)
        return kind, marks | transport_marks
    if (
        tags.get(key) == "rapids" and not is_node
    ):  # a stretch of a river, which may just have the river's name
        marks |= Mark.PART
    return _refined(tags, kind, is_node), marks


def level_of(tags: Mapping[str, str], kind: Kind, marks: int) -> int:
    """The admin_level, or what it would be. A place lies only in divisions of a smaller level."""
    if kind != Kind.COUNTRY and (marks & Mark.BOUNDARY or kind in (Kind.STATE, Kind.COUNTY)):
        return max(_admin_level(tags) or _LEVEL_OF_KIND.get(kind, LOWEST_LEVEL), 3)
    return _LEVEL_OF_KIND.get(kind, NO_DIVISION)


def _strongest(tags: Mapping[str, str]) -> tuple[Kind, str, int]:
    best, former = _NO_RULE, False
    # Where two tie, what it is now comes before what it was.
    for key in sorted(FEATURE_KEYS.intersection(tags), key=lambda key: (key in _FORMER_RULES, key)):
        rules, value = _RULES.get(key) or _FORMER_RULES[key], tags[key]
        rule = rules.get(value) or rules.get(value.partition(";")[0]) or rules.get("*")
        if rule and value != "no":
            if key in _FORMER_RULES:
                rule = rule._replace(vagueness=max(rule.vagueness, _FORMER_VAGUENESS))
            if rule < best:
                best, former = rule, key in _FORMER_RULES or value in _LIFECYCLE - {"ruins"}
    former = former or tags.get("disused") == "yes" or tags.get("abandoned") == "yes"
    return best.kind, best.key, Mark.FORMER * former


def _admin_level(tags: Mapping[str, str]) -> int:
    level = tags.get("admin_level", "").partition(";")[0]
    return min(int(level), LOWEST_LEVEL) if level.isdecimal() else 0


def _division_kind(tags: Mapping[str, str], tagged: Kind) -> Kind:
    """Levels mean different things in different countries, so what mappers state outright comes first."""
    level = _admin_level(tags)
    if level == 2 or tagged == Kind.COUNTRY:
        return Kind.COUNTRY
    if (tagged in _STATED_OUTRIGHT and level not in (3, 4)) or (tagged == Kind.ISLAND and level > 8):
        return tagged if tagged != Kind.COUNTY or level < 9 else Kind.SUBURB
    if level in (3, 4) or (tagged == Kind.STATE and not level):
        return Kind.REGION if level == 3 and "ISO3166-2" not in tags and tagged != Kind.STATE else Kind.STATE
    if level < 9 and (stated := _BY_BORDER_TYPE.get(tags.get("border_type", ""))):
        return stated
    if level in (5, 6):
        return Kind.COUNTY
    return Kind.MUNICIPALITY if level in (7, 8) else Kind.SUBURB if level in (9, 10) else Kind.NEIGHBOURHOOD


def _transport_kind(tags: Mapping[str, str], kind: Kind, key: str) -> tuple[Kind, int]:
    """Tell a station from its parts, and both from stops on the road."""
    railway = tags.get("railway")
    on_rails = any(tags.get(mode) == "yes" for mode in _RAIL_MODES)
    by_road = not on_rails and any(tags.get(mode) == "yes" for mode in _ROAD_MODES)
    if kind == Kind.STATION and key == "public_transport":
        return Kind.BUS_STATION if by_road else Kind.PORT if tags.get("ferry") == "yes" else kind, 0
    if kind == Kind.STATION:
        if railway == "stop" and by_road:
            return Kind.STOP, Mark.PART
        return kind, Mark.PART * (railway == "stop" or key == "building")
    if kind == Kind.ENTRANCE:
        return kind, (Mark.PART | Mark.OF_STATION) * (key == "railway")
    of_station = on_rails or (railway == "platform" and not by_road and "highway" not in tags)
    is_part = of_station or (key == "public_transport" and tags.get(key) != "platform")
    return kind, Mark.PART * is_part | Mark.OF_STATION * of_station


def _refined(tags: Mapping[str, str], kind: Kind, is_node: bool) -> Kind:
    if kind == Kind.WORSHIP:
        built_as = _RULES["building"].get(tags.get("building", ""), _NO_RULE).kind
        unstated = (
            built_as
            if built_as in (Kind.SHRINE, Kind.TEMPLE, Kind.CHURCH) and "religion" not in tags
            else kind
        )
        return _BY_RELIGION.get(tags.get("religion", ""), unstated)
    if kind == Kind.LAKE:
        return _BY_WATER.get(tags.get("water", ""), kind)
    if kind == Kind.SIGN and tags.get("information") in ("office", "visitor_centre"):
        return Kind.OFFICE
    if kind in (Kind.STREET, Kind.PATH) and tags.get("area") == "yes" and "highway" in tags:
        return Kind.SQUARE
    if kind in LINES or kind == Kind.OTHER_FACILITY:
        return _crossing(tags) or kind
    return kind


def _crossing(tags: Mapping[str, str]) -> Kind | None:
    """A road on a bridge is the bridge only if it is named as one."""
    for key, (kind, endings) in _CROSSINGS.items():
        if tags.get(key, "no") != "no":
            name = tags.get("name", "").lower()
            if name.endswith(endings) or name.startswith(_CROSSING_OPENERS):
                return kind
    return None
