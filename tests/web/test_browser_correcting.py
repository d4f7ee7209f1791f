"""The form from input to a corrected result, with nothing of the user's lost on the way."""

import json
from base64 import b64encode

import openpyxl
import pytest
from playwright.sync_api import expect

from bench.serving import serving
from geolinker import Linker
from geolinker.ingest.pipeline import ingest
from tests.web.browsing import (
    TEXT,
    card,
    cluster,
    downloaded,
    exported,
    link_text,
    rows_of,
    search,
    select_words,
    work_as,
)
from tests.web.support import CASTLE, EAST_MILLBROOK, STATION, TRIP, WEST_MILLBROOK, jsonl, workbook

MARKED = "#text mark"


def drop(page, name, content):
    page.evaluate(
        """([name, base64]) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))], name));
            document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }""",
        [name, b64encode(content).decode()],
    )


def paste(field, text):
    field.evaluate(
        """(field, text) => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text", text);
            field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
        }""",
        text,
    )


def download(page, label):
    return downloaded(page, page.get_by_role("button", name=f"Download {label}"))


def test_a_result_is_corrected_downloaded_and_kept(new_page, assert_accessible):
    page = work_as(new_page(), "ann")
    link_text(page, TEXT + " We waited at ac.")
    page.locator(MARKED, has_text="Millbrook").click()
    card(page, EAST_MILLBROOK).get_by_role("button", name="Choose").click()
    expect(cluster(page, "Millbrook").get_by_role("img", name="decided")).to_be_visible()

    page.locator(MARKED, has_text="Alderton").click()
    page.get_by_role("button", name="Not a place").click()
    expect(page.locator(MARKED)).to_have_text(["Greystone Castle", "Millbrook"])
    page.locator(MARKED, has_text="Greystone").click()
    page.keyboard.press("x")
    expect(page.locator(MARKED)).to_have_text(["Millbrook"])
    page.get_by_role("button", name="Undo").click()

    select_words(page, "ac")
    page.get_by_label("Type of the new mention").select_option("FAC_NAME")
    page.get_by_role("button", name="Add mention").click()
    expect(page.locator(f"{MARKED}.selected")).to_have_text("ac")
    search(page, "Alderton Central")
    assert_accessible(page)
    card(page, STATION).get_by_role("button", name="Choose").click()
    expect(page.locator("#verdict")).to_contain_text("Decided by ann")

    page.reload()
    answers = [(row["link_best_url"], row["reviewed_by"]) for row in rows_of(download(page, "CSV"))]
    assert answers == [(CASTLE, ""), (EAST_MILLBROOK, "ann"), (STATION, "ann")]
    assert "GeoMap" in download(page, "Page").path().read_text()

    page.get_by_role("button", name="Keep as a project").click()
    page.get_by_label("The project's name").fill("My trip")
    page.get_by_role("button", name="Make the project").click()
    expect(page.get_by_role("heading", name="My trip")).to_be_visible()
    kept = exported(page, page.url, "ann")["text"]["clusters"]
    assert [each.get("link", {}).get("best_url") for each in kept] == [None, EAST_MILLBROOK, STATION]


def test_neither_the_example_nor_a_reload_erases_the_text(new_page):
    page = new_page()
    page.goto("/")
    page.get_by_label("Text to link").fill("My own words")
    page.get_by_label("Near").fill("Oakley")
    page.reload()
    expect(page.get_by_label("Text to link")).to_have_value("My own words")
    for _ in range(2):
        with page.expect_response("**/api/form/link"):
            page.get_by_role("button", name="Try an example").click()
        expect(page.locator("#text")).to_contain_text("We arrived in")
        page.reload()
    page.get_by_role("button", name="Back to yours").click()
    expect(page.get_by_label("Text to link")).to_have_value("My own words")
    expect(page.get_by_label("Near")).to_have_value("Oakley")
    expect(page.get_by_role("button", name="Back to yours")).to_be_hidden()


