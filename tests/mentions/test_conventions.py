"""Names that the tagger doubts, and that their position or their company shows to be places."""

import pytest

from tests.mentions.reading import cluster_names, confidence_of, names, read, typed


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Bath, June 3rd, 1799.\n\nMy dear Cassandra,\nI am obliged to you.", ["Bath"]),
        ("Florence\n12 March 1861\n\nDear Henry,\nI have been ill.", ["Florence"]),
        ("Nancy, le 3 mai 1890\nMon cher ami, je vous écris en hâte.", ["Nancy"]),
        ("Monday, 12 March 1861\n\nDear Henry,\nI have been ill.", []),
        ("Nancy on May 3 said that she was tired.", []),
        ("MARION A man was hurt on Monday.", ["MARION"]),
        ("UPDATE A man was hurt on Monday.", []),
        ("Services are at First Baptist Church, Marion, on Friday.", ["First Baptist Church", "Marion"]),
        ("John Smith, 45, of Warren, was charged.", ["Warren"]),
        ("Talks between the EU and the DPRK stalled.", ["EU", "DPRK"]),
        ("It cost 40 million US dollars.", ["US"]),
        ("El presidente de EE. UU. viajó a la UE en mayo.", ["EE. UU.", "UE"]),
        ("A spokesman for Jordan's Public Security Directorate said so.", ["Jordan"]),
        ("Michael Jordan spoke. Jordan's Foundation Board met.", []),
        ("Georgia's Interior Ministry agreed.", ["Georgia"]),
        ("They were shipped at Liverpool by Mr. Greaves.", ["Liverpool"]),
        ("It drew German, Irish and other immigrants.", ["German", "Irish"]),
        ("They waved Korean and US flags.", ["Korean", "US"]),
        ("She speaks German, French and Italian fluently.", []),
        ("We ate Thai, Indian and Chinese food.", []),
    ],
)
def test_the_names_found(finder, text, expected):
    assert names(read(finder, text)) == expected


def test_a_signature_above_a_date_is_no_date_line(finder):
    letter = "Dear Henry,\nI have been ill.\nYours,\nCharlotte\nMay 5, 1843"
    assert confidence_of(read(finder, letter), "Charlotte") < 0.5


def test_a_code_is_as_sure_as_its_town(finder):
    assert confidence_of(read(finder, "They live in London, ON but she works in Portland, ME."), "ME") > 0.9


def test_an_acronym_of_two_places_has_its_language_s_meaning(finder):
    assert cluster_names(read(finder, "The EU and the US met in the autumn."))[0] == "European Union"


def test_a_german_noun_after_its_article_is_a_nominal(finder):
    document = read(finder, "Wir starten am Hauptbahnhof in Heidelberg und fahren dann nach Münster.")
    assert typed(document) == [
        ("Hauptbahnhof", "FAC_NOM"),
        ("Heidelberg", "LOC_NAME"),
        ("Münster", "LOC_NAME"),
    ]


def test_a_local_school_keeps_its_generic_words(informed_finder):
    text = "She teaches at Kamppi Secondary School, near Vaduz."
    assert names(read(informed_finder, text)) == ["Kamppi Secondary School", "Vaduz"]


def test_a_finnish_plural_name_is_uninflected(finder):
    assert cluster_names(read(finder, "Muutin viime vuonna Yhdysvaltoihin.", "fi")) == ["Yhdysvallat"]


def test_a_short_english_sentence_is_english(finder):
    assert read(finder, "We had dinner at Torkel in Vaduz.").lang == "en"
