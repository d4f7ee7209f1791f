"""Settle what a table's columns of areas hold, from its first rows."""

from collections.abc import Iterable, Sequence
from itertools import islice

from geolinker.batch.rows import Layout
from geolinker.documents.formats.tables import cell_text
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.linking.columns import ColumnFinder
from geolinker.linking.frames import Frame, Level, frame_of, split_code
from geolinker.names.offsets import split_offset
from geolinker.notices import notify, quoted

Sample = dict[str, set[str]]  # some names beside each value

_ROWS_READ = 10_000
_MOST_VALUES = 200  # of one column
_NAMES_A_VALUE = 12
_LONGEST_VALUE = 100
_FEWEST_CODED_NAMES = 10  # fewer say too little of their column, and each is then read alone


def with_frames(
    layout: Layout, rows: Iterable[Sequence[object]], titles: Sequence[str], gazetteer: Gazetteer
) -> Layout:
    """Tells what it chose. With no column of areas, it reads the codes that the names end in."""
    if not (layout.within or layout.names):
        return layout
    samples: list[Sample] = [{} for _ in layout.within]
    codes: Sample = {}
    for cells in islice(rows, _ROWS_READ):
        name = layout.name_of(cells)
        for sample, at in zip(samples, layout.within, strict=True):
            _add(sample, cell_text(cells[at]), name)
        if not samples and (code := split_code(name)[1]):
            _add(codes, code, name)
    frames = []
    with gazetteer.snapshot():
        for sample, at in zip(samples, layout.within, strict=True):
            if frame := _frame_of(gazetteer, sample):
                frames.append(frame)
                notify(f"The column {quoted(titles[at])} is read as {_described(gazetteer, frame, sample)}.")
        frame = _frame_of(gazetteer, codes) if sum(map(len, codes.values())) >= _FEWEST_CODED_NAMES else None
        if frame and frame.level in (Level.COUNTRIES, Level.STATES):
            frames.append(frame._replace(is_of_names=True))
            notify(f"The codes after the names are read as {_described(gazetteer, frame, codes)}.")
    return layout._replace(frames=tuple(frames))


def _add(sample: Sample, value: str, name: str) -> None:
    if value and len(value) <= _LONGEST_VALUE and (value in sample or len(sample) < _MOST_VALUES):
        names = sample.setdefault(value, set())
        if len(names) < _NAMES_A_VALUE:
            names.add(name)


def _frame_of(gazetteer: Gazetteer, sample: Sample) -> Frame | None:
    return frame_of(
        gazetteer, {value: [split_offset(name)[1] for name in names] for value, names in sample.items()}
    )


def _described(gazetteer: Gazetteer, frame: Frame, sample: Sample) -> str:
    description = f"{frame.level} in {frame.country}" if frame.country else str(frame.level)
    finder = ColumnFinder(gazetteer, [frame])
    for value in sorted(sample, key=lambda value: -len(sample[value])):
        for place in gazetteer.places(finder.meaning(value)["place"].tolist()).values():
            name = gazetteer.names_in("en", [place.id]).get(place.id, place.name)
            return f"{description}: {quoted(value)} is {', '.join([name, *place.divisions[:1]])}"
    return description
