"""The tables of one generation. Rows are only ever fetched by id, or through the spatial index."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "gazetteer_1"
down_revision = None


def upgrade() -> None:
    on_postgis = op.get_bind().dialect.name == "postgresql"
    _table("manifest", content=sa.Text)
    _table("archive", content=sa.LargeBinary)
    _table(
        "place",
        kind=sa.SmallInteger,
        lat=sa.Double,
        lon=sa.Double,
        name=sa.Text,
        country_code=sa.Text,
        divisions=sa.Text,
        wikidata=sa.Text,
        url=sa.Text,
        members=sa.LargeBinary,
        tags=sa.Text,
        geometry=_geometry() if on_postgis else sa.LargeBinary,
    )
    _table("reference", places=sa.LargeBinary)
    small_rows = _bundled_table if on_postgis else _table
    small_rows("name", keys=sa.Text, starts=sa.Text, entries=sa.LargeBinary)
    small_rows("gram", size=sa.Integer, names=sa.LargeBinary)
    sides = dict.fromkeys(["west", "south", "east", "north"], sa.Double)
    _table("tile", **sides, prominence=sa.Double, kinds=sa.LargeBinary)
    _table("tile_content", entries=sa.LargeBinary, keys=sa.Text)
    if on_postgis:
        _table("tile_box", box=_geometry())
        op.create_index("tile_box_gist", "tile_box", ["box"], postgresql_using="gist")
        op.create_index("place_gist", "place", ["geometry"], postgresql_using="gist")
    else:
        op.execute("CREATE VIRTUAL TABLE tile_box USING rtree(id, west, east, south, north)")


def _table(table: str, /, **columns: Any) -> None:
    # Only INTEGER makes the id SQLite's own row id.
    id_type = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    key = sa.Column("id", id_type, primary_key=True, autoincrement=False)
    op.create_table(table, key, *(sa.Column(name, column_type) for name, column_type in columns.items()))


def _bundled_table(table: str, /, **columns: Any) -> None:
    """A run of rows in one, under the last one's id: PostgreSQL spends 50 bytes on a row and its key."""
    _table(table, ids=sa.ARRAY(sa.Integer), **{name: sa.ARRAY(item) for name, item in columns.items()})


def _geometry() -> Any:
    from geoalchemy2 import Geometry

    return Geometry(srid=4326, spatial_index=False)
