"""Writing GeoJSON, GeoPackage and GeoParquet, a batch of rows at a time."""

import json
import pickle
import tempfile
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from geolinker.disk.files import is_stream
from geolinker.documents.formats.geopackages import free_layer
from geolinker.documents.formats.sheets import (
    LINK_FIELDS,
    NUMERIC_FIELDS,
    LinkedRow,
    Sheet,
    UsedCredits,
    link_cells,
    link_columns,
)
from geolinker.documents.formats.tables.model import distinct_titles
from geolinker.documents.model import Link
from geolinker.errors import GeolinkerError

if TYPE_CHECKING:
    from shapely import Geometry

    from geolinker.documents.formats.column_types import ColumnType

# Gives the shapes, as longitude and latitude, of those among some URLs that it knows.
Geometries = Callable[[Collection[str]], Mapping[str, "Geometry"]]
_ROUNDING_DEGREES = 1e-5
_POINTS_AT_ONCE = 10_000
_OUTLINES_AT_ONCE = 200


def shapes_of(links: Sequence[Link | None], geometries: Geometries | None) -> list["Geometry | None"]:
    """Each link's shape, or else its point."""
    from shapely import Point, union_all

    urls = {url for link in links if link and link.best_url for url in (link.best_url, *link.joint_urls)}
    known = {url: _of_one_type(shape) for url, shape in geometries(urls).items()} if geometries else {}

    def shape(link: Link) -> "Geometry | None":
        parts = [known[url] for url in (link.best_url, *link.joint_urls) if url and url in known]
        point = None if link.lat is None or link.lon is None else Point(link.lon, link.lat)
        # A user's own places may share a URL, which then leads to the shape of only one of them.
        if link.source == "web" and point:
            parts = [part for part in parts if part.envelope.dwithin(point, _ROUNDING_DEGREES)]
        if parts:
            return parts[0] if len(parts) == 1 else _of_one_type(union_all(parts))
        return point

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
    """A feature for each row. One that was not found has no geometry.

    A column's type is known only after its last cell, so the rows wait in a temporary file.
    """
    import pyarrow as pa
    import shapely

    from geolinker.documents.formats.column_types import ColumnType

    *titles, geometry, key = distinct_titles([*sheet.header, *link_columns(sheet.header), "geometry", "fid"])
    given = [*(sheet.types or [None] * len(sheet.header))]
    given += [pa.float64() if field in NUMERIC_FIELDS else pa.string() for field in LINK_FIELDS]
    types = [ColumnType(each, plain=format != "parquet") for each in given]
    shape_types: set[str] = set()
    credits = UsedCredits()
    with tempfile.TemporaryFile(dir=None if is_stream(path) else path.parent) as spool:
        batch_count = 0
        for rows in _batches(sheet.rows, _OUTLINES_AT_ONCE if geometries else _POINTS_AT_ONCE):
            columns = list(zip(*([*row.typed_cells(), *link_cells(row)] for row in rows), strict=True))
            for column_type, cells in zip(types, columns, strict=True):
                column_type.learn(cells)
            for row in rows:
                credits.add(row.link)
            shapes = shapes_of([row.link for row in rows], geometries)
            shape_types.update(shape.geom_type for shape in shapes if shape is not None)
            pickle.dump((columns, shapely.to_wkb(shapes)), spool)
            batch_count += 1
        fields = [(title, each.arrow_type) for title, each in zip(titles, types, strict=True)]
        schema = pa.schema([*fields, (geometry, pa.binary())])

        def spooled() -> Iterator[Any]:
            spool.seek(0)
            for _ in range(batch_count):
                columns, shapes = pickle.load(spool)
                arrays = [each.array(cells) for each, cells in zip(types, columns, strict=True)]
                yield pa.record_batch([*arrays, pa.array(shapes, pa.binary())], schema=schema)

        batches = pa.RecordBatchReader.from_batches(schema, spooled())
        shape_type = next(iter(shape_types)) if len(shape_types) == 1 else "Unknown"
        if format == "parquet":
            _write_parquet(batches, path, types, sorted(shape_types))
        elif format == "gpkg":
            options = {"DESCRIPTION": str(credits), "FID": key, "GEOMETRY_NAME": geometry}
            _write_layer(batches, path, "GPKG", free_layer(path, sheet.name), shape_type, options)
        else:
            options = {"DESCRIPTION": str(credits), "RFC7946": "YES", "AUTODETECT_JSON_STRINGS": "NO"}
            _write_layer(batches, path, "GeoJSON", sheet.name, shape_type, options)


def _batches(rows: Iterable[LinkedRow], size: int) -> Iterator[list[LinkedRow]]:
    remaining = iter(rows)
    while batch := list(islice(remaining, size)):
        yield batch


def _write_layer(
    batches: Any, path: Path, driver: str, layer: str, shape_type: str, options: dict[str, str]
) -> None:
    from pyogrio import write_arrow
    from pyogrio.errors import DataLayerError, DataSourceError

    try:
        with warnings.catch_warnings(action="ignore"):  # GDAL's, about an extension other than its own
            write_arrow(
                batches,
                path,
                layer=layer,
                driver=driver,
                geometry_name=batches.schema.names[-1],
                geometry_type=shape_type,
                crs="EPSG:4326",
                layer_options=options,
            )
    except (DataLayerError, DataSourceError) as error:
        raise GeolinkerError(f"{path.name}: could not be written ({error})") from error


def _write_parquet(batches: Any, path: Path, types: list["ColumnType"], shape_types: list[str]) -> None:
    import pandas as pd
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter
    from pyproj import CRS

    *titles, geometry = batches.schema.names
    # pandas would read whole numbers with gaps as floats, unless its own metadata says otherwise.
    frame = batches.schema.empty_table().to_pandas()
    for title, each in zip(titles, types, strict=True):
        if each.has_nulls and (pa.types.is_integer(each.arrow_type) or pa.types.is_boolean(each.arrow_type)):
            frame[title] = pd.Series(dtype=frame[title].dtype).convert_dtypes()
    column = {"encoding": "WKB", "geometry_types": shape_types, "crs": CRS("EPSG:4326").to_json_dict()}
    geo = {"version": "1.0.0", "primary_column": geometry, "columns": {geometry: column}}
    for_pandas = pa.Table.from_pandas(frame, batches.schema, preserve_index=False).schema.metadata
    with ParquetWriter(path, batches.schema.with_metadata({**for_pandas, "geo": json.dumps(geo)})) as writer:
        for batch in batches:
            writer.write_batch(batch)
