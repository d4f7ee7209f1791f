import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from geolinker.documents.formats.tei import Edition
from geolinker.documents.model import Cluster, Link, Mention
from geolinker.errors import InputError

URL = "https://www.openstreetmap.org/node/1"
OPEN = f'<placeName ref="{URL}">'


def tei(body, prolog=""):
    return (
        f"{prolog}<TEI xmlns='http://www.tei-c.org/ns/1.0' xml:lang='en'><teiHeader>Oslo</teiHeader>\r\n"
        f"<text><front>Rome</front><body>{body}</body></text ></TEI>\n"
    )


def read(body, prolog=""):
    return Edition(tei(body, prolog).encode(), "a.xml").document("a")


def linked(content, *spans, link=None):
    """The file after linking these words or offsets, less the credit."""
    edition = Edition(content, "a.xml")
    document = edition.document("a")
    spans = [re.search(span, document.text).span() if isinstance(span, str) else span for span in spans]
    document.mentions = [Mention(str(n), *span) for n, span in enumerate(spans)]
    document.clusters = [
        Cluster("c", [m.id for m in document.mentions], link=link or Link("MATCH", "osm", URL))
    ]
    return edition.with_links(document, new_marks=True)


def without_credit(xml):
    return re.sub("<!-- Place links: .*-->\n", "", xml)


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<head>Day 1</head>\n <p>To\r\n   New <hi>York</hi>.</p>", "Day 1\n\nTo New York."),
        ("<p>New<lb/>Hamp\n<lb break='no'/>\nshire &amp; K&#228;mp</p>", "New Hampshire & Kämp"),
        ("<p>京<lb/>都へ\n  行く</p>", "京都へ行く"),
        ("<p><choice>\n<sic>Vadus</sic>\n<corr>Vaduz</corr></choice><del>x</del><!-- y -->!</p>", "Vaduz!"),
        ("<p>Vaduz<note>A town.</note> at last</p>", "Vaduz\n\nA town.\n\nat last"),
        ("<p><![CDATA[a &amp; <b>]]></p>", "a &amp; <b>"),
        ("<lb/><p> </p>", ""),
    ],
)
def test_the_text_is_the_bodys_reading_text(body, text):
    assert (read(body).text, read(body).lang) == (text, "en")


def test_place_elements_are_mentions_and_their_refs_are_decisions():
    document = read(
        "<p><placeName ref='http://osm.org/node/1'> <settlement>Vaduz</settlement></placeName>, "
        "<placeName ref='#s'>Schaan</placeName>, <placeName ref='#s'>Scana</placeName>, "
        "<name type='place'>Steg</name><placeName/></p>"
    )
    assert [document.text_of(mention) for mention in document.mentions] == [
        "Vaduz",
        "Schaan",
        "Scana",
        "Steg",
    ]
    vaduz, schaan = document.clusters
    assert (vaduz.link.best_url, vaduz.link.review.who) == (URL, "TEI ref")
    assert (schaan.mentions, schaan.link) == (["tei2", "tei3"], None)
    assert document.partly_marked


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        ("<p>Ö &amp; [New\r\n York].</p>", "New York"),
        ("<p><hi>[New York]</hi></p>", "New York"),
        ("<p>to [<hi rend='a>b'>New</hi> <lb/>York]</p>", "New York"),
        ("<p>[<w>New</w> <w><hi>York</hi></w>]<pc>.</pc></p>", "New York"),
        ("<p>[<w>York</w>]</p>", "York"),
        ("<p>[&#197;bo&#x159;] x</p>", "Åboř"),
        ("<p>駅から[京都]へ</p>", "京都"),
        ("<p><hi>to New</hi> York</p>", "New York"),
        ("<p><persName>Paris</persName></p>", "Paris"),
        ("<p><date>York Fair</date></p>", "York"),
        ("<p><title><hi>York</hi></title></p>", "York"),
        ("<p><title><placeName>York</placeName></title></p>", "York"),
        ("<p><name type='person'>Florence</name></p>", "Florence"),
        ("<p><repository>Archives of York</repository></p>", "York"),
        ("<p><placeName key='a'>York</placeName></p>", "York"),
        ("<p><![CDATA[to York now]]></p>", "York"),
        ("<p><placeName ref='#y'>York</placeName></p>", "York"),
    ],
)
def test_a_name_is_wrapped_where_the_markup_allows_and_nothing_else_changes(marked, words):
    plain = marked if "CDATA" in marked else marked.replace("[", "").replace("]", "")
    expected = marked if "CDATA" in marked else marked.replace("[", OPEN).replace("]", "</placeName>")
    assert without_credit(linked(tei(plain).encode(), words).decode()) == tei(expected)


