import re
import shutil

import pytest
import shapely

from geolinker.documents.model import Cluster, Document, Link, Mention, PlaceSummary
from geolinker.documents.writing import write_documents
from geolinker.maps.leaflet import OSM_TILES, tile_url

URL = "https://www.openstreetmap.org/way/1"
MARKUP = "</script><img src='http://127.0.0.1:9/x' onerror='window.ran=1'>"
TEXT = f"😀 Zoo Park, {MARKUP} and Atlantis"
DOCUMENT = Document(
    MARKUP,
    text=TEXT,
    mentions=[Mention("m1", 2, 10), Mention("m2", 6, 10), Mention("m3", len(TEXT) - 8, len(TEXT))],
    clusters=[
        Cluster(
            "c1", ["m1"], link=Link("MATCH", "osm", URL, lat=1, lon=1, place=PlaceSummary(MARKUP, MARKUP))
        ),
        Cluster("c2", ["m2"], link=Link("MATCH", "web", "javascript:alert(1)", lat=2, lon=2, reason=MARKUP)),
        Cluster("c3", ["m3"], link=Link("NOT_FOUND")),
    ],
)


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    """The exported page in a browser, with the requests that it made and the errors that it raised."""
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or pytest.skip("needs Chromium")
    path = tmp_path_factory.mktemp("page") / "map.html"
    write_documents([DOCUMENT], path, geometries=lambda urls: {URL: shapely.box(0, 0, 2, 2)})
    requests, errors = [], []
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page()
        page.route(re.compile("^http"), lambda route: route.abort())
        page.on("request", lambda request: request.url.startswith("http") and requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(path.as_uri())
        yield page, requests, errors


def test_the_page_shows_text_as_text_and_asks_for_nothing_but_tiles_on_request(opened):
    page, requests, errors = opened
    assert page.locator(".text").text_content() == TEXT
    assert page.locator(".text mark").all_text_contents() == ["Zoo Park", "Atlantis"]
    page.locator(".text mark").first.press("Enter")
    assert page.locator(".leaflet-popup a[href*=way]").text_content() == MARKUP
    assert page.locator("img, a[href^=javascript]").count() == 0
    assert page.locator("#map").get_by_role("link", name="OpenStreetMap contributors").is_visible()
    assert (requests, errors) == ([], [])

    with page.expect_request("https://tile.openstreetmap.org/**"):
        page.get_by_label("Street map").check()


def test_tiles_come_from_the_option_the_environment_or_openstreetmap(monkeypatch):
    monkeypatch.delenv("GEOLINKER_TILES", raising=False)
    assert tile_url() == OSM_TILES
    monkeypatch.setenv("GEOLINKER_TILES", "none")
    assert (tile_url(), tile_url("/own/{z}/{x}/{y}.png")) == (None, "/own/{z}/{x}/{y}.png")


def test_the_page_of_many_documents_counts_places_and_shows_each_passage(opened, tmp_path):
    link = Link("MATCH", "osm", URL, lat=1, lon=1, confidence=0.9, place=PlaceSummary("Zoo"))
    documents = [
        Document(id, text=f"To the Zoo {MARKUP}", mentions=[Mention("m", 7, 10)], page_starts=[(0, "iv")])
        for id in "ab"
    ]
    for document in documents:
        document.clusters = [Cluster("c", ["m"], link=link)]
    write_documents(documents, tmp_path / "many.html")
    page = opened[0].context.browser.new_page()
    page.goto((tmp_path / "many.html").as_uri())
    assert page.locator(".counts td").all_text_contents() == ["Zoo", "2", "2", "90%"]
    page.locator(".map-dot").click()
    assert page.locator("#passages li").all_text_contents() == [
        f"To the Zoo {MARKUP}{id}, page iv" for id in "ab"
    ]
    assert page.locator("img").count() == 0
    page.set_viewport_size({"width": 390, "height": 844})
    assert page.locator(".counts td").first.bounding_box()["width"] > 120, "a phone has no room for the names"
