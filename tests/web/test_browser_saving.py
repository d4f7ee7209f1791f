"""The desk says "Saved" only when it is, and decides only what was seen."""

import pytest
from playwright.sync_api import expect

from bench.serving import serving
from geolinker.web.store.accounts import add_account, remove_account, revoke_all_tokens
from geolinker.web.store.database import open_projects
from tests.web.browsing import (
    TEXT,
    choose,
    create,
    exported,
    on_sqlite_only,
    open_document,
    settle,
    take_up,
    work_as,
)
from tests.web.support import EAST_MILLBROOK, TRIP, WALK, WEST_MILLBROOK, jsonl, links_of


@pytest.fixture
def server(team_server):
    return team_server


def test_a_stale_tab_says_that_its_edit_was_not_saved(new_page):
    first = work_as(new_page(), "ann")
    second = first.context.new_page()
    project = create(first, jsonl(WALK))
    for page in (first, second):
        open_document(page, project, "walk")
        take_up(page, "Millbrook")
    choose(first, WEST_MILLBROOK)
    expect(first.locator("#tally")).to_have_text("1 of 2")
    choose(second, EAST_MILLBROOK)
    expect(second.get_by_role("alert")).to_contain_text("was not saved")
    expect(second.locator("#saved")).to_have_text("Not saved")
    expect(second.locator("#verdict").get_by_role("link").first).to_have_attribute("href", WEST_MILLBROOK)


def test_a_decision_made_offline_is_not_saved_until_it_is(new_page):
    page = work_as(new_page(390), "ann")
    project = create(page, jsonl(WALK))
    open_document(page, project, "walk")
    take_up(page, "Millbrook")
    page.context.set_offline(True)
    choose(page, EAST_MILLBROOK)
    expect(page.locator("#saved")).to_have_text("Not saved")
    expect(page.locator("#saved")).to_be_in_viewport()
    expect(page.locator("#heading")).to_contain_text("Millbrook")
    page.locator("#text mark", has_text="Oakley").click()
    expect(page.locator("#saved")).to_have_text("Not saved")

    page.context.set_offline(False)
    expect(page.locator("#tally")).to_have_text("1 of 2")
    assert links_of(exported(page, project, "ann")["walk"])["c1"]["best_url"] == EAST_MILLBROOK


@pytest.mark.parametrize("next_step", ["save again", "reload", "decide another", "discard"])
@on_sqlite_only
def test_a_decision_that_failed_to_save_is_lost_only_if_it_is_discarded(new_page, next_step):
    page = work_as(new_page(), "ann")
    page.on("dialog", lambda dialog: dialog.accept())
    project = create(page, jsonl(WALK))
    open_document(page, project, "walk")
    take_up(page, "Millbrook")
    page.route("**/edits", lambda route: route.abort())
    choose(page, EAST_MILLBROOK)
    expect(page.get_by_role("alert")).to_contain_text("Your last change was not saved")
    page.unroute("**/edits")
    if next_step == "reload":
        page.reload()
    elif next_step == "decide another":
        page.locator("#text mark", has_text="Oakley").click()
        page.keyboard.press("n")
    else:
        page.get_by_role("button", name=next_step).click()
    decided = {"decide another": 2, "discard": 0}.get(next_step, 1)
    expect(page.locator("#tally")).to_have_text(f"{decided} of 2")
    link = links_of(exported(page, project, "ann")["walk"])["c1"]
    assert (link and link["best_url"]) == (EAST_MILLBROOK if decided else None)


@on_sqlite_only
def test_an_answer_that_is_lost_on_the_way_back_loses_no_later_decision(new_page):
    page = work_as(new_page(), "ann")
    open_document(page, create(page, jsonl(WALK)), "walk")
    held = []
    page.route("**/edits", lambda route: held.append(route))
    take_up(page, "Millbrook")
    with page.expect_request("**/edits"):
        choose(page, EAST_MILLBROOK)
    page.locator("#text mark", has_text="Oakley").click()
    page.keyboard.press("n")
    expect(page.locator("#saved")).to_have_text("Saving…")
    [first] = held
    first.fetch()
    first.fulfill(body="<html>Sign in to the hotel's network")
    expect(page.get_by_role("alert")).to_contain_text("answer did not arrive. Your last 2 changes")
    page.unroute("**/edits")
    page.get_by_role("button", name="Save again").click()
    expect(page.locator("#tally")).to_have_text("2 of 2")
    settle(page)


def test_a_double_click_decides_one_cluster(new_page):
    page = work_as(new_page(), "ann")
    project = create(page, b"place\nXyzzy\nPlugh\nFrobozz\n", "t.csv")
    page.get_by_role("link", name="Start reviewing").click()
    for decided, button in enumerate(["Not found", "Accept"], 1):
        page.get_by_role("button", name=button).click()
        expect(page.locator("#tally")).to_have_text(f"{decided} of 3")
        settle(page)
        # The second click comes once the next cluster is under the pointer.
        page.get_by_role("button", name=button).hover()
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
        assert sum("link" in row["clusters"][0] for row in exported(page, project, "ann").values()) == decided
    page.get_by_role("button", name="Not found").click()
    expect(page.locator("#tally")).to_have_text("3 of 3")


def sign_in(page):
    page.get_by_label("Name").fill("ann")
    page.get_by_label("Password").fill("correct horse")
    with page.expect_navigation():
        page.get_by_role("button", name="Sign in").click()


def test_an_ended_session_leads_to_sign_in_and_back_with_nothing_lost(new_page, world, new_db):
    with open_projects(new_db) as engine, serving(world, new_db) as served:
        add_account(engine, "ann", "correct horse")
        page = new_page(base_url=served.url)
        page.goto("/")
        sign_in(page)
        page.get_by_label("Text to link").fill(TEXT)
        revoke_all_tokens(engine, "ann")
        page.get_by_role("button", name="Link").click()
        sign_in_again(page)
        expect(page.get_by_label("Text to link")).to_have_value(TEXT)

        project = create(page, jsonl(WALK, TRIP))
        open_document(page, project, "walk")
        take_up(page, "Millbrook")
        desk = page.url
        revoke_all_tokens(engine, "ann")
        choose(page, EAST_MILLBROOK)
        sign_in_again(page)
        expect(page.locator("#tally")).to_have_text("1 of 5")
        assert page.url == desk
        assert links_of(exported(page, project, "ann")["walk"])["c1"]["best_url"] == EAST_MILLBROOK

        remove_account(engine, "ann")
        page.goto(project)
        expect(page.get_by_role("alert")).to_contain_text("has no account")
        assert page.request.get("/api/projects").status == 401


def sign_in_again(page):
    expect(page.locator("main")).to_contain_text("Your session has ended")
    expect(page.locator("body")).not_to_contain_text("token")
    sign_in(page)