def test_the_corrections_download_as_a_table_that_a_later_run_keeps(new_page, world, tmp_path):
    page = new_page()
    link_text(page)
    expect(page.get_by_role("button", name="Download Corrections")).to_be_hidden()
    page.locator(MARKED, has_text="Millbrook").click()
    page.keyboard.press("n")
    expect(page.locator("#verdict")).to_contain_text("Decided")
    page.locator(MARKED, has_text="Alderton").click()
    page.get_by_role("button", name="Not a place").click()
    download(page, "Corrections").save_as(tmp_path / "corrections.csv")
    with Linker(world, corrections=tmp_path / "corrections.csv") as linker:
        tags = [linker.link_name(name).tag for name in ("Millbrook", "Alderton", "Greystone Castle")]
    assert tags == ["NOT_FOUND", "NOT_FOUND", "MATCH"]


def test_linking_again_keeps_corrections_or_asks(new_page):
    page, questions = new_page(), []
    page.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.dismiss()))
    link_text(page)
    page.locator(MARKED, has_text="Alderton").click()
    page.keyboard.press("x")
    expect(page.locator(MARKED)).to_have_count(2)
    page.get_by_role("button", name="Edit").click()
    page.get_by_label("Within").fill("12,44,14,46")
    page.get_by_role("button", name="Link").click()
    expect(cluster(page, "Greystone")).to_contain_text("NOT_FOUND")
    expect(page.locator(MARKED)).to_have_count(2)

    page.get_by_role("button", name="Edit").click()
    page.get_by_label("Text to link").fill("Oakley")
    page.get_by_role("button", name="Link").click()
    assert ["corrections" in question for question in questions] == [True]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "We left Alderton. We stayed in Xyzzyville.",
            {"Alderton": "none solid", "Xyzzyville": "underline dotted"},
        ),
        ("We drove to Millbrook.", {"Millbrook": "underline wavy"}),
    ],
)
def test_doubtful_and_unfound_words_look_different_from_sure_ones(new_page, text, expected):
    page = new_page()
    link_text(page, text)
    expect(page.locator(MARKED)).to_have_text(list(expected))
    underlines = page.locator(MARKED).evaluate_all(
        "marks => marks.map(getComputedStyle).map((s) => s.textDecorationLine + ' ' + s.textDecorationStyle)"
    )
    assert underlines == list(expected.values())


def test_a_common_noun_is_not_counted_as_not_found(new_page):
    page = new_page()
    page.goto("/")
    drop(page, "trip.jsonl", jsonl(TRIP))
    expect(cluster(page, "a cafe")).to_contain_text("NOT_FOUND")
    expect(page.locator("#count")).to_have_text("2 of 2 found")


def test_a_dropped_table_is_corrected_and_comes_back_as_a_workbook(new_page):
    page = work_as(new_page(), "ann")
    page.goto("/")
    drop(page, "visits.xlsx", workbook({"A": [["place", "depth"], ["Millbrook", -19.67], ["Millbrook", 2]]}))
    expect(page.locator("#preview td").nth(1)).to_have_text("Millbrook")
    page.get_by_role("button", name="Link").click()
    for position, url in enumerate([EAST_MILLBROOK, WEST_MILLBROOK]):
        page.locator(".summary").nth(position).click()
        card(page, url).get_by_role("button", name="Choose").click()
        expect(page.locator(".done")).to_have_count(position + 1)
    page.reload()
    saved = download(page, "XLSX")
    with saved.path().open("rb") as content:
        rows = [row[:4] for row in openpyxl.load_workbook(content).active.values]
    assert (saved.suggested_filename, rows[1:]) == (
        "visits-links.xlsx",
        [("Millbrook", -19.67, "MATCH", EAST_MILLBROOK), ("Millbrook", 2, "MATCH", WEST_MILLBROOK)],
    )

    page.get_by_role("button", name="Keep as a project").click()
    page.get_by_role("button", name="Make the project").click()
    saved = downloaded(page, page.get_by_role("link", name="CSV of gold"))
    assert list(rows_of(saved)[0].values())[:4] == [
        "Millbrook",
        "-19.67",
        "MATCH",
        EAST_MILLBROOK,
    ]


