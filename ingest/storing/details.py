"""What is kept of an element's tags and members: all that a place or an address may come to need."""

from collections.abc import Callable
from typing import NamedTuple

import msgspec
import numpy as np
import numpy.typing as npt

from geolinker.arrays import Indexes, Mask, in_runs, objects
from geolinker.ingest.reading.tags import HOUSE_NUMBER, is_named
from geolinker.ingest.storing.pages import Details, Flag, Page
from geolinker.names.indexing import is_name_key

_PARTS_OF_OTHERS = ("route", "multilinestring")  # types of relation that matter even without a name


class Tags(NamedTuple):
    """The tags of a page, in the order of its elements. Keys and values are positions among some strings."""

    owners: Indexes
    keys: Indexes
    values: Indexes


def with_details(
    page: Page, tags: Tags, strings: npt.NDArray[np.object_], roles: npt.NDArray[np.object_] | None = None
) -> Page:
    """Fill in a page's flags and details. `roles` are those of the members, if it holds relations."""
    used = np.flatnonzero(np.bincount(tags.keys))

    def has_key(test: Callable[[str], bool]) -> Mask:
        passes = np.zeros(len(strings), bool)
        passes[used] = list(map(test, strings[used].tolist()))
        return passes[tags.keys]

    def owning(is_chosen: Mask) -> Mask:
        owns = np.zeros(len(page), bool)
        owns[tags.owners[is_chosen]] = True
        return owns

    def read(is_wanted: Mask, is_kept: Mask) -> list[dict[str, str]]:
        """The kept tags of the wanted elements."""
        is_kept = is_kept & is_wanted[tags.owners]
        counts = np.bincount(tags.owners[is_kept], minlength=len(page))[is_wanted]
        keys, values = (
            in_runs(strings[column[is_kept]].tolist(), counts) for column in (tags.keys, tags.values)
        )
        return list(map(dict, map(zip, keys, values)))

    has_name, is_house = owning(has_key(is_name_key)), owning(has_key(HOUSE_NUMBER.__eq__))
    is_numbered = owning(has_key("ref".__eq__)) & ~has_name
    has_name[is_numbered] = list(map(is_named, read(is_numbered, np.ones(len(tags.keys), bool))))
    is_detailed = has_name | is_house | (roles is not None)
    is_needed = has_key(lambda key: key.startswith("addr:") or key in ("building", "type"))
    details = list(map(Details, read(is_detailed, has_name[tags.owners] | is_needed)))
    if roles is not None:
        _keep_members(page, details, roles, has_name | is_house)
    for flag, is_set in ((Flag.NAMED, has_name), (Flag.HOUSE, is_house), (Flag.DETAILED, is_detailed)):
        page.flags[is_set] |= flag
    page.details = np.empty(len(page), object)
    page.details[is_detailed] = objects(list(map(msgspec.msgpack.Encoder().encode, details)))
    return page


def _keep_members(page: Page, details: list[Details], roles: npt.NDArray[np.object_], is_used: Mask) -> None:
    """Only of the relations that shape something. One that gets a name later comes with its members."""
    is_used = is_used | np.array([one.tags.get("type") in _PARTS_OF_OTHERS for one in details], bool)
    is_kept = is_used.repeat(page.sizes)
    page.members, page.sizes = page.members[is_kept], page.sizes * is_used
    for one, its_roles in zip(
        details, in_runs(roles[is_kept].tolist(), page.sizes.astype(np.int64)), strict=True
    ):
        one.roles = its_roles
