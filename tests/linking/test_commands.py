import json

import numpy as np
import pytest
from click.testing import CliRunner

from geolinker import Cluster, Document, GeolinkerError, Link, Linker
from geolinker.cli import main
from geolinker.documents.writing import write_documents
from geolinker.linking.ranker import SHIPPED
from tests.linking.land import short


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_search_lists_candidates_with_reasons(land):
    first, second = run("search", "Millbrook", "--near", "Quenby", "--db", land).stdout.splitlines()[2:]
    assert all(words in first for words in ("node/20", "village", "Normark, Ardland", "near the hint"))
    assert "node/11" in second
    (listed,) = json.loads(run("search", "Millbrook", "--limit", 1, "--json", "--db", land).stdout)
    assert (listed["url"], listed["place"]["country_code"]) == ("https://www.openstreetmap.org/node/11", "XA")


def test_search_says_when_there_is_nothing(land):
    result = run("search", "Zyxqwv", "--db", land)
    assert (result.exit_code, result.stdout, result.stderr) == (0, "", "NOT_FOUND: no candidate.\n")


def gold_file(folder, **link_fields):
    link = Link("MATCH", "osm", "https://www.openstreetmap.org/relation/3", **link_fields)
    write_documents(
        [Document(str(n), clusters=[Cluster("c", names=["Orlin"], link=link)]) for n in range(40)],
        folder / "gold.jsonl",
    )
    return folder / "gold.jsonl"


def test_training_learns_a_team_s_habit_and_keeps_the_rest(land, linker, tmp_path):
    result = run("train", gold_file(tmp_path), "--db", land, "-o", tmp_path / "ranker.npz")
    assert "40 clusters" in result.stderr
    with Linker(land, model=tmp_path / "ranker.npz") as trained:
        assert [short(one.link_name("Orlin")) for one in (linker, trained)] == ["node/10", "relation/3"]
        assert [short(trained.link_name(name)) for name in ("Quenby", "Harowmere")] == ["node/21", "node/22"]


def test_training_ignores_unreviewed_suggestions(land, tmp_path):
    result = run("train", gold_file(tmp_path, confidence=0.9), "--db", land, "-o", tmp_path / "ranker.npz")
    assert result.exit_code == 1
    assert "nothing to learn from" in result.stderr
    assert not (tmp_path / "ranker.npz").exists()


@pytest.mark.parametrize(
    "content", [b"", b"weights", SHIPPED.read_bytes()[:2000]], ids=["empty", "text", "cut"]
)
def test_a_file_that_is_no_ranker_is_refused(land, tmp_path, content):
    (tmp_path / "model").write_bytes(content)
    with pytest.raises(GeolinkerError, match="model: not a model"):
        Linker(land, model=tmp_path / "model")


def test_a_newer_ranker_is_refused(land, tmp_path):
    np.savez(tmp_path / "newer.npz", kind="ranker", version=2)
    with pytest.raises(GeolinkerError, match="newer geolinker"):
        Linker(land, model=tmp_path / "newer.npz")
