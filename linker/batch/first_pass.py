"""Settle what a table's columns of areas hold, from its first rows."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from geolinker.batch.rows import Layout
from geolinker.documents.notices import notify
from geolinker.documents.tables import cell_text
from geolinker.documents.validation import quoted
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.linking.columns import ColumnFinder, Frame, frame_of

_ROWS_READ = 10_000
_MOST_VALUES = 200  # of one column
_NAMES_A_VALUE = 12
_LONGEST_VALUE = 100


def with_frames(
    layout: Layout, rows: Iterable[Sequence[object]], titles: Sequence[str], gazetteer: Gazetteer
) -> Layout:
    """Tells what it chose for each column."""
    if not layout.within:
        return layout
    samples: list[dict[str, set[str]]] = [{} for _ in layout.within]
    for cells in islice(rows, _ROWS_READ):
        for sample, at in zip(samples, layout.within, strict=True):
            value = cell_text(cells[at])
            if value and len(value) <= _LONGEST_VALUE and (value in sample or len(sample) < _MOST_VALUES):
                names = sample.setdefault(value, set())
                if len(names) < _NAMES_A_VALUE:
                    names.add(layout.name_of(cells))
    frames = []
    with gazetteer.snapshot():
        for sample, at in zip(samples, layout.within, strict=True):
            if frame := frame_of(
                gazetteer, ((value, name) for value, names in sample.items() for name in names)
            ):
                frames.append(frame)
                notify(f"The column {quoted(titles[at])} is read as {_described(gazetteer, frame, sample)}.")
    return layout._replace(frames=tuple(frames))


def _described(gazetteer: Gazetteer, frame: Frame, sample: dict[str, set[str]]) -> str:
    description = f"{frame.level} in {frame.country}" if frame.country else str(frame.level)
    finder = ColumnFinder(gazetteer, [frame])
    for value, _ in Counter({value: len(names) for value, names in sample.items()}).most_common():
        for place in gazetteer.places(finder.meaning(value)["place"].tolist()).values():
            return f"{description}: {quoted(value)} is {', '.join([place.name, *place.divisions[:1]])}"
    return description
