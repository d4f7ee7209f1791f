"""Fetch the members of many ways and relations through the disk, so that no index of them is held."""

from collections.abc import Callable, Sequence

import numpy as np

from geolinker.arrays import Indexes, distinct
from geolinker.ingest.spill import Spill
from geolinker.ingest.storing.data import OsmData
from geolinker.ingest.storing.pages import Page
from geolinker.ingest.workspace import Workspace


def fetch(
    data: OsmData,
    element_type: int,
    askers: Sequence[int],
    wanted_by: Callable[[int], Indexes],
    workspace: Workspace,
) -> Spill[Page]:
    """For each asker, a bucket with the elements that it wants, in the order of their ids.

    The wishes are sorted by the section of the data that they fall in, and each section is read once.
    """
    sections = data.sections(element_type)
    bounds = np.array([section.first for section in sections[1:]], np.int64)

    def ask(asker: int) -> dict[int, tuple[int, Indexes]]:
        ids = distinct(wanted_by(asker))
        parts = enumerate(np.split(ids, ids.searchsorted(bounds)))
        return {section: (asker, part) for section, part in parts if len(part)}

    def answer(section: int) -> dict[int, Page]:
        asked = dict(wishes.get(section))
        page = data.with_ids(element_type, distinct(np.concatenate(list(asked.values()))))
        return {asker: page.with_ids(ids) for asker, ids in asked.items()}

    wishes = workspace.spill(workspace.mapped(ask, askers))
    answers = workspace.spill(workspace.mapped(answer, wishes.buckets(), "Finding members"))
    wishes.remove()
    return answers
