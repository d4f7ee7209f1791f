"""The `places` view, for people who query a gazetteer themselves."""

from geolinker.documents.urls import osm_url
from geolinker.gazetteer.ids import ID_TYPES, TYPE_LETTERS
from geolinker.gazetteer.manifest import LAYER_NAMES
from geolinker.gazetteer.schema import PLACE, REFERENCE
from geolinker.kinds import Kind


def places_query(divisions: str, tags: str) -> str:
    """The query of the view. Each store shows `divisions` and `tags` by an expression of its own."""
    types = len(ID_TYPES)
    id_type = f"(id % {types} + {types}) % {types}"  # in SQL, the remainder of a negative id is negative
    prefixes = " ".join(
        f"WHEN {number} THEN '{osm_url(letter, '')}'" for number, letter in enumerate(TYPE_LETTERS)
    )
    labels = " ".join(f"WHEN {kind.value} THEN '{kind.label}'" for kind in Kind)
    columns = f"""
        coalesce(url, CASE {id_type} {prefixes} END || ((id - {id_type}) / {types})) AS url, name,
        CASE kind {labels} END AS kind, country_code, {divisions} AS divisions, wikidata, lat, lon,
        {tags} AS tags, geometry, id
    """
    own, base = (PLACE.of(layer).name for layer in LAYER_NAMES)
    # A row with the URL of an extract's entry, or of a member or page of it, only gives names to that.
    return f"""
        SELECT {columns} FROM {base} UNION ALL
        SELECT {columns} FROM {own}
        WHERE NOT EXISTS (SELECT 1 FROM {base} WHERE id = {own}.id)
        AND NOT EXISTS (SELECT 1 FROM {REFERENCE.of("base").name} WHERE id = {own}.id)
    """
