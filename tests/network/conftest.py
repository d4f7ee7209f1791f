import pytest

from geolinker import network
from tests.network.server import Server


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    """A server on loopback that stands for every outside service, and an empty cache."""
    with Server() as server:
        monkeypatch.setenv("GEOLINKER_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("GEOLINKER_GEOFABRIK_URL", server.url)
        monkeypatch.setenv("GEOLINKER_WIKIDATA_URL", f"{server.url}/wikidata")
        monkeypatch.setenv("GEOLINKER_WIKIPEDIA_URL", f"{server.url}/wikipedia/{{language}}")
        monkeypatch.setenv("GEOLINKER_CONTACT", "tests@example.org")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield server


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The pauses between attempts, which are recorded instead of slept."""
    waits = []
    monkeypatch.setattr(network, "sleep", waits.append)
    return waits
