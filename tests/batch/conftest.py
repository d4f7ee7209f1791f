import pytest
from click.testing import CliRunner

from geolinker import Linker
from geolinker.cli import main
from tests.worlds import boundary, node, square, way

# Two countries, each with a Brookmere.
WORLD = [
    *boundary(1, square(-22, 17, 2), 2, {"ISO3166-1": "NA"}, name="Namibia"),
    *boundary(2, square(47, 9, 2), 2, {"ISO3166-1": "LI"}, name="Liechtenstein"),
    node(10, -22.5, 17.0, name="Windhoek", place="city", population="300000"),
    node(11, -22.6, 17.1, name="Brookmere", place="town"),
    node(12, 47.1, 9.5, name="Vaduz", place="city", population="300000"),
    node(13, 47.2, 9.6, name="Brookmere", place="town"),
    node(14, 47.11, 9.51, name="Adler", tourism="hotel"),
    node(15, 47.12, 9.52, name="Adler", railway="station"),
    way(20, square(47.13, 9.53, 0.002), name="Zürich Park", leisure="park"),
    way(21, [(47.101, 9.501), (47.102, 9.502)], name="Castle Street", highway="residential"),
]


@pytest.fixture(scope="module")
def world():
    return WORLD


@pytest.fixture(scope="module")
def db(make_gazetteer):
    return make_gazetteer(WORLD)


@pytest.fixture(scope="module")
def linker(db):
    with Linker(db) as linker:
        yield linker


@pytest.fixture
def link(db, tmp_path, monkeypatch):
    """Runs `geolinker link` in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(arguments, input=None, status=0):
        result = CliRunner().invoke(
            main, ["link", "--db", db, *arguments.split()], input, catch_exceptions=False
        )
        assert result.exit_code == status, result.stderr
        return result

    return run


@pytest.fixture
def many_rows(tmp_path, monkeypatch):
    """A table of several chunks."""
    monkeypatch.setattr("geolinker.batch.table_job.CHUNK_ROWS", 1000)
    names = ["Vaduz", "Brookmere", "Windhoek", "Atlantis", "Vadutz"]
    rows = (f"{n:05},{names[n % 5]},{n % 700}\n" for n in range(6_500))
    (tmp_path / "rows.csv").write_text("id,place,trip\n" + "".join(rows))
    return tmp_path / "rows.csv"
