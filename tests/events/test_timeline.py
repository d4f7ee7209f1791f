from itertools import pairwise

from geolinker.events.corpus import Corpus, EventLink
from geolinker.events.formats.documents import corpus_of
from geolinker.events.timeline import timelines_of
from geolinker.events.timeline_page import write_timeline_page
from tests.events.builders import NEWS, document, run
from tests.web.support import MARKUP

TEXTS = (
    "Date: May 3, 2011\n\nA fire [spread|a] in Alderton on Monday. A wall [fell|b].",
    f"Title: {MARKUP}\nDate: May 9, 2011\n\nThe fire [spread|a] in Freedonia {MARKUP}. "
    "Police said on Sunday that a wall [fell|b]. The mayor [resigned|c] on May 8.",
    "Date: May 10, 2011\n\nThe Alderton mayor [quit|c] her post in Farhaven.",
)
CORPUS = corpus_of(map(document, "xyz", TEXTS))


def test_events_are_dated_placed_and_ordered(linker):
    [timeline] = timelines_of(CORPUS, linker)
    assert [(e.name, e.date.day, e.dated, e.place and e.place.name) for e in timeline.events] == [
        ("spread", 2, True, "Alderton"),
        ("fell", 3, False, None),
        ("resigned", 8, True, "Farhaven"),
    ]


def test_a_chain_of_links_is_not_one_event():
    corpus = corpus_of(document(id, "It [fell].") for id in "abcde")
    mentions = corpus.storylines[0].mentions()
    chain = Corpus(corpus.storylines, dict.fromkeys(pairwise(mentions), EventLink()))
    assert [len(event.quotes) for event in timelines_of(chain)[0].events] == [3, 2]


def test_without_a_gazetteer_the_page_says_why_it_has_no_map(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GEOLINKER_DB", raising=False)
    assert run("timeline", NEWS, "-o", "news.html").exit_code == 0
    page = (tmp_path / "news.html").read_text()
    assert page.count('class="storyline"') == 2
    assert "no gazetteer was given" in page
    assert run("timeline", NEWS, "-o", "news.html", "--db", "missing.db").exit_code == 1


def test_the_page_draws_its_map_keeps_text_as_text_and_asks_for_tiles_only_on_request(
    linker, tmp_path, new_page, assert_accessible
):
    write_timeline_page(CORPUS, tmp_path / "page.html", linker)
    page = new_page()
    page.set_content((tmp_path / "page.html").read_text())
    page.locator(".map-name.marked").nth(1).wait_for()
    assert sorted(page.locator(".map-name.marked").all_inner_texts()) == ["Alderton (1)", "Farhaven (1)"]
    page.get_by_role("button", name="Farhaven").click()
    assert page.locator(".chosen h3").inner_text() == "resigned"
    assert MARKUP in page.locator("aside").inner_text()
    assert page.outside == []
    assert_accessible(page)
    with page.expect_request("https://tile.openstreetmap.org/**"):
        page.get_by_label("Street map").check()


def test_a_country_is_not_drawn_at_the_scale_of_a_street(linker, tmp_path, new_page):
    corpus = corpus_of(document(id, "A war [began|a] in Freedonia.") for id in "xy")
    write_timeline_page(corpus, tmp_path / "page.html", linker)
    page = new_page()
    page.set_content((tmp_path / "page.html").read_text())
    assert page.locator(".leaflet-control-scale-line").inner_text().endswith("00 km")
