"""Natural Earth's seas, islands, ranges, deserts, lakes and rivers, and its units that are no division."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
import shapely
from scipy.sparse.csgraph import connected_components
from shapely.affinity import translate

from geolinker.kinds import Kind
from recipes.world.land import Land
from recipes.world.names import are_alike, key_of
from recipes.world.place_builder import PlaceBuilder, natural_earth_names, search_url
from recipes.world.shapes import middle, polygons
from recipes.world.sources import Row, Sources

# Each layer's usual kind, and the classes that are another. None is no place, or one that is had already.
_LAYERS: dict[str, tuple[Kind, dict[str, Kind | None]]] = {
    "geography_marine_polys": (Kind.BAY, {
        "ocean": Kind.SEA, "sea": Kind.SEA, "reef": Kind.LANDFORM,
        "river": None,  # an estuary, with its river's name and item
    }),
    "lakes": (Kind.LAKE, {}),
    "rivers_lake_centerlines": (Kind.RIVER, {}),
    "geography_regions_polys": (Kind.REGION, {
        "island": Kind.ISLAND, "island group": Kind.ISLAND, "pen/cape": Kind.CAPE, "peninsula": Kind.CAPE,
        "valley": Kind.VALLEY, "gorge": Kind.VALLEY, "lake": Kind.LAKE,
        "continent": None, "dragons-be-here": None,
    }),
    "geography_regions_points": (Kind.LANDFORM, {
        "island": Kind.ISLAND, "island group": Kind.ISLAND, "cape": Kind.CAPE, "waterfall": Kind.WATERFALL,
    }),
}  # fmt: skip
_SHORT_WORDS = {
    "Mts.": "Mountains",
    "Is.": "Islands",
    "I.": "Island",
    "Pen.": "Peninsula",
    "Ra.": "Range",
    "Plat.": "Plateau",
    "Cord.": "Cordillera",
    "Arch.": "Archipelago",
    "L.": "Lake",
    "Res.": "Reservoir",
}
_NAMES_WATER = re.compile(
    r"\b(?:Lakes?|Sea|Reservoir|Loch|Lough|Lagoon|Lac|Lago|Laguna|Canal|River|Creek|Channel)\b"
)
_NAMES_LAND = re.compile(
    r"(?i)\b(?:Mountains|Range|Upland|Plain|Islands?|Mainland|Peninsula|Cape|Gulf|Bay|Dam|Plateau|Valley"
    r"|Desert|Coast|Falls|Strait|Depression|Point|High|Southern|Reservoir)\b"
)
_SAME_FEATURE_DEGREES, _SAME_ITEM_DEGREES = 1.0, 5.0
_MUCH_LARGER = 3
_AGREEING_LETTERS = 4
_ENOUGH_WITNESSES = 3
_FAME_BY_RANK = (5, 4, 3.5, 2.5, 2, 1.2, 0.8, 0.5)  # Natural Earth's scale rank; the last holds for the rest
# A branch or a headwater has the rank of its great river, so only its length tells them apart.
_FAME_OF_ANY_RIVER, _FAME_BY_DEGREE = 6, 3


def read_features(sources: Sources) -> list[PlaceBuilder]:
    features = []
    for layer, (usual, kinds) in _LAYERS.items():
        rows = [row for row in sources.natural_earth(layer) if row["name"]]
        if usual is Kind.BAY:  # a lagoon under the bare name of its town
            rows = [row for row in rows if row["wikidataid"] or " " in row["name"] + row["name_en"]]
        rows = [row for row in rows if kinds.get(row["featurecla"].lower(), usual)]
        rows = without_group_names(rows) if usual is Kind.LAKE else rows
        groups = same_features(without_shared_items(rows))
        if usual is Kind.RIVER:  # a reach is merged into the whole, which comes first as its item is older
            groups.sort(key=lambda group: int(group[0]["wikidataid"][1:] or sys.maxsize))
        features += [feature(group, kinds.get(group[0]["featurecla"].lower()) or usual) for group in groups]
    return features


def without_group_names(rows: list[Row]) -> list[Row]:
    """A second name that several features have, such as "Great Lakes", is their group's and not their own."""
    owners = defaultdict(set)
    for row in rows:
        owners[row["name_alt"]].add(row["wikidataid"] or row["name"])
    return [row | {"name_alt": ""} if len(owners[row["name_alt"]]) > 1 else row for row in rows]


def without_shared_items(rows: list[Row]) -> list[Row]:
    """Far-apart namesakes were given one item. It stays only with one that is much the largest."""
    by_item = defaultdict(list)
    for row in rows:
        by_item[row["wikidataid"]].append(row)
    kept = by_item.pop("", [])
    for claimants in by_item.values():
        largest, *others = sorted(_connected(claimants), key=_size, reverse=True)
        is_owner = not others or _size(largest) >= _MUCH_LARGER * _size(others[0])
        kept += largest if is_owner else [row | {"wikidataid": ""} for row in largest]
        kept += [row | {"wikidataid": ""} for group in others for row in group]
    return kept


def _connected(rows: list[Row]) -> list[list[Row]]:
    """The groups of rows that lie near each other, also across the antimeridian."""
    if len(rows) == 1:
        return [rows]
    shapes = [row["geometry"] for row in rows]
    copies = np.array([[translate(shape, turn) for shape in shapes] for turn in (-360, 0, 360)])
    is_near = shapely.dwithin(copies[:, :, None], shapes, _SAME_ITEM_DEGREES).any(axis=0)
    count, groups = connected_components(is_near, directed=False)
    return [[row for row, own in zip(rows, groups, strict=True) if own == group] for group in range(count)]


