"""The docs and the help texts say what the product does."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

from geolinker.cli import main
from geolinker.ingest.pipeline import ingest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUNNERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}


def runnable_blocks(page):
    """Blocks fenced as `console` need a server, a download or a user's own files, and are not run."""
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def commands(command=main, path=()):
    yield path, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), (*path, name))


@pytest.fixture(scope="module")
def helsinki(with_world, shared_data, tmp_path_factory):
    db = tmp_path_factory.mktemp("docs") / "geolinker.db"
    ingest([shared_data / "osm/helsinki.osm.pbf"], db)
    return db


@pytest.mark.parametrize(
    "page", [page for page in PAGES if runnable_blocks(page)], ids=lambda page: page.name
)
def test_a_page_s_examples_run_in_order(page, helsinki, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copy(helsinki, tmp_path)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, code in runnable_blocks(page):
        result = subprocess.run(
            [*RUNNERS[language], code], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert result.returncode == 0, f"{code}\n{result.stderr}"


def anchors(page):
    """Those of its headings, as GitHub makes them."""
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_a_page_s_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


@pytest.mark.parametrize(
    ("path", "command"),
    list(commands()),
    ids=lambda value: " ".join(value) if isinstance(value, tuple) else "",
)
def test_every_command_has_an_example_and_a_place_in_the_docs(path, command):
    words = " ".join(["geolinker", *path])
    assert words in command.help.partition("Example")[2]
    assert [page for page in PAGES if words in page.read_text(encoding="utf-8")], f"no page names {words}"


def test_every_option_that_the_docs_show_exists():
    options = {
        " ".join(path): {name for option in command.params for name in option.opts + option.secondary_opts}
        for path, command in commands()
    }
    for page in PAGES:
        for line in re.findall(r"^(?:\$ )?geolinker ([^#|\n]+)", page.read_text(encoding="utf-8"), re.M):
            command = max((path for path in options if line.startswith(path)), key=len)
            assert set(re.findall(r"(?<= )--[a-z-]+", line)) <= options[command] | {"--help"}, (
                page.name,
                line,
            )
