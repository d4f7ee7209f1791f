"""Event annotation as its annotators and its manager meet it."""

import pytest
from playwright.sync_api import expect

from geolinker.events.formats.reading import read_corpus
from tests.events.builders import NEWS
from tests.events.test_annotation import DOCUMENTS, FILE, MEMBER, SAME
from tests.web.browsing import downloaded, settle, work_as


@pytest.fixture
def page(new_page):
    page = work_as(new_page(), "ann")
    page.on("dialog", lambda dialog: dialog.accept())
    return page


def create(page, annotators="ann"):
    """The addresses of a project and of its one task."""
    files = {"name": "a.jsonl", "mimeType": "text/plain", "buffer": FILE}
    form = {"name": "Pier", "annotators": annotators, "files": files}
    project = f"/events/{page.request.post('/api/events', multipart=form).json()['id']}"
    return project, page.request.get(f"{project}/next", max_redirects=0).headers["location"]


def vote(page, task, name, *links, revision=0):
    sheet = {"annotator": name, "revision": revision, "finished": True, "links": links}
    assert work_as(page, name).request.put(f"/api{task}", data=sheet).ok
    work_as(page, "ann")


def open_task(page):
    _, task = create(page)
    page.goto(task)
    settle(page)
    return task


def stored_answers(page, task):
    settle(page)
    return [link["answers"] for link in page.request.get(f"/api{task}").json()["sheet"]["links"]]


def pick(page, words, keys=""):
    page.locator("#right").get_by_role("button", name=words).click()
    page.keyboard.type(keys)


def upload(page, name, content):
    page.goto("/events")
    page.set_input_files("[name=files]", {"name": name, "mimeType": "text/plain", "buffer": content})
    page.fill("[name=name]", "News")
    page.get_by_role("button", name="Create").click()


def test_four_answers_save_a_link_and_fewer_are_not_left_behind(page, assert_accessible):
    task = open_task(page)
    assert page.inner_text("#left") == DOCUMENTS[0].text
    pick(page, "collapse", "11")
    expect(page.locator("#saved")).to_have_text("Not saved")
    page.click("#next")
    pick(page, "foundered")
    expect(page.locator(".asked")).to_have_text("collapse")
    assert_accessible(page)
    page.keyboard.type("13")
    pick(page, "foundered", "2222")
    page.click("#next")
    assert stored_answers(page, task) == [[0, 0, 0, 2], [1, 1, 1, 1]]
    page.click("#previous")
    page.locator("#links").get_by_role("button", name="foundered").click()
    page.get_by_role("button", name="Remove the link").click()
    assert stored_answers(page, task) == [[0, 0, 0, 2]]


def test_the_keys_go_where_they_are_expected_to(page):
    task = open_task(page)
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".asked")).to_have_text("foundered")
    page.get_by_role("group", name="Same place?").get_by_text("overlapping").click()
    page.keyboard.type("34")
    page.get_by_text("no, identical").click()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#left .current")).to_have_text("sank")
    assert stored_answers(page, task) == [[1, 2, 3, 2]]
    assert page.locator(".mention[tabindex='0']").count() == 2


def test_a_link_that_fails_to_save_is_kept_through_a_reload(page):
    task = open_task(page)
    page.route("**/api/**", lambda route: route.abort())
    pick(page, "collapse", "1113")
    page.click("#finish")
    expect(page.locator("#saved")).to_have_text("Not saved")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("could not be loaded")
    page.unroute("**/api/**")
    page.get_by_role("button", name="Try again").click()
    assert stored_answers(page, task) == [[0, 0, 0, 2]]


def test_finishing_goes_on_to_the_next_pair_once_it_is_saved(page):
    open_task(page)
    page.route("**/api/**", lambda route: route.abort())
    page.click("#finish")
    expect(page.locator("#saved")).to_have_text("Not saved")
    page.unroute("**/api/**")
    page.get_by_role("button", name="Save again").click()
    expect(page.get_by_text("Nothing is left for you")).to_be_visible()


