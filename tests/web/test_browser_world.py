"""With no gazetteer of the user's own: the built-in world's answers, map and credits."""

from contextlib import chdir

import pytest
from playwright.sync_api import expect

from bench.serving import serving
from geolinker.documents.credit import WORLD_CREDIT
from tests.web.browsing import choose, create, exported, link_text, search, work_as
from tests.web.test_browser_map import LAND, SEA, boxes, save_page, scale

NOTE = "We sailed from Lisbon to Casablanca."


@pytest.fixture(scope="module")
def server(with_world, tmp_path_factory):
    folder = tmp_path_factory.mktemp("world")
    # Away from the geolinker.db that `make demo` leaves, which commands would read by default.
    with chdir(folder), serving(None, folder / "projects.db") as served:
        yield served.url


def assert_shows_the_world(page):
    expect(page.locator(".map-name.settlement").nth(3)).to_be_attached()
    colours = page.locator(".leaflet-ground-pane canvas").evaluate_all(
        """(canvases) => canvases.flatMap((canvas) =>
            [20, 230].map((at) => [...canvas.getContext("2d").getImageData(at, at, 1, 1).data]))"""
    )
    assert [*SEA, 255] in colours
    assert [*LAND, 255] in colours
    expect(page.locator(".leaflet-control-attribution")).to_contain_text("GeoNames")
    expect(page.locator(".leaflet-control-attribution")).not_to_contain_text("OpenStreetMap")
    assert page.outside == []


def test_the_form_and_a_saved_page_have_coasts_and_towns_with_no_network(new_page, tmp_path):
    page = new_page()
    link_text(page, NOTE)
    assert_shows_the_world(page)
    page.goto(save_page(tmp_path, NOTE))
    assert_shows_the_world(page)


@pytest.mark.parametrize("is_saved", [False, True])
def test_places_on_both_sides_of_the_antimeridian_are_side_by_side(new_page, tmp_path, is_saved):
    page, note = new_page(), "We sailed from Fiji to Samoa."
    if is_saved:
        page.goto(save_page(tmp_path, note))
    else:
        link_text(page, note)
    for neighbour in ("Tuvalu", "Tonga"):  # the base map has both sides
        expect(page.locator(".map-name", has_text=neighbour)).to_be_in_viewport()
    fiji, samoa = boxes(page, ".map-marker > span")
    assert fiji["right"] < samoa["left"]
    assert int(scale(page).removesuffix(" km")) <= 500


def test_the_world_s_places_are_searched_decided_and_credited(new_page):
    page = work_as(new_page(), "ann")
    project = create(page, b"place\nXyzzy\n", "t.csv")
    page.get_by_role("link", name="Start reviewing").click()
    expect(page.locator("#heading")).to_contain_text("Xyzzy")
    search(page, "Portugal")
    expect(page.locator("#map path.candidate-shape").first).to_be_attached()
    choose(page, "https://www.wikidata.org/wiki/Q45")
    expect(page.locator("#tally")).to_have_text("1 of 1")
    (document,) = exported(page, project, "ann").values()
    link = document["clusters"][0]["link"]
    assert (link["source"], link["place"]["country_code"], document["attribution"]) == (
        "wikidata",
        "PT",
        WORLD_CREDIT,
    )
    for call in ("search?q=Lisbon", "place?url=Q45", "basemap?west=0&south=0&east=1&north=1"):
        assert page.request.get(f"/api/{call}").json()["attribution"] == WORLD_CREDIT
