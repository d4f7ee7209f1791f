"""Which country each piece of land belongs to, by the codes that GeoNames files its settlements under.

Natural Earth has the finer outlines, but draws French Guiana in France and has tight coasts. country-coder is
coarse, but reaches out to sea and puts nearly every border town on the right side.
"""

from collections import Counter, defaultdict

import numpy as np
import shapely

from geolinker.arrays import Floats
from geolinker.ingest.world.borders import Zone
from recipes.world.settlements import Settlement, points_of
from recipes.world.shapes import Shape, area_km2, on_grid, polygons
from recipes.world.sources import Row, Sources

_VOTERS, _MAJORITY = 3, 0.8
_MICROSTATE_KM2 = 500
# In degrees.
_OFFSHORE, _AROUND_TOWN, _SLIVER, _DETAIL = 0.25, 0.04, 0.01, 0.002


class Land:
    def __init__(self, sources: Sources, settlements: list[Settlement]) -> None:
        self.settlements = settlements
        self.points = shapely.STRtree(shapely.points(points_of(settlements)))
        self.filed_under = np.array([town.place.country for town in settlements])
        self.codes = set(sources.json("geonames", "countries.json"))
        self.coder: list[Row] = sources.json("country-coder", "borders.json")["features"]
        self.countries = sources.natural_earth("admin_0_countries")
        self.units = sources.natural_earth("admin_1_states_provinces_lakes")
        self.coarse = self._coarse_zones()
        self.outlines = self._outlines()

    def towns_in(self, shape: Shape) -> list[int]:
        return sorted(self.points.query(shape, "intersects").tolist())

    def zones(self) -> list[Zone]:
        """Corrections round border towns and microstates, then the land, then the waters off it."""
        corrected = [
            shape.buffer(_AROUND_TOWN, 2)
            for shape in self.outlines.values()
            if area_km2(shape) < _MICROSTATE_KM2
        ]
        is_on_land = np.zeros(len(self.settlements), bool)
        for code, shape in self.outlines.items():
            towns = np.array(self.towns_in(shape), int)
            is_on_land[towns] = True
            corrected += list(self._discs(towns[self.filed_under[towns] != code], _AROUND_TOWN))
        parts = shapely.simplify(shapely.get_parts(list(self.outlines.values())), _OFFSHORE / 5)
        shores = [
            *shapely.buffer(parts, _OFFSHORE, 2),
            *self._discs(np.flatnonzero(~is_on_land), _OFFSHORE / 2),
        ]
        land = [Zone(code, shape.simplify(_DETAIL)) for code, shape in self.outlines.items()]
        zones = [*self._coarse_within(corrected), *land, *self._coarse_within(shores)]
        return [Zone(zone.country, on_grid(zone.shape)) for zone in zones]

    def border_lines(self) -> Floats:
        """The segments of each outline that run along another."""
        shapes = list(self.outlines.values())
        shapely.prepare(shapes)
        tree, lines = shapely.STRtree(shapes), []
        for number, shape in enumerate(shapes):
            rings = shapely.get_rings(shapely.get_parts(shape))
            corners, ring = shapely.get_coordinates(rings, return_index=True)
            segments = np.hstack([corners[:-1], corners[1:]])[ring[:-1] == ring[1:]]
            middles = shapely.points((segments[:, :2] + segments[:, 2:]) / 2)
            near = shapely.STRtree(middles)
            for other in tree.query(shape, "dwithin", _DETAIL):
                if other > number:
                    shared = segments[np.sort(near.query(shapes[other], "dwithin", _DETAIL))]
                    lines += list(shapely.linestrings(shared.reshape(-1, 2, 2)))
        # A long straight segment would cut through the globe, and miss the parallel that it follows.
        border = shapely.line_merge(shapely.multilinestrings(lines)).simplify(_DETAIL).segmentize(_OFFSHORE)
        corners, line = shapely.get_coordinates(shapely.get_parts(on_grid(border)), return_index=True)
        return np.hstack([corners[:-1], corners[1:]])[line[:-1] == line[1:]]

    def _discs(self, towns: np.ndarray, radius: float) -> np.ndarray:
        return shapely.buffer(self.points.geometries[towns], radius, 2)

    def _coarse_within(self, areas: list[Shape]) -> list[Zone]:
        tree = shapely.STRtree(areas)
        zones = []
        for zone in self.coarse:
            near = shapely.union_all(tree.geometries[np.sort(tree.query(zone.shape, "intersects"))])
            zones.append(Zone(zone.country, polygons(zone.shape.intersection(near))))
        return [zone for zone in zones if not zone.shape.is_empty]

    def _vote(self, shape: Shape) -> str | None:
        votes = Counter(self.filed_under[self.towns_in(shape)].tolist())
        code, count = votes.most_common(1)[0] if votes else ("", 0)
        return code if count >= max(_VOTERS, _MAJORITY * votes.total()) else None

    def _coarse_zones(self) -> list[Zone]:
        zones = []
        for feature in self.coder:
            about = feature["properties"]
            if feature["geometry"]:
                shape = shapely.make_valid(shapely.geometry.shape(feature["geometry"]), method="structure")
                stated = (about.get("iso1A2"), *about.get("groups", ()), about.get("country"))
                if code := next((code for code in (self._vote(shape), *stated) if code in self.codes), None):
                    zones.append(Zone(code, shape))
        return zones

    def _outlines(self) -> dict[str, Shape]:
        """Also gives each unit its `country`, and the `drawn_in` country that Natural Earth has it in."""
        rows = {row["adm0_a3"]: row for row in self.countries}
        drawn = {row["iso_a2_eh"] for row in self.countries}
        coarse = shapely.STRtree([zone.shape for zone in self.coarse])
        remaining = {key: row["geometry"] for key, row in rows.items()}
        pieces = defaultdict(list)
        for unit in self.units:
            key, shape = unit["adm0_a3"], unit["geometry"]
            unit["drawn_in"] = code = rows[key]["iso_a2_eh"] if key in rows else ""
            hits = coarse.query(shape.point_on_surface(), "intersects")
            coarse_code = self.coarse[hits.min()].country if len(hits) else ""
            if coarse_code and (coarse_code not in drawn or code not in self.codes):
                code = coarse_code
            unit["country"] = code = self._vote(shape) or code
            if code != unit["drawn_in"] and code in self.codes and key in rows:
                moved = shape.buffer(_SLIVER, 2)
                pieces[code].append(remaining[key].intersection(moved))
                remaining[key] = remaining[key].difference(moved)
        for key, shape in remaining.items():
            if rows[key]["iso_a2_eh"] in self.codes:
                pieces[rows[key]["iso_a2_eh"]].append(shape)
        outlines = {code: polygons(shapely.union_all(pieces[code])) for code in sorted(pieces)}
        return {code: shape for code, shape in outlines.items() if not shape.is_empty}
