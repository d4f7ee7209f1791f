import time
from email.utils import formatdate

import pytest

from geolinker import network
from geolinker.errors import InputError, ServiceError
from geolinker.network import Http, read_body
from tests.network.server import Reply


@pytest.fixture
def get(server):
    server.routes["/a"] = b"fine"
    with Http() as http:
        yield lambda path="/a": http.get(server.url + path, read_body)


def test_requests_name_the_product_and_the_users_contact(server, monkeypatch):
    monkeypatch.setenv("GEOLINKER_CONTACT", "maps@example.org")
    server.routes["/a"] = b"fine"
    with Http() as http:
        http.get(f"{server.url}/a", read_body)
    agent = server.requests[0].headers["User-Agent"]
    assert agent.startswith("geolinker/")
    assert agent.endswith("(maps@example.org)")


def test_passing_failures_are_retried_with_growing_pauses(server, get, waits):
    server.faults["/a"] = [Reply(status=503), 2, Reply(status=500)]
    assert (get(), waits) == (b"fine", [0.5, 1, 2])


def test_the_pause_is_the_one_asked_for_or_a_minute_when_throttled(server, get, waits):
    date = formatdate(time.time() + 100, usegmt=True)
    server.faults["/a"] = [
        Reply(status=429, headers=h) for h in ({"Retry-After": "7"}, {"Retry-After": date}, {})
    ]
    assert (get(), waits) == (b"fine", [7, pytest.approx(100, abs=15), 60])


def test_attempts_are_bounded_and_a_failed_host_is_left_alone(server, get):
    server.faults["/a"] = [Reply(status=503)] * 9
    for _ in range(2):
        with pytest.raises(ServiceError, match="unavailable: HTTP 503"):
            get()
    assert len(server.requests) == network.ATTEMPTS


def test_a_pause_too_long_to_sit_out_is_an_outage(server, get, waits):
    server.faults["/a"] = [Reply(status=429, headers={"Retry-After": "86400"})]
    with pytest.raises(ServiceError, match="86400 s"):
        get()
    assert (waits, len(server.requests)) == ([], 1)


def test_a_refusal_is_not_retried_and_its_message_has_no_secret(server):
    url = server.url.replace("//", "//me:secret@") + "/gone?token=secret"
    with Http() as http, pytest.raises(ServiceError) as raised:
        http.get(url, read_body)
    assert (str(raised.value), len(server.requests)) == (f"{server.url}/gone answered HTTP 404", 1)


def test_a_redirect_loop_ends(server, get):
    server.routes["/loop"] = lambda _: Reply(status=302, headers={"Location": "/loop"})
    with pytest.raises(ServiceError, match="cannot be fetched"):
        get("/loop")


def test_an_oversized_answer_is_refused(get, monkeypatch):
    monkeypatch.setattr(network, "MAX_ANSWER_BYTES", 3)
    with pytest.raises(ServiceError, match="more than the limit"):
        get()


@pytest.mark.parametrize("url", ["file:///a.pbf", "http://", "http://127.0.0.1:port/"])
def test_only_web_addresses_are_fetched(url):
    with Http() as http, pytest.raises(InputError, match="not an http or https address"):
        http.get(url, read_body)
