"""Answers that come in with files, and those that go out as gold."""

import pytest
from playwright.sync_api import expect

from tests.web.browsing import (
    choose,
    create,
    exported,
    on_sqlite_only,
    open_document,
    select_words,
    settle,
    take_up,
    work_as,
)
from tests.web.support import (
    EAST_MILLBROOK,
    LETTER,
    STATION,
    WEST_MILLBROOK,
    jsonl,
    links_of,
    marked,
)

GOLD = LETTER | {"clusters": [LETTER["clusters"][0] | {"link": {"tag": "MATCH", "best_url": STATION}}]}


@pytest.fixture
def server(team_server):
    return team_server


def decide(page, project, url):
    open_document(page, project, "letter")
    choose(page, url)
    expect(page.locator("#last")).to_contain_text("Millbrook")
    settle(page)


def test_a_file_s_links_are_kept_unless_one_says_otherwise(new_page):
    page = work_as(new_page(), "ann")
    project = create(page, jsonl(GOLD))
    expect(page.locator("#notices")).to_have_text("Kept 1 link from the files as decided.")
    open_document(page, project, "letter")
    expect(page.locator("#verdict")).to_contain_text("From the file")
    expect(page.locator("#verdict")).to_contain_text("Alderton Central")
    assert links_of(exported(page, project, "")["letter"])["c1"]["best_url"] == STATION

    project = create(page, jsonl(GOLD), selected={"Answers that the documents hold": "replace"})
    expect(page.locator("#notices")).to_contain_text("Replaced 1 link")
    assert links_of(exported(page, project, "")["letter"])["c1"] is None


def test_the_page_and_the_export_agree_on_gold_after_an_annotator_changes_her_answer(new_page):
    ann, bob = work_as(new_page(), "ann"), work_as(new_page(), "bob")
    project = create(ann, jsonl(LETTER), annotators="ann, bob")
    decide(ann, project, WEST_MILLBROOK)
    decide(bob, project, EAST_MILLBROOK)
    ann.goto(f"{project}/agreement")
    ann.get_by_role("button", name="Take bob's answer").click()
    expect(ann.locator("#open-count")).to_have_text("0 of 1 to settle")

    open_document(bob, project, "letter")
    bob.get_by_role("button", name="Not found").click()
    expect(bob.locator("#last")).to_contain_text("NOT_FOUND")
    settle(bob)
    ann.reload()
    expect(ann.locator("#open-count")).to_have_text("1 of 1 to settle")
    expect(ann.locator(".case .summary")).to_contain_text("changed since the ruling")
    expect(ann.locator(".side.best").get_by_role("link").first).to_have_attribute("href", EAST_MILLBROOK)
    assert links_of(exported(ann, project, "")["letter"])["c1"]["best_url"] == EAST_MILLBROOK

    ann.get_by_role("button", name="Take bob's answer").click()
    expect(ann.locator(".side.best")).to_contain_text("NOT_FOUND")
    assert links_of(exported(ann, project, "")["letter"])["c1"]["tag"] == "NOT_FOUND"


def test_nothing_is_compared_with_a_copy_that_nobody_has_opened(new_page):
    ann, bob = work_as(new_page(), "ann"), work_as(new_page(), "bob")
    document = marked("letter", "From Millbrook to Oakley.", [("Millbrook", "LOC_NAME")])
    project = create(ann, jsonl(document), annotators="ann, bob")
    open_document(ann, project, "letter")
    select_words(ann, "Oakley")
    ann.get_by_role("button", name="Add mention").click()
    take_up(ann, "Oakley")
    for decided in (1, 2):
        ann.keyboard.press("n")
        expect(ann.locator("#tally")).to_have_text(f"{decided} of 2")
    ann.goto(f"{project}/agreement")
    expect(ann.locator("#counts")).to_have_text("0 agreed · 2 waiting for an annotator")
    expect(ann.locator(".case, table")).to_have_count(0)

    decide(bob, project, WEST_MILLBROOK)
    ann.reload()
    expect(ann.locator(".case .badge.warn")).to_have_text(["links differ", "mentions differ"])


@on_sqlite_only
def test_an_adjudicator_sees_the_row_that_is_disputed_and_pages_through_many(new_page):
    page = work_as(new_page(), "ann")
    rows = b"place,note,trip\n" + b"".join(b"Millbrook,by the sea %d,1\n" % number for number in range(102))
    project = create(page, rows, "t.csv", selected={"groups rows": "trip"}, annotators="ann, bob")
    api = project.replace("/projects", "/api/projects")
    document = page.request.post(f"{api}/next", data={}).json()["document"]
    others = [{"document": document, "cluster": f"line {line}"} for line in range(3, 104)]
    for name, url in (("bob", EAST_MILLBROOK), ("ann", WEST_MILLBROOK)):
        work_as(page, name)
        deciding = {"do": "decide", "cluster": "line 2", "answer": {"tag": "MATCH", "url": url}}
        for revision, action in enumerate([deciding, {"do": "spread", "cluster": "line 2", "to": others}]):
            edit = {"annotator": name, "revision": revision, "action": action}
            assert page.request.post(f"{api}/documents/{document}/edits", data=edit).ok
    page.goto(f"{project}/agreement")
    expect(page.locator(".case.selected")).to_contain_text("by the sea 0")
    page.get_by_role("button", name="Next").click()
    expect(page.locator(".case")).to_have_count(2)
    expect(page.locator(".case.selected")).to_contain_text("by the sea 100")
