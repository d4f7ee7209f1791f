"""Writing GeoJSON, GeoPackage and GeoParquet, with each place's real shape where it is known."""

import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from geolinker.documents.credit import CREDIT
from geolinker.documents.model import Link
from geolinker.documents.sheets import Sheet, distinct_titles, link_series
from geolinker.documents.spreadsheets import spelt
from geolinker.errors import GeolinkerError

if TYPE_CHECKING:
    from shapely import Geometry

# Gives the shapes, as longitude and latitude, of those among some URLs that it knows.
Geometries = Callable[[Collection[str]], Mapping[str, "Geometry"]]


def shapes_of(links: Sequence[Link | None], geometries: Geometries | None) -> list["Geometry | None"]:
    """Each link's shape, or else its point."""
    from shapely import Point, union_all

    urls = {url for link in links if link and link.best_url for url in (link.best_url, *link.joint_urls)}
    known = {url: _of_one_type(shape) for url, shape in geometries(urls).items()} if geometries else {}

    def shape(link: Link) -> "Geometry | None":
        parts = [known[url] for url in (link.best_url, *link.joint_urls) if url and url in known]
        if parts:
            return parts[0] if len(parts) == 1 else _of_one_type(union_all(parts))
        return None if link.lat is None or link.lon is None else Point(link.lon, link.lat)

    return [shape(link) if link else None for link in links]


def _of_one_type(shape: "Geometry") -> "Geometry":
    """Of a mixed collection, which a GIS will not draw, the areas or the lines: whichever reach further."""
    import shapely

    if shape.geom_type != "GeometryCollection":
        return shape
    parts = shapely.get_parts(shapely.get_parts(shape))
    points, lines, areas = (parts[shapely.get_dimensions(parts) == dimension] for dimension in range(3))
    if not len(lines) and not len(areas):
        return shapely.multipoints(points)
    wholes = shapely.MultiPolygon(list(areas)), shapely.MultiLineString(list(lines))
    return max(wholes, key=lambda whole: whole.envelope.length)


def write_geofile(sheet: Sheet, path: Path, format: str, geometries: Geometries | None) -> None:
    """A feature for each row. One that was not found has no geometry."""
    from geopandas import GeoDataFrame, GeoSeries

    rows = list(sheet.rows)
    added = link_series(sheet.header, (row.link for row in rows))
    *titles, geometry, key = distinct_titles([*sheet.header, *added, "geometry", "fid"])
    cells = [row.typed_cells() for row in rows]
    columns = [
        _column([row[at] for row in cells], sheet.types and sheet.types[at], plain=format != "parquet")
        for at in range(len(sheet.header))
    ]
    columns += added.values()
    shapes = GeoSeries(shapes_of([row.link for row in rows], geometries), crs="EPSG:4326")
    frame = GeoDataFrame({**dict(zip(titles, columns, strict=True)), geometry: shapes}, geometry=geometry)
    if format == "parquet":
        frame.to_parquet(path, index=False)
    elif format == "gpkg":
        _write_layer(frame, path, "GPKG", FID=key, GEOMETRY_NAME=geometry)
    else:
        _write_layer(frame, path, "GeoJSON", RFC7946="YES", AUTODETECT_JSON_STRINGS="NO")


def _write_layer(frame: Any, path: Path, driver: str, **options: str) -> None:
    from pyogrio.errors import DataLayerError, DataSourceError

    try:
        with warnings.catch_warnings(action="ignore"):  # GDAL's, about an extension other than its own
            frame.to_file(
                path,
                driver,
                index=False,
                layer="links",
                promote_to_multi=False,
                layer_options={"DESCRIPTION": CREDIT, **options},
            )
    except (DataLayerError, DataSourceError) as error:
        raise GeolinkerError(f"{path.name}: could not be written ({error})") from error


def _column(cells: list[Any], arrow_type: Any, *, plain: bool) -> Any:
    """A series of the cells' one type. Mixed cells become text, as do types that a plain format lacks."""
    import pandas as pd
    import pyarrow as pa

    try:
        alike = {float if type(cell) is int else type(cell) for cell in cells if cell is not None}
        array = pa.array(cells, arrow_type) if len(alike) == 1 or arrow_type else None
    except (pa.ArrowException, OverflowError):
        array = None
    if array is not None:
        if pa.types.is_integer(array.type) or pa.types.is_boolean(array.type):
            if not array.null_count:
                return array.to_pandas()
            return array.to_pandas(types_mapper=pd.ArrowDtype).convert_dtypes()  # not floats with NaN
        if pa.types.is_floating(array.type) or pa.types.is_timestamp(array.type):
            return array.to_pandas()
        if not plain:
            return array.to_pandas(integer_object_nulls=True)
    return pd.Series([None if cell is None else spelt(cell) for cell in cells], dtype="string")
