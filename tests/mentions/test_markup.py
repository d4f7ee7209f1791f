import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from geolinker.mentions.tagging.prose import as_prose
from tests.mentions.reading import groups, names, read


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<< Back | <b>Helsinki</b> < 5 km >> 😀", ["Helsinki"]),
        ("We walked to [Bergen](https://example.org/Voss_(town)) and to _Oslo_.", ["Bergen", "Oslo"]),
        ("# Our trip\n\n- Bergen\n  + **Oslo**\n• Stavanger", ["Bergen", "Oslo", "Stavanger"]),
        ("<tr><td>Bergen</td><td>Oslo</td></tr>", ["Bergen", "Oslo"]),
        ("We went Bergen → Oslo 🚂 Stavanger.", ["Bergen", "Oslo", "Stavanger"]),
        ("We went to <Bergen> by train.", ["Bergen"]),
        ("## **金閣寺**と<b>銀閣寺</b>に行きました✨", ["金閣寺", "銀閣寺"]),
    ],
)
def test_markup_is_no_part_of_a_name(finder, text, expected):
    assert names(read(finder, text)) == expected


def test_emphasis_does_not_hide_a_description(finder):
    document = read(finder, "**Vaduz** is the capital.")
    assert groups(document) == [["Vaduz", "capital"]]
    assert document.mentions[1].attributive


def test_emphasis_and_quotation_marks_do_not_hide_a_cue(informed_finder):
    text = "Wir sind mit dem Zug von **Schaan** nach „Regen“ gefahren."
    assert names(read(informed_finder, text)) == ["Schaan", "Regen"]


@settings(derandomize=True, max_examples=300)
@given(st.lists(st.sampled_from([*"<>[]()*_`#|-・ \na=/😀", "<b>", "](", "&nbsp;"])).map("".join))
def test_offsets_are_kept(text):
    assert len(as_prose(text)) == len(text)
