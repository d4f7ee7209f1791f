"""Which namesakes are near each other, in time that grows with the answer and not with their square."""

from typing import Any

import numpy as np
import numpy.typing as npt
import shapely

from geolinker.arrays import Floats, Indexes
from geolinker.documents.distance import KM_PER_DEGREE

Pairs = tuple[Indexes, Indexes]


def widened(boxes: Floats, km: float) -> Floats:
    """Boxes are rows of west, south, east and north."""
    height = km / KM_PER_DEGREE
    width = np.minimum(height / np.cos(np.radians(boxes[:, 1::2].mean(axis=1))).clip(1e-6), 180)
    margins: Floats = np.c_[width, np.full(len(boxes), height)]
    return np.hstack([boxes[:, :2] - margins, boxes[:, 2:] + margins])


def meeting(
    keys: npt.NDArray[Any], boxes: Floats, other_keys: npt.NDArray[Any], other_boxes: Floats
) -> Pairs:
    """The pairs of a box and another box that meet and have the same key."""
    # Each key gets a copy of the world to itself, so one spatial index serves them all.
    _, worlds = np.unique(np.r_[keys, other_keys], return_inverse=True)
    shifts = worlds[:, None] * np.array([2000.0, 0, 2000.0, 0])
    tree = shapely.STRtree(shapely.box(*(other_boxes + shifts[len(keys) :]).T))
    overflow = np.flatnonzero((boxes[:, 0] < -179) | (boxes[:, 2] > 179))
    turned = boxes[overflow] + np.where(boxes[overflow, 2:3] > 179, -360, 360) * [1, 0, 1, 0]
    owners = np.r_[np.arange(len(keys)), overflow]
    first, second = tree.query(shapely.box(*(np.r_[boxes, turned] + shifts[owners]).T))
    return owners[first], second
