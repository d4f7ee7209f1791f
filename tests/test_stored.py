"""Every release has to open what earlier ones wrote. Add files for each; never rewrite one.

The gazetteer is `tests/linking/land.py` as it then was, with an own place and an alias. The ranker was
trained to take "Orlin" for the province. Review projects are in `tests/web/test_stored.py`.
"""

import gzip
from pathlib import Path

import pytest

from geolinker import Linker
from geolinker.ingest.pipeline import ingest
from geolinker.ingest.update import Changes, update
from tests.linking.land import short
from tests.worlds import node, write_extract

STORED = Path(__file__).with_name("stored")
RELEASES = ("0.1.0", "0.2.0")
ANSWERS = {
    "Harowmere": "node/22",
    "Millbrook, Normark": "node/20",
    "7 Cooper St, Orlin": "PART_OF way/31",
    "Lantern Reading Room": "https://example.org/places/1",
    "Old Orlinum": "node/10",
}


@pytest.fixture(params=RELEASES)
def db(request, tmp_path):
    stored = STORED / f"gazetteer-{request.param}.db.gz"
    (tmp_path / "stored.db").write_bytes(gzip.decompress(stored.read_bytes()))
    return tmp_path / "stored.db"


def answers(db, names):
    with Linker(db) as linker:
        return {name: short(linker.link_name(name)) for name in names}


def test_a_stored_gazetteer_opens_whole(db):
    assert answers(db, ANSWERS) == ANSWERS
    with Linker(db) as linker:
        gazetteer = linker.gazetteer
        (state,) = gazetteer.places_by_code("XA-NM")
        assert gazetteer.geometries([state.id])[state.id].bounds == (8, 46, 12, 50)
        assert gazetteer.tags([state.id])[state.id]["population"] == "3000000"
        assert len(gazetteer.info().sources) == 2


def test_it_takes_a_new_extract_and_loses_nothing(db, tmp_path):
    ingest([write_extract([node(999, 47, 9, name="Newcombe", place="town")], tmp_path / "new.osm")], db)
    assert answers(db, [*ANSWERS, "Newcombe"]) == ANSWERS | {"Newcombe": "node/999"}


def test_it_takes_an_update_and_loses_nothing(db, tmp_path):
    (tmp_path / "day.osc").write_text(
        '<osmChange version="0.6"><create><node id="998" version="1" lat="48.5" lon="9.6">'
        '<tag k="name" v="Latecombe"/><tag k="place" v="town"/></node></create></osmChange>'
    )
    update([Changes([tmp_path / "day.osc"])], db)
    assert answers(db, [*ANSWERS, "Latecombe"]) == ANSWERS | {"Latecombe": "node/998"}


@pytest.mark.parametrize("release", RELEASES)
def test_a_stored_ranker_still_knows_what_it_learnt(db, release):
    with Linker(db, model=STORED / f"ranker-{release}.npz") as linker:
        assert [short(linker.link_name(name)) for name in ("Orlin", "Quenby")] == ["relation/3", "node/21"]
