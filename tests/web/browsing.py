"""What a person does in the browser, for the browser tests."""

import csv
import json
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

TEXT = "We left Alderton and climbed to Greystone Castle. Then we drove to Millbrook."
# For the desk's own behaviour, where what it stores is tested on both stores without a browser.
on_sqlite_only = pytest.mark.parametrize("store", ["sqlite"], scope="module")


def work_as(page, name):
    page.request.post("/signin", form={"name": name}, max_redirects=0)
    return page


def link_text(page, text=TEXT, address="/"):
    page.goto(address)
    page.get_by_label("Text to link").fill(text)
    page.get_by_role("button", name="Link").click()
    expect(page.locator("#text")).to_be_visible()


def cluster(page, name):
    """An item of the form's list."""
    return page.locator(".cluster").filter(has=page.locator(".summary", has_text=name))


def choose_file(page, content, file):
    page.get_by_label("Files").set_input_files({"name": file, "mimeType": "text/plain", "buffer": content})


def start_project(page):
    page.get_by_role("button", name="Import and link").click()
    expect(page.get_by_role("heading", name="Progress and export")).to_be_visible()
    return page.url


def create(page, content, file="corpus.jsonl", *, ticked=(), selected=None, annotators=None):
    """`selected` has the option to choose in each select, by its label."""
    page.goto("/projects")
    choose_file(page, content, file)
    for label, option in (selected or {}).items():
        page.get_by_label(label).select_option(option)
    for label in ticked:
        page.get_by_label(label).check()
    if annotators:
        page.get_by_role("textbox", name="Annotators").fill(annotators)
    return start_project(page)


def open_document(page, project, name):
    page.goto(project)
    page.get_by_role("region", name="Your documents").get_by_role("link", name=name, exact=True).click()
    expect(page.locator("#document-name")).to_have_text(name)
    settle(page)


def take_up(page, words):
    settle(page)
    page.locator("#text mark", has_text=words).first.click()


def settle(page):
    expect(page.locator("#saved")).to_have_text("Saved")


def card(page, url):
    return page.locator(f".candidate:has(a[href='{url}'])")


def choose(page, url):
    """Press the number of the candidate with this URL."""
    page.keyboard.press(card(page, url).locator(".pin").inner_text())


def search(page, words):
    page.keyboard.press("/")
    page.keyboard.type(words)
    page.keyboard.press("Enter")
    expect(page.locator("#back")).to_be_visible()


def select_words(page, words):
    page.locator("#text").evaluate(
        """(text, words) => {
            const node = [...text.childNodes].findLast((each) => each.data?.includes(words));
            const start = node.data.indexOf(words);
            getSelection().setBaseAndExtent(node, start, node, start + words.length);
        }""",
        words,
    )


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value


def export(page, project, label):
    page.goto(project)
    return downloaded(page, page.get_by_role("link", name=label, exact=True))


def rows_of(download):
    return list(csv.DictReader(download.path().read_text("utf-8-sig").splitlines()))


def exported(page, project, annotator):
    if page.locator("#saved").count():
        settle(page)
    lines = page.request.get(f"/api{urlsplit(project).path}/export?annotator={annotator}").text().splitlines()
    return {document["id"]: document for document in map(json.loads, lines)}
