"""One Arrow type for each column of a stream of rows, as map formats need."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from geolinker.documents.formats.spreadsheets import spelt

_PLAIN_TYPES = (pa.types.is_integer, pa.types.is_boolean, pa.types.is_floating, pa.types.is_timestamp)


class ColumnType:
    """A column's type, from its cells. Mixed cells become text, as do types that a plain format lacks."""

    def __init__(self, given: Any, *, plain: bool) -> None:
        self._is_given = given is not None
        self._found = given if self._is_given else pa.null()
        self._plain = plain
        self.has_nulls = False

    def learn(self, cells: Sequence[Any]) -> None:
        self.has_nulls |= any(cell is None for cell in cells)
        if self._is_given or self._found == pa.string():
            return
        alike = {float if type(cell) is int else type(cell) for cell in cells if cell is not None}
        try:
            found = pa.array(cells).type if len(alike) <= 1 else pa.string()
            schemas = [pa.schema([("column", each)]) for each in (self._found, found)]
            self._found = pa.unify_schemas(schemas, promote_options="permissive").field(0).type
        except (pa.ArrowException, OverflowError):
            self._found = pa.string()

    @property
    def arrow_type(self) -> Any:
        is_held = not self._plain or any(is_type(self._found) for is_type in _PLAIN_TYPES)
        return self._found if is_held and self._found != pa.null() else pa.string()

    def array(self, cells: Sequence[Any]) -> Any:
        if self.arrow_type == pa.string():
            cells = [cell if cell is None or type(cell) is str else spelt(cell) for cell in cells]
        elif pa.types.is_floating(self.arrow_type):
            cells = [None if cell is None else float(cell) for cell in cells]
        return pa.array(cells, self.arrow_type, from_pandas=True)
