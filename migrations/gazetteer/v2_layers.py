"""The tables that gazetteer/schema.py declares, with their indexes.

A gazetteer is never altered: one of an older format is built again, from the sources that it holds.
"""

from typing import Any

import sqlalchemy as sa
from alembic import op

from geolinker.gazetteer.manifest import LAYER_NAMES
from geolinker.gazetteer.schema import LAYER_TABLES, MANIFEST, PLACE, UPDATE_TABLES, Table, Type
from geolinker.gazetteer.sqlite import INDEX_COLUMNS, index_of

revision = "gazetteer_2"
down_revision = None

_KEY = sa.BigInteger().with_variant(sa.Integer, "sqlite")  # only INTEGER is SQLite's own row id
_WGS_84 = 4326
_WGS_84_TEXT = (
    'GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],PRIMEM["Greenwich",0],'
    'UNIT["degree",0.0174532925199433],AUTHORITY["EPSG","4326"]]'
)


def upgrade() -> None:
    on_postgis = op.get_bind().dialect.name == "postgresql"
    for table in (
        MANIFEST,
        *UPDATE_TABLES,
        *(table.of(layer) for layer in LAYER_NAMES for table in LAYER_TABLES),
    ):
        columns = (
            sa.Column(name, _KEY, primary_key=True, autoincrement=False)
            if name == "id"
            else sa.Column(name, _sql_type(type, on_postgis))
            for name, type in table.columns.items()
        )
        op.create_table(table.name, *columns)
    for places in map(PLACE.of, LAYER_NAMES):
        op.create_index(f"{places.name}_name", places.name, ["name"])
        (_create_gist_indexes if on_postgis else _create_r_tree)(places)
    if not on_postgis:
        _declare_view_to_gdal()


def _sql_type(type: Type, on_postgis: bool) -> Any:
    if type is Type.GEOMETRY and on_postgis:
        from geoalchemy2 import Geometry

        return Geometry(srid=_WGS_84, spatial_index=False)
    return {
        Type.ID: sa.BigInteger,
        Type.INTEGER: sa.Integer,
        Type.REAL: sa.Double,
        Type.TEXT: sa.Text,
        Type.BYTES: sa.LargeBinary,
        Type.GEOMETRY: sa.LargeBinary,
    }[type]


def _create_gist_indexes(places: Table) -> None:
    from geolinker.gazetteer.postgis import INDEXED_POINT

    op.create_index(f"{places.name}_shapes", places.name, ["geometry"], postgresql_using="gist")
    op.execute(f"CREATE INDEX {places.name}_points ON {places.name} USING gist ({INDEXED_POINT})")


def _create_r_tree(places: Table) -> None:
    op.execute(f"CREATE VIRTUAL TABLE {index_of(places)} USING rtree({', '.join(INDEX_COLUMNS)})")


def _declare_view_to_gdal() -> None:
    """From these two tables, GDAL and so QGIS learn that the `places` view has geometry."""
    declarations = {
        "geometry_columns": {
            "f_table_name": "places",
            "f_geometry_column": "geometry",
            "geometry_type": 0,  # any
            "coord_dimension": 2,
            "srid": _WGS_84,
            "geometry_format": "WKB",
        },
        "spatial_ref_sys": {
            "srid": _WGS_84,
            "auth_name": "EPSG",
            "auth_srid": _WGS_84,
            "srtext": _WGS_84_TEXT,
        },
    }
    for name, row in declarations.items():
        columns = (
            sa.Column(column, sa.Integer if isinstance(value, int) else sa.Text)
            for column, value in row.items()
        )
        op.bulk_insert(op.create_table(name, *columns), [row])
