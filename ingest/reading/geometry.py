"""Shapes from lines and members, however clipped or broken, and their measures."""

import struct

import numpy as np
import numpy.typing as npt
import shapely
from shapely import Geometry

from geolinker.arrays import Floats, Mask
from geolinker.distance import distance_km
from geolinker.ingest.elements import LITTLE_ENDIAN, Fault, Outline, WkbType

Shapes = npt.NDArray[np.object_]

_LINESTRING = shapely.GeometryType.LINESTRING
_MULTI_TYPES = {WkbType.POINT: WkbType.POINTS, WkbType.LINE: WkbType.LINES}
_WKB_HEAD = struct.Struct("<BII")  # the byte order, the type, and how many points or parts follow
_DECIMALS = 7  # of a degree, as in OpenStreetMap
_MAINLAND_SHARE = 0.75  # of an area's size
_RADIUS_IN_MEAN_DISTANCES = 1.5  # from a shape's point to its corners
_STRIP_LENGTH_IN_WIDTHS = 10
_MOST_LOOSE_ENDS = 100
_NOT_THE_SHAPE = ("platform", "stop", "house", "address", "tributary", "guidepost", "subarea")


def way_shapes(wkbs: list[bytes | None], is_area: Mask) -> tuple[Shapes, npt.NDArray[np.uint8]]:
    """Each way's shape and Fault. A way that has lost nodes comes as a collection of its pieces."""
    shapes: Shapes = _unwrapped(shapely.from_wkb(wkbs))
    types = shapely.get_type_id(shapes)
    faults = np.where(types == shapely.GeometryType.GEOMETRYCOLLECTION, Fault.CLIPPED, 0).astype(np.uint8)
    for index in faults.nonzero()[0]:
        shapes[index] = collected(shapely.get_parts(shapes[index]), keep_lines=True)
    is_ring = (types == _LINESTRING) & shapely.is_closed(shapes) & (shapely.get_num_points(shapes) > 3)
    rings = np.flatnonzero(is_ring & is_area)
    if len(rings):
        corners, owners = shapely.get_coordinates(shapes[rings], return_index=True)
        areas = shapely.polygons(shapely.linearrings(corners, indices=owners))
        for position in np.flatnonzero(~shapely.is_valid(areas)):
            line = shapes[rings[position]]
            areas[position] = _enclosed(np.array([line]))[0] or line
            faults[rings[position]] = Fault.BROKEN_AREA
        shapes[rings] = areas
    return _wrapped(shapes), faults


def relation_shape(outline: Outline, is_area: bool) -> tuple[Geometry | None, Fault]:
    fault = Fault.NONE if outline.is_whole else Fault.CLIPPED
    members = [
        member for member in outline.lines if not member.role.startswith(_NOT_THE_SHAPE)
    ] or outline.lines
    if not members:
        points = [point for point in outline.points if point.role == "label"] or outline.points
        if not points:
            return None, Fault.NO_LOCATION
        shape = collected(shapely.points([(point.lon, point.lat) for point in points]), keep_lines=True)
        return shape, Fault.NO_OUTLINE if is_area else fault
    wkbs = [member.wkb for member in members]
    if not is_area and len(wkbs) > 1 and set(map(type_of_wkb, wkbs)) == {WkbType.LINE}:  # most routes
        west, _, east, _ = (route := shapely.from_wkb(multi_wkb(WkbType.LINES, wkbs))).bounds
        if east - west <= 180:  # a wider one may step across the antimeridian
            return route, fault
    parts, owners = shapely.get_parts(shapely.from_wkb(wkbs), return_index=True)
    parts = _unwrapped(parts)
    area = None
    if is_area:
        is_line = shapely.get_type_id(parts) == _LINESTRING
        if outline.is_whole:
            area, is_sound = _enclosed(parts[is_line], close_gaps=True)
            fault = Fault.NONE if area and is_sound else Fault.BROKEN_AREA
        else:
            is_inner = np.array([member.role == "inner" for member in members])[owners]
            area = _clipped_area(parts[is_line & ~is_inner], parts[is_line & is_inner])
    return _wrapped(np.array([area or collected(parts, keep_lines=True)]))[0], fault


def own_shapes(wkbs: list[bytes | None]) -> Shapes:
    shapes: Shapes = shapely.make_valid(_unwrapped(shapely.from_wkb(wkbs)), method="structure")
    return _wrapped(shapes)


