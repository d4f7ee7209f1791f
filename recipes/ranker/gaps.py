"""A gazetteer with places taken out of it, since people write about many that no layer has."""

from collections.abc import Sequence, Set
from typing import NamedTuple

import numpy as np

from geolinker.arrays import Indexes, Mask, among, owners_of, positions_in
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.gazetteer.records import Circle, Entries, Trait
from geolinker.kinds import LARGE_DIVISIONS, LOCATIONS
from geolinker.linking.standing import log_interest
from geolinker.names.indexing import Role
from recipes.ranker.region import Region

# The share of places that is missing, by `log_interest`. The world has no hamlet, and few sights.
_INTERESTS = (0, 0.7, 1.5, 2.2)
_MISSING_LOCATIONS = {"world": (0.45, 0.25, 0.04, 0), "extract": (0.15, 0.1, 0.04, 0)}
_MISSING_OTHERS = {"thin": (0.3, 0.28, 0.15, 0.02), "detailed": (0.28, 0.15, 0.06, 0.02)}
_RENAMED_SHARE = _BARE_SHARE = 0.15
_CELLS_PER_DEGREE = 4


class Gaps(NamedTuple):
    """Which places are removed, which keep only their main name, and which lose all signs of prominence."""

    removed: Set[int] = frozenset()
    renamed: Set[int] = frozenset()
    bare: Set[int] = frozenset()

    @classmethod
    def drawn(cls, region: Region, seed: int) -> "Gaps":
        entries, interest = region.entries, log_interest(region.entries)
        is_location = among(entries["kind"], LOCATIONS)
        # A place and its twin on the same spot go together, or the twin would be a right answer.
        cells = (np.rint(entries[axis] * _CELLS_PER_DEGREE).tolist() for axis in ("lat", "lon"))
        numbers: dict[object, int] = {}
        spots = [
            numbers.setdefault(s, len(numbers))
            for s in zip(region.cores, is_location.tolist(), *cells, strict=True)
        ]
        draw = np.random.default_rng(seed).random(len(numbers))[spots]

        of_locations = np.interp(
            interest, _INTERESTS, _MISSING_LOCATIONS["extract" if region.db else "world"]
        )
        of_others = np.interp(
            interest, _INTERESTS, _MISSING_OTHERS["detailed" if region.is_detailed else "thin"]
        )
        missing = np.where(is_location, of_locations, of_others)
        if not region.db:
            missing[among(entries["kind"], LARGE_DIVISIONS)] = 0
        is_lesser = (interest < _INTERESTS[-1]) & (draw >= missing)
        is_renamed = is_lesser & (draw > 1 - _RENAMED_SHARE)
        is_bare = is_lesser & ~is_renamed & (draw > 1 - _RENAMED_SHARE - _BARE_SHARE) & bool(region.db)
        return cls(
            *(set(entries["place"][chosen].tolist()) for chosen in (draw < missing, is_renamed, is_bare))
        )


class GazetteerWithGaps(Gazetteer):
    def __init__(self, region: Region, gaps: Gaps, *, world: bool) -> None:
        super().__init__(region.db, world=world)
        self._removed, self._renamed, self._bare = (
            np.array(sorted(ids), np.int64) for ids in (gaps.removed, gaps.renamed, gaps.bare)
        )

    def entries(self, keys: Sequence[str]) -> tuple[Entries, Indexes]:
        entries, counts = super().entries(keys)
        is_bare = _is_listed(self._bare, entries)
        entries["population"][is_bare] = entries["languages"][is_bare] = 0
        entries["flags"][is_bare] &= Trait.DIVISION.value
        is_in_half = entries["identity"] % 2 == 0
        entries["parents"][is_bare & is_in_half] = 0  # as in an extract without boundaries
        kept, counts = self._kept(entries, counts)
        return entries[kept], counts

    def around(self, circles: Sequence[Circle], limit: int) -> tuple[Entries, Indexes, list[str]]:
        entries, counts, keys = super().around(circles, limit)
        kept, counts = self._kept(entries, counts)
        return entries[kept], counts, [keys[row] for row in kept]

    def _kept(self, entries: Entries, counts: Indexes) -> tuple[Indexes, Indexes]:
        is_unknown_name = _is_listed(self._renamed, entries) & (entries["role"] != Role.MAIN)
        kept = np.flatnonzero(~_is_listed(self._removed, entries) & ~is_unknown_name)
        return kept, np.bincount(owners_of(counts)[kept], minlength=len(counts))


def _is_listed(sorted_ids: Indexes, entries: Entries) -> Mask:
    is_listed, _ = positions_in(sorted_ids, entries["place"])
    return is_listed
