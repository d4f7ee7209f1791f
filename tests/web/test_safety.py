import pytest

from geolinker.errors import InputError
from geolinker.web.app import create_app
from geolinker.web.settings import Settings
from tests.web.support import MARKUP, TRIP, Person, marked


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),
        ("127.0.0.1", 200),
        ("[::1]:80", 200),
        ("other.example", 403),
        ("localhost.example", 403),
    ],
)
def test_a_private_server_answers_only_to_loopback_names(client, host, status):
    assert client.get("/api/projects", headers={"Host": host}).status_code == status
    assert client.get("/reconcile", headers={"Host": host}).status_code == status


def test_a_public_server_answers_to_its_own_address(linker, engine):
    client = create_app(linker, engine, Settings(public_url="https://geo.example.org/")).test_client()
    own = {"Host": "geo.example.org", "Origin": "https://geo.example.org"}
    assert client.get("/api/health", headers=own).status_code == 200
    assert client.get("/api/health", headers={"Host": "other.example"}).status_code == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "http://localhost:3000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "script"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"},
    ],
)
def test_another_site_can_neither_read_nor_write(app, headers):
    ann = Person(app, "ann")
    project = ann.create(TRIP)
    for method, path in [
        ("GET", f"{project}/export"),
        ("DELETE", project),
        ("POST", "/signin"),
        ("OPTIONS", project),
    ]:
        response = ann.client.open(path, method=method, headers=headers)
        assert response.status_code == 403
        assert "Access-Control-Allow-Origin" not in response.headers
    assert len(ann.client.get("/api/projects").json) == 1


def test_a_link_from_another_site_opens_a_page(client):
    assert (
        client.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}).status_code
        == 200
    )


def test_the_policy_allows_only_our_files_and_the_tiles(linker, engine):
    settings = Settings(tiles="https://{s}.tiles.example/{z}/{x}/{y}.png")
    header = create_app(linker, engine, settings).test_client().get("/").headers["Content-Security-Policy"]
    policy = dict(part.split(" ", 1) for part in header.split("; "))
    assert policy.pop("img-src") == "'self' data: https://*.tiles.example"
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert set(policy.values()) == {"'self'", "'none'"}


@pytest.mark.parametrize(
    "setting", [{"tiles": "tiles.example"}, {"public_url": "https://geo.example.org/path"}]
)
def test_a_malformed_address_is_refused(setting):
    with pytest.raises(InputError, match="is not"):
        Settings(**setting)


def test_users_text_stays_text_in_pages_and_headers(app):
    ann = Person(app, "ann")
    project = ann.create(
        marked(MARKUP, f"At {MARKUP}.", [(MARKUP, "LOC_NAME")]), name=f"{MARKUP}\r\nSet-Cookie: a"
    )
    page = project.removeprefix("/api")
    for path in ("/projects", page, f"{page}/review", f"{page}/agreement", "/reconcile/preview?id=node/12"):
        html = ann.client.get(path).text
        assert "&lt;img" in html
        assert "<img src=x" not in html
    assert "<" not in ann.client.get(f"{project}/export").headers["Content-Disposition"]
