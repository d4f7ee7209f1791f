"""The world's places and names are the same from its index as worked out, and an ingest needs no index."""

import numpy as np
import pytest

from geolinker.arrays import BYTE_VALUES, distinct
from geolinker.gazetteer.world import World
from geolinker.ingest.arranging import surroundings, world_names
from geolinker.ingest.arranging.surroundings import Surroundings, WorldReader, WorldSample
from geolinker.ingest.workspace import Workspace

pytestmark = pytest.mark.usefixtures("with_world")

AROUND_VIENNA_AND_TOKYO = np.array([[16, 48, 17.5, 48.5], [139.5, 35.5, 140, 36]])


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture
def world(workspace):
    return Surroundings(WorldReader(WorldSample(), workspace).within(AROUND_VIENNA_AND_TOKYO))


def found_and_expected(world, workspace, monkeypatch):
    expected = world_names._worked_out(world, np.arange(len(world.places)))
    assert len(expected) > 1000
    monkeypatch.setattr(world_names, "INDEXED_FROM_PLACES", 0)
    find = world_names.name_finder(world, np.ones(BYTE_VALUES, bool), workspace)
    return sorted(find(distinct(expected["id"])).tolist()), sorted(expected.tolist())


def test_the_index_has_the_names_that_would_be_worked_out(world, workspace, monkeypatch):
    with World().current():
        monkeypatch.delattr(world_names, "_picked")  # so that only the index can answer
        found, expected = found_and_expected(world, workspace, monkeypatch)
    assert found == expected


@pytest.mark.parametrize("content", [None, b"", b"not a database" * 100])
def test_names_are_worked_out_without_a_readable_index(content, world, workspace, monkeypatch, tmp_path):
    monkeypatch.setenv("GEOLINKER_CACHE", str(tmp_path / "cache"))
    if content is not None:
        World().location.write_bytes(content)
    found, expected = found_and_expected(world, workspace, monkeypatch)
    assert found == expected
    assert World().location.exists() == (content is not None)


def test_the_index_has_the_places_of_the_file(workspace, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(surroundings, "readable_index", lambda: None)
        expected = WorldReader(WorldSample(), workspace).within(AROUND_VIENNA_AND_TOKYO).encode()
    with World().current():
        monkeypatch.delattr(surroundings, "_in_file")  # so that only the index can answer
        assert WorldReader(WorldSample(), workspace).within(AROUND_VIENNA_AND_TOKYO).encode() == expected


def test_unplaced_divisions_are_the_same_whatever_was_read_before(workspace):
    wide, narrow = np.array([[8.0, 40, 30, 48]]), np.array([[8.0, 42, 20, 48]])
    places = WorldReader(WorldSample(), workspace).within(wide)
    expected = places.take(~places.facts["has_point"])
    reader = WorldReader(WorldSample(), workspace)
    reader.within(narrow)
    assert expected
    assert reader.unplaced_within(wide).encode() == expected.encode()
    assert WorldReader(reader.sample(), workspace).unplaced_within(wide).encode() == expected.encode()
