"""Linking a column of a pandas or geopandas frame."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, TypeVar

from geolinker.batch.first_pass import with_frames
from geolinker.batch.options import Columns, LinkOptions
from geolinker.batch.rows import Query, RowLinker, layout_of
from geolinker.documents.formats.sheets import LinkedRow, link_series
from geolinker.documents.model import Link
from geolinker.errors import InputError
from geolinker.linking.linker import Linker

if TYPE_CHECKING:
    from pandas import DataFrame

Frame = TypeVar("Frame", bound="DataFrame")


def link_frame(
    linker: Linker,
    frame: Frame,
    column: Hashable | list[Hashable] = None,
    *,
    within_columns: str | Sequence[Hashable] = (),
    type_column: Hashable = None,
    lat_column: Hashable = None,
    lon_column: Hashable = None,
    point_column: Hashable = None,
    group_by: Hashable = None,
    near: str | None = None,
    within: str | None = None,
) -> Frame:
    """A copy of the frame with the link columns added. Its index, dtypes and geometry stay as they are.

    A list of columns, such as a street and a town, is joined into one name. With none, each row gets the
    place at its position.
    """
    limits = [within_columns] if isinstance(within_columns, str) else within_columns
    if column is None and lat_column is None and point_column is None:
        raise InputError("give a column of names, or one of positions")
    used: list[Sequence[object]] = []
    taken: list[Hashable] = []

    def take(label: Hashable) -> int:
        if list(frame.columns).count(label) != 1:
            raise InputError(f"the frame needs one column {label!r}; its columns are {list(frame.columns)}")
        used.append(frame[label].astype(object).where(frame[label].notna(), None).tolist())
        taken.append(label)
        return len(used) - 1

    layout = layout_of(
        Columns(column, limits, type_column, lat_column, lon_column, group_by, point=point_column), take
    )
    layout = with_frames(layout, zip(*used, strict=True), list(map(str, taken)), linker.gazetteer)
    groups: dict[Hashable, list[Query]] = {}
    rows: list[tuple[Hashable, Query]] = []
    for label, cells in zip(frame.index, zip(*used, strict=True), strict=True):
        try:
            query = layout.query(cells)
        except InputError as error:
            raise InputError(error.cause, f"row {label!r}") from None
        group = layout.group_of(cells) or query
        groups.setdefault(group, []).append(query)
        rows.append((group, query))
    row_linker = RowLinker(linker, LinkOptions(near=near, within=within))
    results = dict(zip(groups, row_linker.link(list(groups.values()), layout.frames), strict=True))
    links = []
    for key, query in rows:
        result = results[key][query]
        if not isinstance(result, Link):
            raise result
        links.append(LinkedRow([], result, query=query.parts))
    added = link_series(frame.columns, links)
    linked: Frame = frame.assign(**{name: series.array for name, series in added.items()})
    return linked
