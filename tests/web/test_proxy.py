import shutil
import ssl
from urllib.parse import urlsplit

import httpx
import pytest
from playwright.sync_api import expect

from bench.serving import serving
from geolinker.web.store.accounts import add_account, issue_token
from geolinker.web.store.database import open_projects
from tests.web.browsing import choose, create, export, link_text, rows_of, settle
from tests.web.mocks import tls_proxy
from tests.web.support import EAST_MILLBROOK, LETTER, jsonl


@pytest.fixture(scope="module")
def proxy(world, tmp_path_factory):
    if not shutil.which("openssl"):
        pytest.skip("needs `openssl` on the PATH")
    folder = tmp_path_factory.mktemp("proxy")
    with open_projects(folder / "projects.db") as engine:
        add_account(engine, "ann", "correct horse")
        token = issue_token(engine, "ann", "api")
    with tls_proxy(folder) as proxy, serving(world, folder / "projects.db", "--url", proxy.url) as served:
        proxy.backend, proxy.token = urlsplit(served.url).netloc, token
        yield proxy


@pytest.fixture
def server(proxy):
    return proxy.url


@pytest.mark.parametrize("keeps_host", [False, True])
def test_a_person_signs_in_reviews_and_exports_over_tls(new_page, proxy, keeps_host):
    proxy.keeps_host = keeps_host
    page = new_page()
    page.goto("/docs")
    page.get_by_label("Name").fill("ann")
    page.get_by_label("Password").fill("correct horse")
    page.get_by_role("button", name="Sign in").click()
    expect(page.locator("pre")).to_contain_text(f"{proxy.url}/api/link")
    assert [(cookie["secure"], cookie["httpOnly"]) for cookie in page.context.cookies()] == [(True, True)]

    link_text(page)
    expect(page.locator(".map-name", has_text="Alderton")).to_be_attached()
    project = create(page, jsonl(LETTER))
    page.get_by_role("link", name="Start reviewing").click()
    choose(page, EAST_MILLBROOK)
    expect(page.locator("#tally")).to_have_text("1 of 1")
    settle(page)
    assert project.startswith(proxy.url)
    assert rows_of(export(page, project, "CSV of gold"))[0]["link_best_url"] == EAST_MILLBROOK


def test_a_program_needs_its_token_and_is_given_the_public_address(proxy):
    trusted = ssl.create_default_context(cafile=proxy.certificate)
    with httpx.Client(base_url=proxy.url, verify=trusted, trust_env=False) as client:
        assert client.get("/api/search?q=Oakley").status_code == 401
        client.headers["Authorization"] = f"Bearer {proxy.token}"
        assert client.get("/reconcile").json()["view"]["url"].startswith(f"{proxy.url}/reconcile")
        assert client.get("/api/projects", headers={"Origin": "https://other.example"}).status_code == 403