def test_unsaved_work_on_a_pair_that_is_no_longer_ours_is_not_dropped_in_silence(page):
    task = open_task(page)
    page.route("**/api/**", lambda route: route.abort())
    pick(page, "collapse", "1113")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.unroute("**/api/**")
    page.request.put(f"/api{task.partition('/tasks')[0]}/annotators", data={"annotators": "bob"})
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("annotators. Your last change was not saved")
    page.get_by_role("button", name="Discard").click()
    expect(page.get_by_role("alert")).to_contain_text("needs no vote from you")


def test_rulings_are_saved_in_order_and_say_when_they_are_not(page, assert_accessible):
    project, task = create(page, "ann, bob")
    vote(page, task, "ann", MEMBER), vote(page, task, "bob")
    page.goto(project)
    expect(page.locator("#unsettled")).to_have_text("1")
    page.get_by_role("link", name="Settle the next").click()
    page.wait_for_url("**/rulings")
    held = []
    page.route("**/api/**", lambda route: held.append(route))
    with page.expect_request("**/api/**"):
        page.select_option("[name=label]", "partial")
    page.select_option("[name=partial_type]", "subevent")
    expect(page.locator("#saved")).to_have_text("Saving…")
    [first] = held
    first.abort()
    expect(page.locator("#saved")).to_have_text("Not saved")
    assert_accessible(page)
    page.unroute("**/api/**")
    page.get_by_role("button", name="Save again").click()
    expect(page.locator("#saved")).to_have_text("Saved")
    vote(page, task, "ann", revision=1)
    page.reload()
    assert [each.input_value() for each in page.locator("select").all()] == ["partial", "subevent"]
    page.goto(project)
    expect(page.locator("#unsettled")).to_have_text("0")


def test_a_mistyped_name_is_put_right_and_the_rule_stays_with_the_project(page, assert_accessible, tmp_path):
    project, task = create(page, "ann, bbo")
    elsewhere = SAME | {"answers": [2, 0, 0, 2]}
    vote(page, task, "ann", elsewhere, MEMBER)
    page.goto(project)
    expect(page.locator(".member").first).to_contain_text("bbo 0 finished, of a share of 1 · has not started")
    page.get_by_text("Change the annotators").click()
    page.get_by_role("textbox", name="Annotators").fill("ann, bob")
    page.get_by_role("button", name="Share out the work").click()
    expect(page.locator(".member").first).to_contain_text("bob")
    vote(page, task, "bob", elsewhere)
    with page.expect_navigation():
        page.select_option("#rule", "authors")
    page.get_by_role("link", name="Adjudicate").click()
    page.get_by_role("link", name="Pier").click()
    expect(page.locator("#rule")).to_have_value("authors")
    assert_accessible(page)
    downloaded(page, page.get_by_text("Download the finished")).save_as(tmp_path / "pier.zip")
    corpus = read_corpus(tmp_path / "pier.zip")
    assert ([link.identity for link in corpus.links.values()], len(corpus.vague)) == (["partial"], 1)
    upload(page, "pier.zip", (tmp_path / "pier.zip").read_bytes())
    expect(page.get_by_text("The corpus has 1 link")).to_be_visible()


def test_a_table_of_articles_is_read_and_what_is_left_out_is_named(page):
    upload(page, "places.csv", b"town,size\nOrn,3\n")
    expect(page.locator("#create [role=status]")).to_contain_text("no column of articles is called text")
    texts = {name: (NEWS / f"{name}.txt").read_text() for name in ("fire-1", "fire-2")}
    texts |= {"choir": "A choir sang hymns and won a prize.", "blank": ""}
    rows = "".join(f'{id};"{text}"\n' for id, text in texts.items())
    upload(page, "news.csv", f"ID;Body\n{rows}".encode("cp1252"))
    expect(page.get_by_text("shares a storyline with: choir")).to_be_visible()
    expect(page.get_by_text("Left out 1 row with no text: news.csv, line")).to_be_visible()
    page.get_by_role("link", name="Annotate").click()
    settle(page)
    page.click("#finish")
    expect(page.get_by_text("Nothing is left for you")).to_be_visible()