def test_dropped_documents_are_linked_at_once_with_progress_shown(new_page):
    page, waiting = new_page(), []
    page.route("**/api/form/files", lambda route: waiting.append(route))
    page.route(
        "**/api/progress/*", lambda route: route.fulfill(json={"doing": "Linking", "done": 1, "total": 2})
    )
    page.goto("/")
    texts = [{"id": "first", "text": TEXT}, {"id": "second", "text": "We went to Oakley."}]
    drop(page, "notes.jsonl", "\n".join(map(json.dumps, texts)).encode())
    expect(page.locator("#working")).to_have_text("Linking: 1 of 2")
    while not waiting:
        page.wait_for_timeout(20)
    waiting[0].continue_()
    expect(page.locator(MARKED)).to_have_count(3)
    expect(page.locator("#working")).to_be_hidden()
    page.get_by_label("Document", exact=True).select_option("second")
    expect(page.locator(MARKED)).to_have_text(["Oakley"])


def test_a_table_too_long_for_the_form_becomes_a_project(new_page):
    page = new_page()
    page.goto("/")
    drop(page, "long.csv", b"place\n" + b"Alderton\n" * 2001)
    expect(page.locator("#preview table")).to_be_visible()
    page.get_by_role("button", name="Link").click()
    page.get_by_role("button", name="Make it a project").click()
    expect(page.locator(".member").first).to_contain_text("0 of 2001")


def test_names_are_typed_and_pasted_as_in_a_spreadsheet(new_page):
    page = new_page()
    page.goto("/")
    page.get_by_role("button", name="Names").click()
    names, aliases = (
        page.get_by_label("Names of one place"),
        "The Old Keep of the Earls, on the Hill above the Silver River; Greystone Castle",
    )
    names.fill(aliases)
    page.keyboard.press("Enter")
    expect(names.last).to_be_focused()
    assert names.first.evaluate("field => field.scrollHeight <= field.clientHeight"), "its end is cut off"
    paste(names.last, "Millbrook\t12,44,14,46\tloc\nMillbrook\t7,48,9,50\tvillage\n")
    expect(page.get_by_label("Country or region").nth(2)).to_have_value("7,48,9,50")
    page.get_by_role("button", name="Link").click()
    expect(page.locator(".aliases")).to_contain_text("Greystone Castle")
    answers = [(row["link_best_url"], row["area"]) for row in rows_of(download(page, "CSV"))]
    assert answers == [(CASTLE, ""), (EAST_MILLBROOK, "12,44,14,46"), (WEST_MILLBROOK, "7,48,9,50")]

    paste(names.last, "id\tplace\tday\twho\n1\tOakley\t2\tme\n")
    expect(page.locator("#preview th")).to_have_text(["Line", "id", "place", "day", "who"])


def test_on_a_phone_a_tapped_word_s_answer_is_in_view(new_page):
    page = new_page(390, 844)
    link_text(page, "".join(f"We left Greystone Castle for Place{'x' * n} Hotel. " for n in range(12)) + TEXT)
    page.locator(MARKED, has_text="Millbrook").click()
    for shown in (page.locator("#verdict"), page.locator("#accept"), page.locator(f"{MARKED}.selected")):
        expect(shown).to_be_in_viewport(ratio=1)
    expect(page.locator("#map")).to_be_in_viewport(ratio=0.99)


def test_of_own_places_that_share_a_url_the_chosen_one_is_kept(new_page, tmp_path):
    rows = "".join(f"Acme Store,https://acme.example/,{lat},7\n" for lat in (40, 50))
    (tmp_path / "own.csv").write_text("name,url,lat,lon\n" + rows)
    ingest([tmp_path / "own.csv"], str(tmp_path / "own.db"))
    with serving(tmp_path / "own.db", tmp_path / "projects.db") as served:
        page = new_page(base_url=served.url)
        page.goto("/")
        page.get_by_role("button", name="Names").click()
        paste(page.get_by_label("Names of one place"), "Acme Store\nAcme Store")
        page.get_by_role("button", name="Link").click()
        for position in (0, 1):
            page.locator(".summary").nth(position).click()
            page.locator(".candidate").nth(position).get_by_role("button", name="Choose").click()
            expect(page.locator(".done")).to_have_count(position + 1)
            expect(page.locator(".candidate.best")).to_have_count(1)
        chosen = {float(row["link_lat"]) for row in rows_of(download(page, "CSV"))}
    assert chosen == {40, 50}