def collected(shapes: Shapes, *, keep_lines: bool) -> Geometry:
    """Shapes as one, of the simplest type. Beside an area, points add nothing."""
    parts = _simple_parts(shapes)
    dimensions = shapely.get_dimensions(parts)
    points, lines, areas = (parts[dimensions == dimension] for dimension in range(3))
    wholes = []
    if len(areas):
        wholes.append(shapely.union_all(areas) if len(areas) > 1 else areas[0])
    elif len(points):
        wholes.append(shapely.multipoints(points) if len(points) > 1 else points[0])
    if len(lines) and (keep_lines or not len(areas)):
        wholes.append(shapely.multilinestrings(lines) if len(lines) > 1 else lines[0])
    return wholes[0] if len(wholes) == 1 else shapely.geometrycollections(wholes)


def line_wkb(coordinates: bytes, count: int) -> bytes:
    return _WKB_HEAD.pack(LITTLE_ENDIAN, WkbType.LINE, count) + coordinates


def multi_wkb(wkb_type: int, parts: list[bytes]) -> bytes:
    return _WKB_HEAD.pack(LITTLE_ENDIAN, wkb_type, len(parts)) + b"".join(parts)


def type_of_wkb(wkb: bytes) -> int:
    return wkb[1]


def joined(wkbs: list[bytes], *, keep_lines: bool) -> bytes:
    """The shapes of a group as one. The routes of a line share most of their ways, which are kept once."""
    wkbs = list(dict.fromkeys(wkbs))
    if len(wkbs) == 1:
        return wkbs[0]
    first_type, *other_types = set(map(type_of_wkb, wkbs))
    if first_type in _MULTI_TYPES and not other_types:  # most groups are a street's segments
        return multi_wkb(_MULTI_TYPES[first_type], wkbs)
    shapes = shapely.from_wkb(wkbs)
    parts = _simple_parts(shapes)
    if len(parts) > len(shapes):
        signatures = np.c_[shapely.bounds(parts), shapely.length(parts), shapely.get_dimensions(parts)]
        parts = parts[np.sort(np.unique(signatures.view(f"V{signatures[0].nbytes}"), return_index=True)[1])]
    return bytes(collected(parts, keep_lines=keep_lines).wkb)


def _simple_parts(shapes: Shapes) -> Shapes:
    while (shapely.get_type_id(shapes) >= shapely.GeometryType.MULTIPOINT).any():
        shapes = shapely.get_parts(shapes)
    return shapes


def _mainland(area: Geometry) -> Geometry:
    """The largest parts that make up most of an area, without its far islands."""
    parts = shapely.get_parts(area)
    sizes = shapely.area(parts)
    order = np.argsort(-sizes, kind="stable")
    count = np.searchsorted(np.cumsum(sizes[order]), _MAINLAND_SHARE * sizes.sum()) + 1
    return shapely.multipolygons(parts[order[:count]])


def measure(shapes: Shapes) -> tuple[Floats, Floats, Floats]:
    """A point on each shape as latitude and longitude, and the radius in km that covers most of the shape."""
    shapes = shapes.copy()
    for index in np.flatnonzero(shapely.get_type_id(shapes) == shapely.GeometryType.MULTIPOLYGON):
        shapes[index] = _mainland(shapes[index])
    lon, lat = shapely.get_coordinates(shapely.point_on_surface(shapes)).round(_DECIMALS).T
    corners, owners = shapely.get_coordinates(shapes, return_index=True)
    distances = distance_km(lat[owners], lon[owners], corners[:, 1], corners[:, 0])
    starts = np.searchsorted(owners, np.arange(len(shapes)))
    mean = np.add.reduceat(distances, starts) / np.bincount(owners)
    return lat, lon, np.minimum(_RADIUS_IN_MEAN_DISTANCES * mean, np.maximum.reduceat(distances, starts))


def is_strip(area: Geometry) -> bool:
    """Whether it is many times as long as it is wide, on average."""
    west, south, east, north = area.bounds
    narrowing = np.cos(np.radians(south))
    return bool(
        _STRIP_LENGTH_IN_WIDTHS * area.area * narrowing
        < ((east - west) * narrowing) ** 2 + (north - south) ** 2
    )


