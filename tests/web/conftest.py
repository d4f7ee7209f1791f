import os
import re
import shutil
from contextlib import ExitStack
from functools import cache

import pytest

from bench.serving import serving
from geolinker import Linker
from geolinker.web.app import create_app
from geolinker.web.store.database import open_projects
from tests.web.support import WORLD, Person
from tests.worlds import build_gazetteer

_OUTSIDE = re.compile(r"^(?!file:|data:|blob:|https?://127\.0\.0\.1:)")


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    return build_gazetteer(WORLD, tmp_path_factory.mktemp("web") / "world.db")


@pytest.fixture(scope="session")
def linker(world):
    with Linker(world) as opened:
        yield opened


@pytest.fixture
def engine(tmp_path):
    with open_projects(tmp_path / "projects.db") as opened:
        yield opened


@pytest.fixture
def app(linker, engine):
    return create_app(linker, engine)


@pytest.fixture
def client(app):
    return app.test_client()


@cache
def _one_database(make_postgres):
    """Making and dropping one takes seconds, and each test keeps to its own projects."""
    return make_postgres()


def _with_high_numbers(db):
    """So that code which takes a project's number for its id, or the reverse, fails."""
    with open_projects(db) as engine, engine.begin() as connection:
        connection.exec_driver_sql("UPDATE project_counters SET last_number = last_number + 1000")
    return db


@pytest.fixture(scope="module")
def team_app(request, linker, store, make_db):
    """An app whose projects are on each store in turn."""
    db = make_db() if store == "sqlite" else _one_database(request.getfixturevalue("make_postgres"))
    with open_projects(_with_high_numbers(db)) as opened:
        yield create_app(linker, opened)


@pytest.fixture
def ann(team_app):
    return Person(team_app, "ann")


@pytest.fixture
def bob(team_app):
    return Person(team_app, "bob")


@pytest.fixture(scope="session")
def server(world, tmp_path_factory):
    """The address of a real `geolinker serve`."""
    with serving(world, _with_high_numbers(tmp_path_factory.mktemp("served") / "projects.db")) as served:
        yield served.url


@pytest.fixture(scope="session")
def server_on(world):
    """Starts one server for each projects database, and keeps it for the later tests."""
    with ExitStack() as servers:
        yield cache(lambda projects: servers.enter_context(serving(world, _with_high_numbers(projects))).url)


@pytest.fixture
def team_server(request, server_on, store, tmp_path_factory):
    """The address of a server whose projects are on each store in turn."""
    if store == "sqlite":
        return server_on(tmp_path_factory.getbasetemp() / "team.db")
    return server_on(_one_database(request.getfixturevalue("make_postgres")))


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")  # the first is faster
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs `chromium` on the PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        launched = playwright.chromium.launch(
            executable_path=chromium, args=[only_loopback, "--no-proxy-server", "--disable-gpu"]
        )
        yield launched
        launched.close()


@pytest.fixture
def new_page(browser, server):
    """Opens a page in a fresh profile. Requests to other hosts fail, and go in `page.outside`.

    A script error or a breach of the content security policy fails the test.
    """
    contexts, faults = [], []

    def open_page(width=1366, height=800, base_url=server):
        viewport = {"width": width, "height": height}
        contexts.append(browser.new_context(base_url=base_url, viewport=viewport, ignore_https_errors=True))
        page = contexts[-1].new_page()
        page.outside = []
        page.on("request", lambda request: _OUTSIDE.match(request.url) and page.outside.append(request))
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def assert_accessible(request):
    """A page looks the same on both stores, so it is checked on one."""
    from axe_playwright_python.sync_playwright import Axe

    if "store" in request.fixturenames and request.getfixturevalue("store") != "sqlite":
        return lambda page: None

    def check(page):
        found = Axe().run(page, options={"resultTypes": ["violations"]}).response["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert [(each["id"], [node["html"] for node in each["nodes"]]) for each in serious] == []

    return check
