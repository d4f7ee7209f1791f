import io
import json

import pytest
from click.testing import CliRunner
from sqlalchemy import update

from geolinker.cli import main
from geolinker.web.app import create_app
from geolinker.web.routes.signin import MAX_FAILURES_A_MINUTE
from geolinker.web.settings import Settings
from geolinker.web.store import tables
from tests.web.support import TRIP, jsonl

PASSWORD = "correct horse"


@pytest.fixture
def accounts(engine):
    def run(*arguments, input=PASSWORD, exit_code=0):
        result = CliRunner().invoke(
            main, ["accounts", *arguments, "--projects", engine.url.database], input=input
        )
        assert result.exit_code == exit_code, result.output
        return result.output.strip()

    return run


def sign_in(client, name="ann", password=PASSWORD, **query):
    return client.post("/signin", data={"name": name, "password": password}, query_string=query)


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def test_every_route_of_a_public_server_needs_sign_in(linker, engine):
    app = create_app(linker, engine, Settings(host="0.0.0.0"))
    urls, answering = app.url_map.bind("localhost"), set()
    for rule in app.url_map.iter_rules():
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            path = urls.build(
                rule.endpoint, {name: "events" if name == "section" else 1 for name in rule.arguments}, method
            )
            if app.test_client().open(path, method=method).status_code != 401:
                answering.add(rule.rule)
    assert {rule for rule in answering if "filename" not in rule} == {"/signin", "/api/health"}


def test_serving_beyond_loopback_needs_an_account(world, tmp_path):
    arguments = ["serve", "--db", world, "--projects", str(tmp_path / "p.db"), "--host", "0.0.0.0"]
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 1
    assert "geolinker accounts add" in result.output


def test_a_session_lasts_from_sign_in_to_sign_out(accounts, client):
    accounts("add", "Ann")
    assert client.get("/projects", headers={"Accept": "text/html"}).location == "/signin?next=/projects"
    assert sign_in(client, password="wrong").status_code == sign_in(client, "nobody").status_code == 401
    assert sign_in(client, " ANN ", next="/projects").location == "/projects"
    cookie = client.get_cookie("geolinker_session")
    assert (cookie.http_only, cookie.same_site) == (True, "Lax")
    assert client.get("/api/projects").status_code == 200
    client.post("/signout")
    client.set_cookie("geolinker_session", cookie.value)
    assert client.get("/api/projects").status_code == 401


def test_a_session_ends_with_age_or_a_new_password(accounts, client, engine):
    accounts("add", "ann")
    sign_in(client)
    accounts("password", "ann", input="another horse\n")
    assert client.get("/api/projects").status_code == 401
    assert sign_in(client, password="another horse").status_code == 303
    with engine.begin() as connection:
        connection.execute(update(tables.tokens).values(created_at="2020-01-01T00:00:00+00:00"))
    assert client.get("/api/projects").status_code == 401


@pytest.mark.parametrize(
    "target", ["//other.example", "/\\other.example", "https://other.example", "/\t/other.example"]
)
def test_sign_in_leads_nowhere_else(client, target):
    assert sign_in(client, next=target).location == "/"


def test_guessing_is_slowed(accounts, client):
    accounts("add", "ann")
    statuses = [sign_in(client, password="guess").status_code for _ in range(MAX_FAILURES_A_MINUTE + 1)]
    assert statuses[-2:] == [401, 429]


def test_a_token_opens_the_api_until_it_is_revoked(accounts, client, engine):
    accounts("add", "ann")
    token = accounts("token", "ann")
    assert client.get("/api/search?q=Oakley", headers=bearer(token)).status_code == 200
    with engine.connect() as connection:
        stored = str([connection.execute(table.select()).all() for table in (tables.tokens, tables.accounts)])
    assert token not in stored
    assert PASSWORD not in stored
    accounts("revoke", "ann")
    assert client.get("/api/search?q=Oakley", headers=bearer(token)).status_code == 401


def test_a_reconciliation_key_opens_nothing_else(accounts, client):
    accounts("add", "ann")
    key, token = accounts("token", "ann", "--reconcile"), accounts("token", "ann")
    manifest = client.get(f"/reconcile/key/{key}").json
    assert client.get(manifest["preview"]["url"].replace("{{id}}", "way%2F20")).status_code == 200
    assert client.get("/api/projects", headers=bearer(key)).status_code == 401
    assert client.get(f"/reconcile/key/{token}").status_code == 401


def test_a_project_is_seen_by_its_team_and_by_admins(accounts, client):
    tokens = {}
    for name, *options in (["ann"], ["bob"], ["eve"], ["lead", "--admin"]):
        accounts("add", name, *options)
        tokens[name] = bearer(accounts("token", name))

    def create(annotators):
        form = {"name": "P", "annotators": annotators, "files": (io.BytesIO(jsonl(TRIP)), "c.jsonl")}
        return client.post("/api/projects", data=form, headers=tokens["ann"]).json

    assert "no account for bobb" in create("ann, bobb")["error"]["message"]
    path = f"/api/projects/{create('ann, bob')['id']}/agreement"
    statuses = {name: client.get(path, headers=token).status_code for name, token in tokens.items()}
    assert statuses == {"ann": 200, "bob": 403, "eve": 404, "lead": 200}
    assert client.get("/api/projects", headers=tokens["eve"]).json == []


def test_the_command_lists_removes_and_names_mistakes(accounts):
    accounts("add", "ann", "--admin")
    assert json.loads(accounts("list", "--json")) == [{"name": "ann", "admin": True}]
    assert "already" in accounts("add", "ANN", exit_code=1)
    assert "8 characters" in accounts("add", "bob", input="short", exit_code=1)
    assert "not a name" in accounts("add", "a,b", exit_code=1)
    accounts("remove", "ann")
    assert "no account named 'ann'" in accounts("token", "ann", exit_code=1)


def test_removing_the_last_account_leaves_a_running_server_closed(accounts, linker, engine):
    accounts("add", "ann")
    client = create_app(linker, engine).test_client()
    assert "last account" in accounts("remove", "ann")
    assert client.get("/api/projects").status_code == sign_in(client).status_code == 401