def _enclosed(lines: Shapes, *, close_gaps: bool = False) -> tuple[Geometry | None, bool]:
    """What lies inside an odd number of the rings that these lines form, and whether they were sound."""
    if not len(lines):
        return None, False
    linework = shapely.multilinestrings(lines)
    with np.errstate(invalid="ignore"):
        area = shapely.build_area(linework)
    if not area.is_empty and area.is_valid and abs(area.length - linework.length) < 1e-9:
        return area, True
    corners, owners = shapely.get_coordinates(lines, return_index=True)
    ends = corners.view(complex).ravel()
    steps = np.sort(np.stack([ends[:-1], ends[1:]], axis=1)[owners[:-1] == owners[1:]], axis=1)
    # Rings that touch along a segment both have it, and there it is no edge.
    distinct, counts = np.unique(steps[steps[:, 0] != steps[:, 1]].view(float), axis=0, return_counts=True)
    edges = distinct[counts % 2 == 1]
    corners, degrees = np.unique(edges.view(complex), return_counts=True)
    loose = corners[degrees % 2 == 1]
    bridges = _bridges(loose) if close_gaps else np.empty((0, 4))
    edges = np.concatenate([edges, bridges])
    segments = shapely.linestrings(edges.reshape(-1, 2, 2))
    linework = shapely.line_merge(shapely.multilinestrings(segments))
    faces = shapely.get_parts(shapely.polygonize([shapely.union_all(linework)]))
    if len(faces) > 1 and 2 * len(bridges) == len(loose):
        faces = faces[_is_inside(shapely.point_on_surface(faces), edges, shapely.STRtree(segments))]
    if not len(faces):
        return None, False
    return shapely.union_all(faces), not len(loose) and shapely.multilinestrings(segments).is_simple


def _is_inside(points: Shapes, edges: Floats, tree: shapely.STRtree) -> Mask:
    """Whether a ray to the east from each point crosses an odd number of edges."""
    x, y = shapely.get_coordinates(points).T
    ray, edge = tree.query(shapely.box(x, y, 1000, y))
    x1, y1, x2, y2 = edges[edge].T
    is_east = ((x2 - x1) * (y[ray] - y1) > (x[ray] - x1) * (y2 - y1)) == (y2 > y1)
    crosses = ((y1 > y[ray]) != (y2 > y[ray])) & is_east
    return (np.bincount(ray[crosses], minlength=len(points)) % 2).astype(bool)


def _bridges(loose: npt.NDArray[np.complex128]) -> Floats:
    """Segments that join loose ends to their nearest. Many loose ends are no ring with gaps."""
    bridges = []
    ends = loose.tolist() if len(loose) <= _MOST_LOOSE_ENDS else []
    while ends:
        end = ends.pop()
        other = ends.pop(int(np.abs(np.array(ends) - end).argmin()))
        bridges.append((end.real, end.imag, other.real, other.imag))
    return np.array(bridges).reshape(-1, 4)


def _clipped_area(outer: Shapes, inner: Shapes) -> Geometry | None:
    """The closed rings, if they are most of what is there. A neighbour's exclave is not the neighbour."""
    if not len(outer):
        return None
    merged = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(outer)))
    if shapely.build_area(shapely.multilinestrings(merged)).length < shapely.length(outer).sum() / 2:
        return None
    area, holes = _enclosed(merged)[0], _enclosed(inner)[0]
    return area.difference(holes) if area and holes else area


def _unwrapped(shapes: Shapes) -> Shapes:
    """If a line steps across the antimeridian, its western longitudes continue past 180."""
    west, _, east, _ = shapely.bounds(shapes).T
    for index in np.flatnonzero(east - west > 180):
        steps = np.abs(np.diff(shapely.get_coordinates(shapes[index])[:, 0]))
        if ((steps > 180) & (steps < 360)).any():  # a step of 360 runs along a pole
            shapes[index] = shapely.transform(shapes[index], lambda xy: xy + (xy[:, :1] < 0) * [360, 0])
    return shapes


def _wrapped(shapes: Shapes) -> Shapes:
    """Cut what runs past 180 degrees east, and move that part to the west."""
    for index in np.flatnonzero(shapely.bounds(shapes)[:, 2] > 180):
        near, far = shapely.intersection(shapes[index], shapely.box([-180, 180], -90, [180, 540], 90))
        halves = np.array([near, shapely.transform(far, lambda xy: xy - [360, 0])])
        shapes[index] = collected(halves[~shapely.is_empty(halves)], keep_lines=False)
    return shapes
