import os
import socket
import uuid
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

SHARED_DATA = (Path(__file__).parents[2] / "shared" / "data").resolve()


@pytest.fixture(scope="session", autouse=True)
def no_outside(tmp_path_factory):
    """No test, nor a command that it starts, may reach an outside service or the user's own files."""
    with socket.socket() as unserved, pytest.MonkeyPatch.context() as patch:
        unserved.bind(("127.0.0.1", 0))
        for service in ("GEOFABRIK", "WIKIDATA", "WIKIPEDIA"):
            patch.setenv(f"GEOLINKER_{service}_URL", f"http://127.0.0.1:{unserved.getsockname()[1]}")
        patch.setenv("GEOLINKER_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("HF_HUB_OFFLINE", "1")
        patch.delenv("GEOLINKER_DB", raising=False)
        patch.setenv("GEOLINKER_NO_WORLD", "1")  # most tests make up their own; see `with_world`
        yield


@pytest.fixture(scope="module")
def with_world(request):
    """Puts the built-in world under every gazetteer, as it is for users. All tests share one index of it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("GEOLINKER_NO_WORLD")
        shared = request.config.cache.mkdir("world")
        own = Path(os.environ["GEOLINKER_CACHE"], "world")
        if not own.exists():
            own.symlink_to(shared)
        yield


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs the evaluation data in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def make_postgres():
    """Makes databases that have PostGIS and nothing else, and drops them when all tests have run."""
    server = os.environ.get("GEOLINKER_TEST_POSTGIS")
    if not server:
        pytest.skip("set GEOLINKER_TEST_POSTGIS to the URL of a server where databases may be created")
    import psycopg

    parts, names = urlsplit(server), []

    def make():
        name = f"geolinker_test_{uuid.uuid4().hex}"
        with psycopg.connect(server, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {names[0] if names else 'template0'}")
        names.append(name)
        return f"{parts.scheme}://{parts.netloc}/{name}{parts.query and '?'}{parts.query}"

    # The first is the template of the others, since copying the extension is faster than creating it.
    with psycopg.connect(make()) as connection:
        connection.execute("CREATE EXTENSION postgis")
    yield make
    with psycopg.connect(server, autocommit=True) as connection:
        for name in reversed(names):
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(scope="module", params=["sqlite", "postgis"])
def store(request):
    """Runs whatever uses it once on each store."""
    return request.param


@pytest.fixture(scope="module")
def make_db(request, tmp_path_factory):
    """`make_db(store="sqlite")` is the location of an empty store."""

    def make(store="sqlite"):
        if store == "postgis":
            return request.getfixturevalue("make_postgres")()
        return str(tmp_path_factory.mktemp("store") / "geolinker.db")

    return make


@pytest.fixture
def new_db(store, make_db):
    """The location of an empty store: a SQLite file that does not exist yet, or an empty database."""
    return make_db(store)


@pytest.fixture(scope="module")
def make_gazetteer(make_db):
    """`make_gazetteer(elements, store="sqlite")` ingests elements (see worlds.py) and returns where."""
    from tests.worlds import build_gazetteer

    return lambda elements, store="sqlite": build_gazetteer(elements, make_db(store))
