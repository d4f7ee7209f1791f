from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from geolinker.documents.model import Mention
from geolinker.documents.passages import page_of
from geolinker.documents.reading import read_documents
from geolinker.documents.segments import paragraphs_of
from geolinker.errors import InputError
from tests.documents.samples import docx, epub, pdf, run


def read(folder, name, content):
    (folder / name).write_bytes(content)
    [document] = read_documents([folder / name])
    return document


def page_with(document, words):
    return page_of(document, Mention("m", document.text.index(words)))


def test_a_pdf_keeps_its_pages_and_mends_its_broken_words(tmp_path, caplog):
    document = read(tmp_path, "a.pdf", pdf("We left Hel-\nsinki for Baden-\nBaden.", "", "Then Zürich."))
    assert document.text.split() == ["We", "left", "Helsinki", "for", "Baden-Baden.", "Then", "Zürich."]
    assert (page_with(document, "Helsinki"), page_with(document, "Then")) == ("1", "3")
    assert "no text on 1 page, blank or scanned: 2" in caplog.text


@pytest.mark.parametrize(("end", "start"), [("Burg", "Gutenberg"), ("Burg Guten-\n- 1 -", "2\nberg")])
def test_a_paragraph_runs_on_across_a_pdfs_lines_and_pages(tmp_path, end, start):
    first = "We came from Zürich to Va-\nduz on Monday and slept at the Hotel\nLöwen. Then we walked to "
    document = read(tmp_path, "a.pdf", pdf(first + end, f"{start} and took the bus to Schaan."))
    assert "to Vaduz on Monday" in " ".join(document.text.split())
    assert "to Burg Gutenberg and" in " ".join(document.text.split())
    assert len(paragraphs_of(document)) == 1
    assert page_with(document, "Schaan") == "2"


def test_a_docx_names_the_words_in_its_margins(tmp_path, caplog):
    content = docx(
        f"<w:p>{run('Oslo')}</w:p>", header1="Hotel Adler, Vaduz", footer1="12", comments="Or Bern?"
    )
    assert read(tmp_path, "a.docx", content).text == "Oslo"
    assert caplog.text.endswith("Left out: the header 'Hotel Adler, Vaduz', the comment 'Or Bern?'\n")


def test_a_docx_gives_its_tables_and_notes_but_not_what_was_deleted(tmp_path):
    deleted = "<w:del><w:r><w:delText>Rome</w:delText></w:r></w:del>"
    bold = "<w:r><w:rPr><w:b/></w:rPr><w:t>Va</w:t></w:r>"
    note = '<w:r><w:footnoteReference w:id="1"/></w:r>'
    cells = "".join(f"<w:tc><w:p>{run(name)}</w:p></w:tc>" for name in ("Oslo", "Bern"))
    body = f"<w:p>{bold}{run('duz')}{deleted}{note}</w:p><w:tbl><w:tr>{cells}</w:tr></w:tbl>"
    text = read(tmp_path, "a.docx", docx(body, "Near Schaan.")).text
    assert text.split() == ["Vaduz[1]", "Oslo", "Bern", "Near", "Schaan."]


def test_html_gives_what_a_reader_sees(tmp_path):
    html = (
        "<meta charset='iso-8859-2'><style>p {}</style><script>Rome</script><!-- Bern -->"
        "<p><b>Ł</b>ódź &amp;\n Hel&shy;sinki</p>"
        "<table><tr><td>Oslo<td><ruby>&#x4eac;<rt>kyo</rt></ruby></table>"
    )
    assert read(tmp_path, "a.html", html.encode("iso-8859-2")).text == "Łódź & Helsinki\n\nOslo\n\n京"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<a>Vaduz</a>'s <a>Zürich</a>-Oerlikon", "Vaduz's Zürich-Oerlikon"),
        ("<a>京都</a>駅", "京都駅"),
        ("Zürich<sup><a>12</a></sup> on the 1<sup>st</sup>", "Zürich[12] on the 1st"),
        ("<a>Mauren</a><a>Planken</a>", "Mauren | Planken"),
        ("<ul><li>Triesen<li>Gamprin</ul>", "Triesen\n\nGamprin"),
        ("Bern<del>Paris</del><template>Rome</template><noscript>Oslo</noscript>", "Bern"),
    ],
)
def test_markup_neither_splits_a_name_nor_joins_two(tmp_path, html, text):
    assert read(tmp_path, "a.html", f"<html><body>{html}</body></html>".encode()).text == text


def test_a_page_with_no_label_is_not_counted_as_the_one_before(tmp_path):
    breaks = [f"<span epub:type='pagebreak' {attribute}/>" for attribute in ("title='7'", "id='page8'", "")]
    document = read(tmp_path, "a.epub", epub("<p>{}Oslo {}Rome {}Bern</p>".format(*breaks)))
    assert [page_with(document, name) for name in ("Oslo", "Rome", "Bern")] == ["7", "8", "?"]


def test_an_epub_is_read_in_order_with_its_printed_pages(tmp_path):
    content = epub(
        "<p>From Oslo <span epub:type='pagebreak' title='12'/>to Rome.</p>", "<p>K&auml;mp&nbsp;Inn</p>"
    )
    document = read(tmp_path, "a.epub", content)
    assert document.text.split() == ["From", "Oslo", "to", "Rome.", "Kämp", "Inn"]
    assert (page_with(document, "Oslo"), page_with(document, "Rome")) == (None, "12")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", pdf(""), "run it through OCR"),
        ("a.pdf", b"<p>Oslo</p>", "not a readable PDF"),
        ("a.docx", b"Oslo", "not a readable DOCX"),
        ("a.epub", docx(""), "not a readable EPUB"),
    ],
    ids=range(4),
)
def test_a_fault_is_named(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read(tmp_path, name, content)


SAMPLES = {
    "a.pdf": pdf("Oslo"),
    "a.docx": docx(f"<w:p>{run('Oslo')}</w:p>"),
    "a.epub": epub("Oslo"),
    "a.html": b"<p>Oslo",
}


@given(st.sampled_from(list(SAMPLES)), st.integers(0, 2000), st.binary(min_size=1, max_size=6))
def test_damage_gives_a_text_or_an_input_error(scratch, name, at, noise):
    content = SAMPLES[name]
    at %= len(content)
    with suppress(InputError):
        assert isinstance(read(scratch, name, content[:at] + noise + content[at + len(noise) :]).text, str)
