import json

import pytest
from click.testing import CliRunner

from geolinker.agreement.annotators import agree
from geolinker.agreement.system import score_system
from geolinker.cli import main
from geolinker.documents.model import Link
from geolinker.documents.writing import write_documents
from geolinker.gazetteer.gazetteer import Gazetteer
from tests.agreement.builders import linked, match
from tests.worlds import boundary, node, square

FIRST = linked(match(1), match(1), match(1), match(2))
SECOND = linked(
    Link("MATCH", best_url="relation/10"),
    Link("MATCH", best_url="http://www.wikidata.org/entity/Q100"),
    Link("MATCH", best_url="https://de.wikipedia.org/wiki/Oberau_%28Ort%29"),
    match(3),
)


@pytest.fixture(scope="module")
def db(make_gazetteer, store):
    world = [
        node(1, 47.1, 9.5, name="Oberau", place="town", wikidata="Q100", wikipedia="de:Oberau (Ort)"),
        *boundary(10, square(47.1, 9.5, 0.1), 8, name="Oberau", label=1),
        node(2, 47.11, 9.5, name="Burg Stein", historic="castle"),
        node(3, 47.111, 9.5, name="Burg Stein", highway="bus_stop"),
    ]
    return make_gazetteer(world, store)


def test_the_gazetteer_joins_a_places_entries_and_pages_but_not_a_stop_named_after_it(db):
    with Gazetteer(db) as gazetteer:
        pair = agree({"a": [FIRST], "b": [SECOND]}, gazetteer=gazetteer, list_disagreements=True).pairs[0]
    assert [row.in_db.matched for row in pair.links.unaided] == [0, 0, 1, 3]
    case = pair.link_disagreements[-1]
    assert (case.first.kind, case.second.kind, round(case.distance_km, 2)) == ("castle", "stop", 0.11)


def test_entries_that_the_gazetteer_lacks_are_counted(db):
    with Gazetteer(db) as gazetteer:
        assert agree({"a": [FIRST], "b": [linked(match(99))]}, gazetteer=gazetteer).unknown_entries == 1


def test_the_gazetteer_gives_positions_to_gold_that_has_none(db):
    with Gazetteer(db) as gazetteer:
        scores = score_system([FIRST], [SECOND], gazetteer=gazetteer)
    assert (scores.within_161_km.value, scores.within_161_km.count, scores.recall_at[1].value) == (1, 4, 0.75)


def test_only_a_gazetteer_named_on_the_command_line_is_used(db, tmp_path):
    paths = [tmp_path / "gold.jsonl", tmp_path / "system.jsonl"]
    for document, path in zip((FIRST, SECOND), paths, strict=True):
        write_documents([document], path)

    def f1(*options):
        result = CliRunner(env={"GEOLINKER_DB": db}).invoke(
            main, ["score", *map(str, paths), "--json", *options]
        )
        return json.loads(result.stdout)["subsets"]["all"]["in_db"]["f1"]

    assert (f1(), f1("--db", db)) == (0, 0.75)
