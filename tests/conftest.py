import os
import uuid
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the evaluation data in ../shared/data")
    return SHARED_DATA


@contextmanager
def _empty_postgres():
    server = os.environ.get("GEOLINKER_TEST_POSTGIS")
    if not server:
        pytest.skip("set GEOLINKER_TEST_POSTGIS to the URL of a server where databases may be created")
    import psycopg

    name, parts = f"geolinker_test_{uuid.uuid4().hex}", urlsplit(server)
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} TEMPLATE template0 ENCODING 'UTF8'")
        try:
            yield f"{parts.scheme}://{parts.netloc}/{name}{parts.query and '?'}{parts.query}"
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(scope="module", params=["sqlite", "postgis"])
def store(request):
    """Runs whatever uses it once on each store."""
    return request.param


@pytest.fixture(scope="module")
def make_db(tmp_path_factory):
    """`make_db(store)` is the location of an empty store, which lasts until the module's tests end."""
    with ExitStack() as stack:

        def make(store="sqlite"):
            if store == "postgis":
                return stack.enter_context(_empty_postgres())
            return str(tmp_path_factory.mktemp("store") / "geolinker.db")

        yield make


@pytest.fixture
def new_db(store, make_db):
    """The location of an empty store: a SQLite file that does not exist yet, or an empty database."""
    return make_db(store)


@pytest.fixture(scope="module")
def make_gazetteer(make_db):
    """`make_gazetteer(elements, store="sqlite")` ingests elements (see worlds.py) and returns where."""
    from tests.worlds import build_gazetteer

    return lambda elements, store="sqlite": build_gazetteer(elements, make_db(store))
