"""The tutorial's commands print what it shows. Only the confidences may differ, as it tells its reader."""

import re
import shlex
import shutil
from pathlib import Path

import pyogrio
import pytest
from click.testing import CliRunner

from geolinker.cli import main

ROOT = Path(__file__).parents[1]
DOWNLOAD = "geolinker ingest liechtenstein"
CONFIDENCE = re.compile(r"\d+%|\d\.\d\d")


def steps():
    """Each command after the installation, with the output that is shown under it."""
    page = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    sessions = "".join(re.findall(r"^```console\n(.*?)^```", page, re.M | re.S)[1:])
    return re.findall(r"^\$ ([^\n]+)\n(.*?)(?=^\$ |\Z)", sessions, re.M | re.S)


def rows(output):
    """The cells of each line, less the confidences. They are sorted, as close candidates may swap places."""
    lines = [line.strip() for line in output.splitlines() if line.strip("─ ")]
    return sorted(
        [cell for cell in re.split(" {3,}", line) if not CONFIDENCE.fullmatch(cell)] for line in lines
    )


def run(*arguments):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def follow(some_steps):
    assert some_steps
    for command, shown in some_steps:
        program, *arguments = shlex.split(command)
        if program == "cat":
            assert Path(*arguments).read_text(encoding="utf-8").strip() == shown.strip()
            continue
        result = run(*arguments)
        header = result.stdout.partition("\n")[0]
        without_reasons = "\n".join(line[: header.index("Why")] for line in result.stdout.splitlines())
        assert rows(f"{without_reasons}\n{result.stderr}") == rows(shown), command


@pytest.fixture
def halves(with_world, tmp_path, monkeypatch):
    """The steps before the download and those after it, to be followed in a folder with the examples."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    all_steps = steps()
    download = [command for command, _ in all_steps].index(DOWNLOAD)
    return all_steps[:download], all_steps[download + 1 :]


def test_the_steps_with_only_the_built_in_world(halves):
    before, _ = halves
    follow(before)
    assert Path("receipts.xlsx").exists()


def test_the_steps_with_the_extract(halves, shared_data):
    _, after = halves
    run("ingest", str(shared_data / "osm/liechtenstein.osm.pbf"))
    follow(after)
    assert "relation/1252853" in Path("diary.html").read_text(encoding="utf-8")
    assert pyogrio.read_info("receipts.gpkg")["features"] == 8
