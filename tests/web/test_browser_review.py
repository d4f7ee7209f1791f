import pytest
from playwright.sync_api import expect

from geolinker.documents.reading import read_documents
from tests.web.browsing import (
    card,
    choose,
    create,
    export,
    exported,
    on_sqlite_only,
    open_document,
    search,
    select_words,
    settle,
    take_up,
    work_as,
)
from tests.web.support import (
    ALDERTON,
    CASTLE,
    EAST_MILLBROOK,
    LETTER,
    STATION,
    TRIP,
    WEST_MILLBROOK,
    jsonl,
    links_of,
    marked,
)


@pytest.fixture
def server(team_server):
    return team_server


def test_two_annotators_review_and_their_work_becomes_gold(new_page, assert_accessible, tmp_path):
    ann, bob = work_as(new_page(), "ann"), new_page(390)
    bob.goto("/signin?next=/projects")
    bob.get_by_label("Name").fill("bob")
    bob.get_by_role("button", name="Continue").click()
    bob.wait_for_url("/projects")
    project = create(ann, jsonl(TRIP, LETTER), ticked=["Freeze mentions"])
    ann.get_by_text("Change the annotators").click()
    ann.get_by_role("textbox", name="Annotators").fill("ann, bob")
    ann.get_by_role("button", name="Share out the work").click()
    expect(ann.get_by_label("Clusters that bob has decided")).to_be_visible()
    assert_accessible(ann)

    # One key a cluster, across documents.
    ann.get_by_role("link", name="Start reviewing").click()
    expect(ann.locator("#heading")).to_contain_text("Millbrook")
    expect(ann.locator("#structure")).to_be_hidden()
    assert_accessible(ann)
    choose(ann, WEST_MILLBROOK)
    expect(ann.locator("#document-name")).to_have_text("trip")
    expect(ann.locator("#cluster")).to_be_visible()
    for _ in range(3):
        ann.keyboard.press("Enter")
    expect(ann.get_by_role("heading", name="All decided")).to_be_visible()

    # The other works by touch, on a phone, and sees nothing of that.
    open_document(bob, project, "letter")
    expect(bob.locator("#tally")).to_have_text("0 of 4")
    assert bob.evaluate("document.documentElement.scrollWidth") == 390
    assert_accessible(bob)
    bob.locator(f".candidate:has(a[href='{EAST_MILLBROOK}'])").get_by_role("button", name="Choose").click()
    for decided in (2, 3, 4):
        bob.get_by_role("button", name="Accept").click()
        expect(bob.locator("#tally")).to_have_text(f"{decided} of 4")

    ann.goto(project)
    ann.get_by_role("link", name="Agreement and gold").click()
    expect(ann.get_by_role("row", name="grouped any In-DB").first).to_contain_text("0.667")
    expect(ann.locator(".case")).to_contain_text("Greetings from Millbrook!")
    expect(ann.locator("#map .pin")).to_have_count(2)
    ann.set_viewport_size({"width": 1366, "height": 600})
    assert ann.locator("#cases").evaluate("list => list.scrollHeight <= list.clientHeight"), "it is cut off"
    assert_accessible(ann)
    ann.get_by_label("URL", exact=True).fill("node/9")
    ann.get_by_role("button", name="Set gold").click()
    expect(ann.locator(".side.best")).to_contain_text("Alderton Central")
    ann.get_by_role("button", name="Take bob's answer").click()
    expect(ann.locator(".case .summary")).to_contain_text("gold: bob")

    export(ann, project, "ATD-MCL of gold").save_as(tmp_path / "gold.json")
    gold = [
        [cluster.link.best_url for cluster in each.clusters]
        for each in read_documents([tmp_path / "gold.json"])
    ]
    assert gold == [[ALDERTON, CASTLE, None], [EAST_MILLBROOK]]


@on_sqlite_only
def test_every_way_to_find_an_answer(new_page):
    page = work_as(new_page(), "ann")
    project = create(page, jsonl(TRIP), ticked=["Hide suggestions"])
    open_document(page, project, "trip")
    expect(page.locator("#accept")).to_be_hidden()
    expect(page.locator(".candidate, #map .chip")).to_have_count(0)

    search(page, "Alderton")
    expect(page.locator("#map path.candidate-shape")).to_have_count(1)
    choose(page, ALDERTON)

    expect(page.locator("#heading")).to_contain_text("Greystone Castle")
    page.keyboard.press("r")
    page.locator("#map").click(position={"x": 100, "y": 300})
    expect(page.locator("#candidates-title")).to_have_text("Around that point")
    page.keyboard.press("o")
    choose(page, STATION)
    page.keyboard.press("p")
    choose(page, CASTLE)

    search(page, "https://www.wikidata.org/wiki/Q1")
    page.keyboard.press("1")
    expect(page.get_by_role("heading", name="All decided")).to_be_visible()
    page.keyboard.press("u")
    expect(page.locator("#heading")).to_contain_text("a cafe")
    page.keyboard.press("e")
    page.get_by_label("Normalised names").fill("Corner Cafe; 角の喫茶店")
    page.keyboard.press("Enter")
    page.keyboard.press("n")

    document = exported(page, project, "ann")["trip"]
    answers = [
        (link["tag"], link.get("best_url"), link.get("other_urls")) for link in links_of(document).values()
    ]
    assert answers == [("MATCH", ALDERTON, []), ("PART_OF", CASTLE, [STATION]), ("NOT_FOUND", None, None)]
    assert document["clusters"][2]["names"] == ["Corner Cafe", "角の喫茶店"]


