"""The one map, on the server's pages and on a saved one."""

from itertools import combinations

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from bench.serving import serving
from geolinker.cli import main
from tests.web.browsing import link_text
from tests.web.mocks import ONE_PIXEL, tile_server
from tests.worlds import node

NOTICES = ".map-notices"
SEA, LAND = [211, 227, 236], [247, 246, 240]


def scale(page):
    return page.locator(".leaflet-control-scale-line").inner_text()


def boxes(page, selector):
    """Once the map has laid them out."""
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.locator(selector).evaluate_all(
        "all => all.map((each) => each.getBoundingClientRect().toJSON())"
    )


def assert_apart(found):
    for one, other in combinations(found, 2):
        across = min(one["right"], other["right"]) - max(one["left"], other["left"])
        down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
        assert across <= 0 or down <= 0


def save_page(folder, text, *options):
    (folder / "note.txt").write_text(text)
    result = CliRunner().invoke(main, ["link", f"{folder}/note.txt", "-o", f"{folder}/note.html", *options])
    assert result.exit_code == 0, result.output
    return (folder / "note.html").as_uri()


def crowded_note(count):
    names = [f"{first}{second}ford" for first in ("Ab", "Ed", "Ir", "Os", "Ul") for second in "aeiouy"][
        :count
    ]
    villages = [
        node(n, 47 + n % 5 / 500, 7 + n // 5 / 500, place="village", name=name)
        for n, name in enumerate(names, 1)
    ]
    far = node(99, 47.5, 9, place="city", name="Farhaven", population="90000")
    return [*villages, far], " ".join(f"We stayed in {name}." for name in [*names, "Farhaven"])


@pytest.mark.parametrize("count", [10, 24])
def test_no_marker_or_name_hides_another(new_page, make_gazetteer, tmp_path, count):
    elements, note = crowded_note(count)
    db, page = make_gazetteer(elements), new_page()
    with serving(db, tmp_path / "projects.db") as served:
        link_text(page, note, served.url)
        expect(page.locator(".map-name", has_text="Farhaven")).to_be_attached()
        assert_apart(boxes(page, ".map-marker > span, .map-name"))
        if count > 12:
            expect(page.locator(".map-bubble")).to_have_text(f"×{count}")
            page.locator(".map-bubble").click()
        expect(page.locator("#map .chip:visible").nth(count - 1)).to_be_in_viewport()
        page.wait_for_load_state("networkidle")
        assert_apart(boxes(page, ".map-marker > span, .map-name"))
    page.goto(save_page(tmp_path, note, "--db", db))
    expect(page.locator(".map-name.marked", has_text="Farhaven")).to_be_attached()
    assert_apart(boxes(page, ".map-marker > span, .map-name"))


def test_a_click_on_a_marker_shows_its_card_and_leaves_the_view(new_page):
    page = new_page(1366, 500)
    link_text(page, "We stayed in Millbrook.")
    page.locator("#text mark").click()
    expect(page.locator("#map .pin")).to_have_count(2)
    page.wait_for_load_state("networkidle")
    before = boxes(page, "#map .map-marker")
    page.locator("#map .pin", has_text="2").click()
    expect(page.locator(".candidate.picked .pin")).to_have_text("2")
    expect(page.locator(".candidate.picked")).to_be_in_viewport()
    assert boxes(page, "#map .map-marker") == before

    page.get_by_role("button", name="Edit").click()
    page.get_by_label("Text to link").fill("We left Alderton for Greystone Castle.")
    page.get_by_role("button", name="Link").click()
    expect(page.locator("#map .chip")).to_have_count(2)
    before = scale(page)
    page.locator("#map .chip", has_text="A").click()
    expect(page.locator("#map path.candidate-shape")).to_be_attached()
    expect(page.locator(".cluster.selected")).to_contain_text("Alderton")
    assert scale(page) == before


def test_a_word_that_was_not_found_does_not_move_the_map(new_page):
    page = new_page()
    link_text(page)
    page.locator("#text mark", has_text="Millbrook").click()
    page.keyboard.press("n")
    expect(page.locator("#verdict")).to_contain_text("Decided")
    page.locator("#text mark", has_text="Greystone").click()
    expect(page.locator("#map path.candidate-shape")).to_be_attached()
    before = scale(page)
    page.get_by_role("button", name="Zoom in").click()
    expect(page.locator(".leaflet-control-scale-line")).not_to_have_text(before)
    closer = scale(page)
    page.locator("#text mark", has_text="Millbrook").click()
    expect(page.locator(".candidate").first).to_contain_text("tag")  # so its details have come
    assert scale(page) == closer


@pytest.mark.parametrize(
    ("call", "restored"),
    [("basemap?*", ".map-name >> text=Alderton"), ("places", "#map path.shape >> nth=0")],
)
def test_the_map_says_that_a_request_failed_and_recovers_by_itself(new_page, call, restored):
    page = new_page()
    page.route(f"**/api/{call}", lambda route: route.abort())
    link_text(page, "We left Alderton for Greystone Castle.")
    expect(page.locator(NOTICES)).to_contain_text("did not load")
    expect(page.locator("#map .chip")).to_have_count(2)
    page.unroute(f"**/api/{call}")
    expect(page.locator(restored)).to_be_attached()
    expect(page.locator(NOTICES)).to_be_empty()


def test_tiles_are_fetched_only_when_asked_for(new_page, server):
    page = new_page()
    link_text(page)
    expect(page.locator(".map-name", has_text="Alderton")).to_be_attached()
    assert page.outside == []
    credit = page.get_by_role("link", name="© OpenStreetMap contributors")
    expect(credit).to_have_attribute("href", "https://www.openstreetmap.org/copyright")

    page.route(
        "https://tile.openstreetmap.org/**",
        lambda route: route.fulfill(body=ONE_PIXEL, content_type="image/gif"),
    )
    page.get_by_label("Street map").check()
    expect(page.locator("img.leaflet-tile-loaded").first).to_be_attached()
    assert page.outside[0].url.startswith("https://tile.openstreetmap.org/")
    assert page.outside[0].headers["referer"] == f"{server}/"
    expect(credit).to_be_visible()


@pytest.fixture(params=["served", "saved"])
def tiled_page(request, new_page, world, tmp_path, monkeypatch):
    """A page whose tiles are off and come from a mock, and that mock."""
    page = new_page()
    page.clock.install()
    with tile_server() as tiles:
        monkeypatch.setenv("GEOLINKER_TILES", tiles.template)
        if request.param == "saved":
            page.goto(save_page(tmp_path, "We climbed to Greystone Castle.", "--db", world))
            expect(page.locator(".map-dot").first).to_be_visible()
            assert tiles.asked == []
            yield page, tiles
            return
        with serving(world, tmp_path / "projects.db") as served:
            link_text(page, address=served.url)
            expect(page.locator("img.leaflet-tile-loaded").first).to_be_attached()
            page.get_by_label("Street map").uncheck()
            yield page, tiles


def test_the_map_says_when_tiles_fail_or_hang_and_takes_them_when_they_come(tiled_page):
    page, tiles = tiled_page
    own_names, loaded = page.locator(".map-name:not(.marked)"), page.locator("img.leaflet-tile-loaded")
    for mood, notice in (("fails", "No tiles came from 127.0.0.1"), ("hangs", "is slow to send its tiles")):
        page.get_by_role("button", name="Zoom out").click()  # to tiles that the browser has not kept
        page.clock.run_for(500)
        tiles.mood = mood
        page.get_by_label("Street map").check()
        if mood == "hangs":
            page.clock.fast_forward(5_000)
        expect(page.locator(NOTICES)).to_contain_text(notice)
        expect(own_names.first).to_be_attached()

        tiles.mood = "answers"
        page.get_by_role("button", name="Try again").click()
        expect(page.locator(NOTICES)).to_be_empty()
        expect(loaded.first).to_be_attached()
        expect(own_names).to_have_count(0)
        page.get_by_label("Street map").uncheck()
