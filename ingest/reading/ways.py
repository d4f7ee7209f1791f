"""The lines that ways make of their nodes, as far as the extracts have those."""

from itertools import pairwise

import numpy as np

from geolinker.arrays import Floats, in_runs, is_first, owners_of, positions_in, run_starts
from geolinker.gazetteer.houses import STEPS_PER_DEGREE
from geolinker.ingest.elements import WkbType, point_wkb
from geolinker.ingest.reading.geometry import line_wkb, multi_wkb
from geolinker.ingest.storing.pages import NOWHERE, Page


def located(nodes: Page) -> Page:
    is_located = nodes.lon != NOWHERE
    return nodes if is_located.all() else nodes.take(is_located)


def degrees_of(nodes: Page) -> Floats:
    """Rows of longitude and latitude."""
    return np.asarray(np.c_[nodes.lon, nodes.lat] / STEPS_PER_DEGREE)


def lines_of(ways: Page, nodes: Page) -> list[bytes | None]:
    """As WKB. A whole way is a line, and a clipped one a collection of the stretches that are left."""
    is_known, rows = positions_in(nodes.ids, ways.members)
    owners = owners_of(ways.sizes.astype(np.int64))
    stretches = np.cumsum(is_first(owners) | ~is_known)[is_known]
    lon, lat = nodes.lon[rows], nodes.lat[rows]
    is_new = is_first(stretches) | is_first(lon) | is_first(lat)
    points = (np.c_[lon[is_new], lat[is_new]] / STEPS_PER_DEGREE).astype("<f8", copy=False)
    starts = run_starts(stretches[is_new])
    pieces = [
        line_wkb(points[start:end].tobytes(), end - start) if end - start > 1 else point_wkb(*points[start])
        for start, end in pairwise([*starts.tolist(), len(points)])
    ]
    counts = np.bincount(owners[is_known][is_new][starts], minlength=len(ways))
    is_whole = np.bincount(owners[~is_known], minlength=len(ways)) == 0
    return [
        None if not own else own[0] if whole else multi_wkb(WkbType.COLLECTION, own)
        for own, whole in zip(in_runs(pieces, counts), is_whole.tolist(), strict=True)
    ]