def test_an_existing_element_gains_attributes_and_a_part_is_no_ref():
    link = Link("PART_OF", "osm", URL, confidence=0.8)
    xml = linked(tei("<placeName\ntype='inn'>Adler</placeName>").encode(), "Adler", link=link).decode()
    assert f'<placeName corresp="{URL}" cert="0.80"\ntype=\'inn\'>Adler' in xml
    assert "OpenStreetMap contributors" in xml


@pytest.mark.parametrize("encoding", ["Shift_JIS", "UTF-16", "ISO-8859-2"])
def test_the_encoding_is_kept(encoding):
    name = "Łódź" if "ISO" in encoding else "京都"
    prolog = f'<?xml version="1.0" encoding="{encoding}"?>'
    xml = linked(tei(f"<p>{name}</p>", prolog).encode(encoding), name).decode(encoding)
    assert without_credit(xml) == tei(f"<p>{OPEN}{name}</placeName></p>", prolog)


def test_a_namespace_prefix_is_followed():
    xml = b"<t:TEI xmlns:t='http://www.tei-c.org/ns/1.0'><t:text><t:body><t:p>York</t:p></t:body></t:text></t:TEI>"
    assert b"York</t:placeName>" in linked(xml, "York")


def test_plain_entities_are_read_and_no_dtd_is_fetched():
    prolog = '<!DOCTYPE TEI SYSTEM "absent.dtd" [<!ENTITY ae "&#228;">]>'
    assert read("K&ae;mp&mdash;", prolog).text == "Kämp—"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (tei("&b;", '<!DOCTYPE TEI [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]>'), "the entity b"),
        (tei("&a;", '<!DOCTYPE TEI [<!ENTITY a SYSTEM "other.txt">]>'), "the entity a is external"),
        (tei("<p>"), "line 2: not well-formed XML: mismatched tag"),
        (tei("<hi>" * 1000), "nested deeper"),
        ("<html><body>York</body></html>", "no TEI <body>"),
        ('<?xml version="1.0" encoding="rot13"?><TEI/>', "not in rot13"),
    ],
    ids=range(6),
)
def test_a_fault_is_named(content, cause):
    with pytest.raises(InputError, match=f"a.xml.*{cause}"):
        Edition(content.encode(), "a.xml")


LEAVES = st.sampled_from(
    ["York", "京", " ", "\r\n", "&amp;", "&#32;", "<lb/>", "<lb break='no'/>", "<!--c-->", "é b"]
)
TAGS = st.sampled_from(["hi", "w", "p", "del", "choice", "placeName", "persName"])
BODIES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner, max_size=4).map("".join) | st.builds("<{0}>{1}</{0}>".format, TAGS, inner),
)


@given(st.lists(BODIES, min_size=2).map("".join), st.lists(st.tuples(st.integers(0, 40), st.integers(1, 9))))
def test_links_leave_well_formed_xml_with_the_same_text(body, stretches):
    text = read(body).text
    spans = [(start, start + length) for start, length in stretches if start + length <= len(text)]
    xml = linked(tei(body).encode(), *spans)
    assert "".join(ElementTree.fromstring(xml).itertext()) == "".join(
        ElementTree.fromstring(tei(body)).itertext()
    )
    again = Edition(xml, "a.xml").document("a")
    assert again.text == text
    new = {m.id for cluster in again.clusters or () for m in again.mentions if m.id in cluster.mentions}
    assert {(m.start, m.end) for m in again.mentions or () if m.id in new} <= set(spans)


def test_an_rs_is_a_name_unless_it_is_in_lower_case():
    document = read("<p><rs type='place'>Berlin</rs> and <rs type='place'>the town</rs></p>")
    assert [mention.is_name for mention in document.mentions] == [True, False]


@pytest.mark.parametrize(
    "name",
    [
        "<reg>Athens [23.7,37.9] (town)</reg>Athens",
        "Athens<reg>Athina, Greece</reg>",
        "<reg>Athens</reg>",
        "<choice><orig>Athenæ</orig><reg>Athens</reg></choice>",
        "Athens<idno>Q1524</idno><location><geo>37.9 23.7</geo></location>",
    ],
)
def test_a_gloss_is_no_part_of_a_name(name):
    document = read(f"<p>To <placeName>{name}</placeName> <reg>by</reg> sea</p>")
    assert (document.text, document.mentions[0].text) == ("To Athens by sea", "Athens")
