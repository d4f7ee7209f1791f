import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.worlds import node, write_extract

ROOT = Path(__file__).parents[1]
FOLDERS = {
    "linker": "geolinker",
    "ingest": "geolinker/ingest",
    "web": "geolinker/web",
    "migrations": "geolinker/migrations",
}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    source = tmp_path_factory.mktemp("source")
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, source)
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation"],
        cwd=source,
        check=True,
        capture_output=True,
    )
    return zipfile.ZipFile(next(source.glob("dist/*.whl")))


def test_the_wheel_holds_every_file_under_one_name(wheel):
    expected = {
        f"{package}/{file.relative_to(ROOT / folder).as_posix()}"
        for folder, package in FOLDERS.items()
        for file in (ROOT / folder).rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }
    assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected


def test_the_wheel_runs_the_main_job_outside_the_checkout(wheel, tmp_path):
    wheel.extractall(tmp_path / "site")
    write_extract([node(1, 47, 9, name="Harrowmere", place="town")], tmp_path / "land.osm.pbf")
    (tmp_path / "note.txt").write_text("We spent the night in Harrowmere.")
    launch = "import geolinker.cli as cli; assert 'site' in cli.__file__.split('/'); cli.main()"

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site"), "GEOLINKER_DB": "land.db"}
        return subprocess.check_output(
            [sys.executable, "-c", launch, *arguments], cwd=tmp_path, env=environment
        )

    run("ingest", "land.osm.pbf")
    (cluster,) = json.loads(run("link", "note.txt"))["clusters"]
    assert cluster["link"]["best_url"] == "https://www.openstreetmap.org/node/1"


def test_search_loads_no_heavy_library(make_gazetteer):
    db = make_gazetteer([node(1, 47, 9, name="Harrowmere", place="town")])
    code = "import sys, geolinker.cli as cli; cli.main(standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", code, "search", "Harowmere", "--db", db], text=True
    )
    assert "node/1" in loaded
    assert set(loaded.split()).isdisjoint(
        {"alembic", "flask", "geopandas", "httpx", "osmium", "pandas", "scipy", "sqlalchemy", "torch"}
    )