def _size(rows: list[Row]) -> float:
    """The length of the lines or outlines. Points are all of one size."""
    return float(sum(row["geometry"].length for row in rows)) or 1.0


def same_features(rows: list[Row]) -> list[list[Row]]:
    """Rows are one feature if they share an item, or if they meet and share a name. The largest is first."""
    groups: list[list[Row]] = []
    by_item: dict[str, list[Row]] = {}
    by_name = defaultdict(list)
    for row in sorted(rows, key=lambda row: (not row["wikidataid"], -row["geometry"].length)):
        item, name = row["wikidataid"], key_of(row["name"])
        near = (
            g
            for g in by_name[name]
            if any(shapely.dwithin(row["geometry"], o["geometry"], _SAME_FEATURE_DEGREES) for o in g)
        )
        group = by_item.get(item) or next(near, None)
        if group is None:
            groups.append(group := [])
        group.append(row)
        by_name[name].append(group)
        if item:
            by_item[item] = group
    return groups


def _written_out(name: str) -> str:
    words = (name.title() if name.isupper() else name).split()
    return " ".join(_SHORT_WORDS.get(word, word.lower() if word in ("Of", "The") else word) for word in words)


def _has_stray_english_name(row: Row) -> bool:
    """Whether the map and the other languages agree, and the English name is no translation of theirs.

    The row then has the item of something else nearby, whose label a language or two may have copied.
    """
    if _NAMES_WATER.search(row["name_en"]) or _NAMES_LAND.search(row["name_en"]):
        return False
    others = [name for language, name in natural_earth_names(row).items() if language != "en"]
    drawn = " ".join(word for word in row["name"].split() if word not in _SHORT_WORDS)
    agreeing = sum(are_alike([drawn], [name]) for name in others)
    dissenting = sum(are_alike([row["name_en"]], [name]) for name in others)
    return agreeing >= _ENOUGH_WITNESSES > dissenting and not are_alike([row["name_en"]], [drawn])


def feature(rows: list[Row], kind: Kind) -> PlaceBuilder:
    first = rows[0]
    if kind is Kind.REGION and not are_alike(
        [row["name"] for row in rows], natural_earth_names(first).values()
    ):
        # Many regions were given the item of something else nearby.
        first = {key: "" if key.startswith(("name_", "wikidata")) else value for key, value in first.items()}
    if kind is not Kind.RIVER and _has_stray_english_name(first):  # rivers' names have lost their "River"
        first = first | {"name_en": "", "wikidataid": ""}
    drawn, english = _written_out(first["name"]), first["name_en"]
    name = english or drawn
    if kind is Kind.RIVER and name.startswith(f"{drawn} of "):
        name = drawn
    if kind is Kind.RIVER and drawn in (f"Rio {name}", f"Río {name}"):
        name = drawn
    if kind is Kind.LAKE and not _NAMES_WATER.search(name):  # the English names have lost their "Lake"
        name = drawn if english in drawn or _NAMES_WATER.search(drawn) or " Dam" in name else f"Lake {name}"
    elif kind is not Kind.RIVER and len(rows) == 1 and name in drawn:
        name = drawn
    place = PlaceBuilder(name[:1].upper() + name[1:], kind, [])
    place.take_natural_earth(first)
    if kind in (Kind.LAKE, Kind.RIVER) and english in name:
        place.names.pop("name:en", None)
    for row in rows:
        place.add(
            "alt_name", _written_out(row["name"]), _written_out(row.get("name_alt") or row.get("namealt", ""))
        )
    shape = shapely.union_all([row["geometry"] for row in rows])
    place.shape = shapely.line_merge(shape) if kind is Kind.RIVER else shape
    if kind is Kind.RIVER and not _NAMES_WATER.search(name) and not name.startswith(("Rio ", "Río ")):
        place.add("official_name", f"{name} River", f"River {name}")
    place.lon, place.lat = middle(place.shape)
    rank = int(min(row["scalerank"] for row in rows))
    place.languages = round(
        len(natural_earth_names(first)) * _FAME_BY_RANK[min(rank, len(_FAME_BY_RANK) - 1)]
    )
    if kind is Kind.RIVER:
        place.languages = min(place.languages, round(_FAME_OF_ANY_RIVER + _FAME_BY_DEGREE * shape.length))
    place.urls = place.urls or [search_url(place.names.get("official_name", [place.name])[0])]
    return place


def other_units(land: Land) -> Iterator[PlaceBuilder]:
    """What Natural Earth draws and GeoNames does not list: boroughs, former provinces, disputed areas."""
    sizes = Counter(unit["adm0_a3"] for unit in land.units)
    units = [unit for unit in land.units if "division" not in unit and sizes[unit["adm0_a3"]] > 1]
    for row in (*units, *(row for row in land.countries if row["iso_a2_eh"] not in land.codes)):
        if row["wikidataid"] and row["name_en"]:
            kind = Kind.COUNTY if "state" in row else Kind.REGION
            # Some units have the item of a larger namesake, so the names must agree.
            ends = row["name"][:_AGREEING_LETTERS], row["name"].rstrip(".")[-_AGREEING_LETTERS:]
            if any(key_of(end) in key_of(row["name_en"]) for end in ends):
                place = PlaceBuilder(row["name_en"], kind, [], shape=polygons(row["geometry"]))
                place.take_natural_earth(row)
                place.add("alt_name", row["name"])
                place.lon, place.lat = middle(place.shape)
                place.languages = len(natural_earth_names(row)) // 3
                yield place
