import json

from playwright.sync_api import expect

from tests.web.browsing import cluster, link_text
from tests.web.support import CASTLE, MARKUP


def test_text_list_and_map_show_and_light_one_another(new_page, assert_accessible):
    page = new_page()
    link_text(page)
    expect(page.locator("#text mark")).to_have_text(["Alderton", "Greystone Castle", "Millbrook"])
    castle = cluster(page, "Greystone Castle")
    expect(castle).to_contain_text("MATCH")
    expect(castle.get_by_role("link")).to_have_attribute("href", CASTLE)
    expect(page.locator("#map .chip")).to_contain_text(["A", "B"])

    page.locator("#text mark", has_text="Greystone").hover()
    expect(page.locator("#map .chip.lit")).to_have_text("B")
    expect(page.locator(".cluster.lit")).to_contain_text("Greystone Castle")
    page.locator("#map .chip", has_text="B").click()
    expect(page.locator("#text mark.selected")).to_have_text("Greystone Castle")
    page.locator("#text mark", has_text="Millbrook").click()
    expect(page.locator("#map .pin")).to_contain_text(["1", "2"])
    page.locator(".candidate").nth(1).hover()
    expect(page.locator("#map .pin.lit")).to_have_text("2")

    cluster(page, "Alderton").get_by_role("button").click()
    expect(page.locator(".candidate").first).to_contain_text("URL group of 2")
    expect(page.locator(".candidate").first).to_contain_text("city · Freedonia")
    expect(page.locator("#map path.candidate-shape")).to_have_count(1)
    assert_accessible(page)

    with page.expect_download() as download:
        page.get_by_role("button", name="Download JSONL").click()
    assert json.loads(download.value.path().read_text())["clusters"][1]["link"]["best_url"] == CASTLE


def test_typed_names_and_osm_s_tags_stay_text(new_page):
    page = new_page()
    page.goto("/")
    page.get_by_role("button", name="Names").click()
    page.get_by_label("Names of one place").fill("Trap Museum")
    page.get_by_label("Type").first.select_option("FAC")
    page.get_by_label("Names of one place").last.fill(f"{MARKUP}; Xyzzy")
    page.get_by_role("button", name="Link").click()
    page.locator(".summary", has_text="Trap Museum").click()
    expect(page.locator(".candidate").first).to_contain_text(f"operator={MARKUP}")
    expect(page.locator(".summary").last).to_contain_text(MARKUP)
    page.locator("#map .pin").first.hover()
    expect(page.locator(".leaflet-tooltip")).to_contain_text(MARKUP)
    assert page.locator("main img").count() == 0


def test_the_example_is_one_tap_away_on_a_phone(new_page, assert_accessible):
    page = new_page(360)
    page.goto("/")
    page.get_by_role("button", name="Try an example").click()
    expect(cluster(page, "Greystone Castle")).to_contain_text("MATCH")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert_accessible(page)


def test_the_plain_pages_are_accessible(new_page, assert_accessible):
    page = new_page(360)
    for path in ("/", "/docs", "/signin", "/projects", "/nowhere"):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert_accessible(page)
