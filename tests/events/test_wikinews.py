import bz2
import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from geolinker.disk import files
from geolinker.errors import InputError
from geolinker.events.storylines.markup import Markup
from geolinker.events.storylines.wikinews import read_pages
from tests.events.builders import dump, page, run, wikitext

ARTICLE = """{{Dateline|date=May 9, 2011|location=Orn}}
{{Norway}}
[[File:Ferry.jpg|thumb|The [[ferry]] in 2009]]
An '''inquiry''' into the {{w|Ferry|ferry}} accident off [[w:Orn|Orn]] opened<ref>A note</ref> on Monday.
<!-- [[Category:Hidden]] -->
=== The wreck ===
It lies {{convert|40|m}} down, [https://example.org divers] &amp; {{w|sonar}} found.

{{haveyoursay}}
==Related News ==
*{{Wikinews|title=Ferry sinks|date=May 2, 2011}}
*{{wikinews|ferry_raised#Top|May 4, 2011}}
* [[Old name|The captain]]

== Sources ==
*{{source|url=https://example.org|title=[[Not related]]}}

{{Publish}}
[[Category:Disasters and accidents|Ferry]] [[category: norway]] [[Category:May 9, 2011]] [[de:Fähre]]
"""
PAGES = dump(
    page(1, "Inquiry opens", ARTICLE),
    page(2, "Ferry sinks", wikitext(["Draft", "Loop", "Ferry sinks", "Missing"])),
    page(3, "Ferry raised", wikitext(status="[[Category:Published]]")),
    page(4, "Captain held", wikitext()),
    page(5, "Old name", "#REDIRECT [[Middle name]]"),
    page(6, "Middle name", "", redirect="Captain held"),
    page(7, "Loop", "#redirect [[Loop]]"),
    page(8, "Draft", wikitext(status="{{develop}} <!-- {{publish}} --> <nowiki>{{publish}}</nowiki>")),
    page(9, "Talk:Ferry sinks", wikitext(), ns=1),
    page(10, "Not related", wikitext()),
)


def read(tmp_path, content, name="dump.xml"):
    (tmp_path / name).write_bytes(content)
    return read_pages([tmp_path / name])


@pytest.mark.parametrize(
    "pack", [bytes, bz2.compress, lambda xml: bz2.compress(xml[:99]) + bz2.compress(xml[99:])]
)
def test_published_articles_are_kept_with_their_links_resolved(tmp_path, pack):
    pages = read(tmp_path, pack(PAGES))
    assert {id: each.related for id, each in pages.items()} == {
        "1": {"2", "3", "4"}, "2": set(), "3": set(), "4": set(), "10": set(),
    }  # fmt: skip


def test_an_article_has_its_date_categories_and_clean_text(tmp_path):
    inquiry = read(tmp_path, PAGES)["1"]
    article = inquiry.article()
    assert inquiry.categories == ["Disasters and accidents", "Norway"]
    assert (article.title, article.date) == ("Inquiry opens", datetime.date(2011, 5, 9))
    assert article.text.startswith("Title: Inquiry opens\n\nDate: May 9, 2011\n\n")
    assert [article.text[start:end] for start, end in article.sentences] == [
        "An inquiry into the ferry accident off Orn opened on Monday.",
        "It lies 40 m down, divers & sonar found.",
    ]


def test_parsed_articles_read_back_as_the_dump_did(tmp_path):
    pages = read(tmp_path, PAGES)
    assert run("articles", tmp_path / "dump.xml", "-o", tmp_path / "parsed.jsonl").exit_code == 0
    again = read_pages([tmp_path / "parsed.jsonl"])
    assert [(p.article(), p.related, p.categories) for p in again.values()] == [
        (p.article(), p.related, p.categories) for p in pages.values()
    ]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (PAGES[:-200], "dump.xml", "not a whole MediaWiki XML dump"),
        (bz2.compress(PAGES)[:-20], "dump.xml.bz2", "cut short"),
        (b"", "dump.xml", "not a whole"),
        (b"<html><p>Not found</p></html>", "dump.xml", "no published article"),
        (b'{"id": 1, "title": "A", "text": ""}\n{"id": 2}', "a.jsonl", "line 2.*title"),
        (
            b'{"id": 1, "title": "A", "text": "", "date": "01/02/2024"}',
            "a.jsonl",
            "line 1.*day or month first",
        ),
    ],
)
def test_a_damaged_file_is_refused_by_name(tmp_path, content, name, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(tmp_path, content, name)


def test_the_latest_revision_counts(tmp_path):
    older = "<revision><text>{{develop}} An old draft.</text></revision><revision>"
    [only] = read(tmp_path, dump(page(1, "A", wikitext()).replace("<revision>", older))).values()
    assert only.date_and_body()[1] == "A ferry sank."


@pytest.mark.parametrize(
    ("filler", "message"),
    [("<a/>" * 2**18, "within the limit of 8 MiB"), (page(1, "A", "x" * 2**20), "500 times its size")],
    ids=["one endless page", "endless pages"],
)
def test_a_bzip2_bomb_is_refused(tmp_path, monkeypatch, filler, message):
    monkeypatch.setattr(files, "MAX_WHOLE_BYTES", 2**24)
    with pytest.raises(InputError, match=message):
        read(tmp_path, bz2.compress(b"<mediawiki>") + bz2.compress(filler.encode()) * 40, "dump.xml.bz2")


@pytest.mark.parametrize("unclosed", ["{{a|[[b|", "<b>", "<span "])
def test_a_page_of_unclosed_markup_is_refused_by_title(tmp_path, unclosed):
    with pytest.raises(InputError, match=r"page 'Knot'.*limit of 500"):
        read(tmp_path, dump(page(1, "Knot", "}}]]</b>" * 3000 + unclosed * 3000 + wikitext())))


def test_a_long_page_of_sound_markup_is_read(tmp_path):
    line = '{{w|Orn}} [[ferry]]<br><ref name="a"/><B>sank</b>\n'
    assert list(read(tmp_path, dump(page(1, "Long", line * 3000 + wikitext())))) == ["1"]


def test_an_output_name_of_another_format_is_refused(tmp_path):
    (tmp_path / "dump.xml").write_bytes(PAGES)
    assert "end the name in .jsonl" in run("articles", tmp_path / "dump.xml", "-o", tmp_path / "a.csv").stderr


def test_a_dump_cannot_read_other_files(tmp_path):
    (tmp_path / "secret").write_text("secret")
    doctype = f'<!DOCTYPE m [<!ENTITY x SYSTEM "{(tmp_path / "secret").as_uri()}">]>'.encode()
    with pytest.raises(InputError, match="not a whole"):
        read(tmp_path, doctype + PAGES.replace(b"A ferry", b"&x;"))


PIECES = [
    "{{", "}}", "[[", "]]", "|", "=", "\n", "== See also ==", "w", "date", "wikinews",
    "<ref>", "</ref>", "<br>", "''", "&#1;", "&#xD800;", "[http://a b]", "x",
]  # fmt: skip


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_markup_gives_text_without_blank_lines(text):
    markup = Markup(text)
    body = markup.date_and_body()[1]
    assert body.encode().strip() == body.encode()
    assert "\n\n" not in body
    assert all(title in text for title in markup.related_titles())
