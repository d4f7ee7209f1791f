"""Each headline figure stays above a floor, which lies about one refit's noise under today's value."""

import importlib
import sys
from pathlib import Path

import pytest

from bench.accuracy import figures

GIVEN_MENTIONS = {
    "atd, named clusters: In-DB F1": 0.92,
    "atd, named clusters: OO-DB F1": 0.91,
    "atd, all clusters: In-DB F1": 0.875,
    "atd, all clusters: OO-DB F1": 0.92,
    "osm/gold: In-DB F1": 0.95,
    "osm/gold: OO-DB F1": 0.915,
    "lgl: within 161 km": 0.815,
    "gwn: within 161 km": 0.73,
    "trnews: within 161 km": 0.72,
    "idrisi: within 161 km": 0.75,
    "name-cases: share right": 0.97,
}
RAW_TEXT = {
    "field/letters-en: recall": 0.74,
    "field/letters-en: precision": 0.94,
    "field/letters-de: recall": 0.83,
    "field/letters-de: precision": 0.97,
    "world/lgl: recall": 0.815,
    "world/lgl: precision": 0.9,
    "world/trnews: recall": 0.87,
    "world/trnews: precision": 0.94,
    "world/gwn: recall": 0.83,
    "world/gwn: precision": 0.97,
}
TABLES = {
    "stores, city within state": 0.96,
    "stores, address": 0.96,
    "earthquakes": 0.57,
    "parks, name": 0.84,
    "parks, name within neighbourhood": 0.84,
    "parks, address": 0.69,
    "parks, crossing": 0.86,
}
NAMES_F1 = 0.78


@pytest.fixture(scope="module")
def ruler(with_world, shared_data, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(shared_data.parent / "ruler")
        patch.setenv("GEOLINKER", str(Path(sys.executable).with_name("geolinker")))
        yield importlib.import_module("measure").Ruler(shared_data, "dev", tmp_path_factory.mktemp("ruler"))


def below(floors, measured):
    return {name: measured[name] for name, floor in floors.items() if measured[name] < floor}


def test_given_mentions_are_linked_well(with_world, shared_data, tmp_path):
    assert below(GIVEN_MENTIONS, dict(figures(shared_data, tmp_path, "dev"))) == {}


def test_raw_text_is_linked_well(ruler):
    measured = {}
    for corpus, (recall, precision, _) in ruler.texts().items():
        measured |= {f"{corpus}: recall": recall, f"{corpus}: precision": precision}
    assert below(RAW_TEXT, measured) == {}


def test_tables_are_linked_well(ruler):
    assert below(TABLES, ruler.tables()) == {}


def test_names_are_found_in_many_languages(ruler):
    assert ruler.names()["mean"] >= NAMES_F1
