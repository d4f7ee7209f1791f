import pytest

from geolinker.documents.writing import write_documents
from tests.events.builders import ferry_documents
from tests.web.conftest import (  # noqa: F401
    ann,
    assert_accessible,
    bob,
    browser,
    linker,
    new_page,
    server,
    team_app,
)
from tests.worlds import boundary, build_gazetteer, node, square


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    """A city in a country, and another far outside it."""
    elements = [
        *boundary(1, square(47, 10, 4), 2, {"ISO3166-1": "AT"}, name="Freedonia"),
        node(1, 47, 7, place="city", name="Alderton", population="90000", wikidata="Q1"),
        node(2, 57, 12, place="city", name="Farhaven", population="90000", wikidata="Q2"),
    ]
    return build_gazetteer(elements, tmp_path_factory.mktemp("events") / "world.db")


@pytest.fixture
def ferry_file(tmp_path):
    """Four labelled storylines: three to train on and one to test."""
    splits = ("train", "train", "train", "test")
    documents = [
        each for number, split in enumerate(splits) for each in ferry_documents(str(number), split=split)
    ]
    write_documents(documents, tmp_path / "ferry.jsonl")
    return tmp_path / "ferry.jsonl"