@on_sqlite_only
def test_mentions_and_clusters_are_edited_by_code_point(new_page, assert_accessible):
    text = "𠮷野の宿から🚃で奈良市へ。東大寺はいい寺だ。"
    page = work_as(new_page(), "ann")
    project = create(
        page, jsonl(marked("旅", text, [("𠮷野", "LOC_NAME"), ("宿", "FAC_NOM")], [("奈良市", "LOC_NAME")]))
    )
    open_document(page, project, "旅")

    def add_mention(words, type):
        settle(page)
        select_words(page, words)
        page.get_by_label("Type of the new mention").select_option(type)
        page.get_by_role("button", name="Add mention").click()
        expect(page.locator("#text mark.selected")).to_have_text([words])

    add_mention("東大寺", "FAC_NAME")
    expect(page.locator("#verdict")).to_contain_text("node/7")
    add_mention("いい寺", "FAC_NOM")
    take_up(page, "東大寺")
    page.keyboard.press("m")
    page.get_by_label("Cluster to merge").select_option(label="D · いい寺")
    page.get_by_role("button", name="Merge in").click()
    expect(page.locator("#mentions li")).to_have_count(2)
    page.get_by_label("COREF_ATTR").last.check()
    assert_accessible(page)

    take_up(page, "宿")
    page.get_by_role("checkbox", name="宿").check()
    page.get_by_role("button", name="Split off").click()
    take_up(page, "宿")
    page.get_by_label("Specificity of 宿").select_option("GENERIC")
    expect(page.locator("#text mark.loose")).to_have_text("宿")
    take_up(page, "𠮷野")
    page.get_by_role("button", name="Delete").click()

    document = exported(page, project, "ann")["旅"]
    marks = [
        (text[m["start"] : m["end"]], m.get("specificity"), m.get("attributive"))
        for m in document["mentions"]
    ]
    assert marks == [
        ("宿", "GENERIC", None),
        ("奈良市", None, None),
        ("東大寺", None, None),
        ("いい寺", None, True),
    ]
    assert [len(cluster["mentions"]) for cluster in document["clusters"]] == [1, 2]


def test_a_split_leaves_no_decision_on_either_part(new_page):
    page = work_as(new_page(), "ann")
    project = create(page, jsonl(TRIP))
    open_document(page, project, "trip")
    take_up(page, "Alderton")
    page.keyboard.press("Enter")
    take_up(page, "Alderton")
    page.get_by_text("Mentions, merge and split").click()
    page.get_by_role("checkbox", name="Alderton").check()
    page.get_by_role("button", name="Split off").click()
    expect(page.locator("#tally")).to_have_text("0 of 4")
    assert not any(links_of(exported(page, project, "ann")["trip"]).values())


def test_accept_drops_nothing_that_was_typed_or_marked(new_page):
    page = work_as(new_page(), "ann")
    project = create(page, jsonl(TRIP))
    open_document(page, project, "trip")
    accept = page.get_by_role("button", name="Accept")

    take_up(page, "a cafe")  # the suggestion is NOT_FOUND, which can have no OTHER_URLS
    page.get_by_label("Search by name").fill("Alderton Central")
    accept.click()
    card(page, STATION).get_by_role("button", name="Also possible").click()
    page.keyboard.press("Escape")
    accept.click()
    expect(page.locator("#toast")).to_contain_text("OTHER_URLS")

    take_up(page, "Greystone")
    search(page, "https://example.org/keep")
    page.get_by_role("button", name="Also possible").click()
    page.get_by_role("button", name="Back").click()
    page.get_by_label("Normalised names").fill("Greystone Castle; The Keep")
    accept.click()
    expect(page.locator("#tally")).to_have_text("1 of 3")
    _, castle, cafe = exported(page, project, "ann")["trip"]["clusters"]
    assert (castle["names"], castle["link"]["best_url"], castle["link"]["other_urls"], cafe.get("link")) == (
        ["Greystone Castle", "The Keep"],
        CASTLE,
        ["https://example.org/keep"],
        None,
    )


def test_a_text_with_no_mentions_reaches_the_desk(new_page):
    page = work_as(new_page(), "ann")
    create(
        page, jsonl({"id": "quiet", "text": "Nothing happened."}, {"id": "missed", "text": "It was at ac."})
    )
    page.get_by_role("link", name="Start reviewing").click()
    expect(page.locator("#tally")).to_have_text("0 of 0, and 2 to read")
    page.get_by_role("button", name="It names no place").click()
    expect(page.locator("#document-name")).to_have_text("missed")
    settle(page)
    page.keyboard.press("u")
    expect(page.locator("#tally")).to_have_text("0 of 0, and 2 to read")
    settle(page)
    page.keyboard.press("Enter")
    expect(page.locator("#document-name")).to_have_text("missed")

    select_words(page, "ac")
    page.get_by_role("button", name="Add mention").click()
    page.get_by_role("button", name="Not found").click()
    expect(page.get_by_role("heading", name="All decided")).to_be_visible()
