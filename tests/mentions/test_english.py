import pytest

from geolinker.mentions.detection.boundaries import with_endings
from geolinker.mentions.detection.found import Found
from geolinker.mentions.languages.language import language_of
from tests.mentions.reading import groups, names, read, typed


def test_names_nominals_deictics_and_vehicles(finder):
    text = "We took the bus from Bergen to Voss Station. The hotel was full, so we did not stay there."
    assert typed(read(finder, text)) == [
        ("bus", "TRANS_NOM"),
        ("Bergen", "LOC_NAME"),
        ("Voss Station", "FAC_NAME"),
        ("hotel", "FAC_NOM"),
        ("there", "DEICTIC"),
    ]


def test_rivers_and_streets_are_lines(finder):
    document = read(finder, "We walked down Baker Street and along the Severn River.")
    assert typed(document) == [("Baker Street", "LINE_NAME"), ("Severn River", "LINE_NAME")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Anna Lindqvist met John Carver on Monday, and they talked about Microsoft.", []),
        ("DAYTON, Ohio (AP) — A Springfield man was hurt on Friday.", ["DAYTON", "Ohio", "Springfield"]),
        ("Her family lives in Wheeling, W.Va., these days.", ["Wheeling", "W.Va."]),
        ("It stands in Toronto's High Park.", ["Toronto", "High Park"]),
        ("The Tampere City Council met in March.", ["Tampere"]),
        ("Orlavik is a village in northern Norway.", ["Orlavik", "Norway"]),
        ("we went to paris and then took a train to lyon", ["paris", "lyon"]),
        ("See https://example.org/Paris for the hearing on Oct. 14.", []),
        ("Paris and Roxton continue to grow.", ["Paris", "Roxton"]),
        ("We flew to Trinidad and Tobago.", ["Trinidad and Tobago"]),
        ("We flew Jakarta-Singapore on Friday.", ["Jakarta", "Singapore"]),
        ("Kyoto, Osaka, Nara", ["Kyoto", "Osaka", "Nara"]),
    ],
)
def test_names_in_several_kinds_of_text(finder, text, expected):
    assert names(read(finder, text)) == expected


def test_a_name_may_be_wrapped_over_two_lines(finder):
    text = "After a long and rather wet morning we came at last to Senate\nSquare, and we had our lunch."
    assert names(read(finder, text)) == ["Senate\nSquare"]


def test_a_demonym_counts_only_where_it_stands_for_the_country(finder):
    assert names(read(finder, "Russian troops crossed the river.")) == ["Russian"]
    assert names(read(finder, "In Italy we ate Italian food and spoke Italian.")) == ["Italy"]


@pytest.mark.parametrize(
    "text",
    ["There is no time.", "Here's a tip: there will be rain.", "We looked here and there.", "Click here."],
)
def test_there_is_not_always_a_place(finder, text):
    assert "DEICTIC" not in dict(typed(read(finder, text))).values()


def test_generic_nominals_join_no_cluster(finder):
    document = read(finder, "Any hotel will do, but we liked the hotel in Porto. We always visit museums.")
    assert [m.text for m in document.mentions if m.specificity == "GENERIC"] == ["hotel", "museums"]
    assert [cluster.names for cluster in document.clusters] == [["hotel"], ["Porto"]]


def test_a_superlative_is_not_generic(finder):
    document = read(finder, "We saw the most beautiful temple in Laos.")
    assert [mention.specificity for mention in document.mentions] == [None, None]


def test_the_gazetteer_tells_a_facility_from_a_town(finder, informed_finder):
    text = "We drove from Tessaly to Schaan."
    assert typed(read(finder, text)) == [("Tessaly", "LOC_NAME"), ("Schaan", "LOC_NAME")]
    assert typed(read(informed_finder, text)) == [("Tessaly", "FAC_NAME"), ("Schaan", "LOC_NAME")]


def test_a_restaurant_named_after_a_city_does_not_make_it_a_facility(informed_finder):
    assert typed(read(informed_finder, "Then we flew to Lisbon.")) == [("Lisbon", "LOC_NAME")]


def test_a_shop_named_like_a_common_word_is_not_found(informed_finder):
    assert names(read(informed_finder, "On Sunday we drove to Vaduz. Sunday was wet.")) == ["Vaduz"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We took the No. 11 bus.", []),
        ("It rained, so we stayed in Room 12.", []),
        ("We missed the last train home.", []),
        ("It is open in spring, and the spring weather is mild.", []),
        ("We drank from a spring.", ["spring"]),
        ("We moved to Silver Spring.", ["Silver Spring"]),
    ],
)
def test_labels_and_other_senses_are_no_places(finder, text, expected):
    assert [words for words, type in typed(read(finder, text)) if "TRANS" not in type] == expected


def test_a_generic_word_in_lower_case_ends_the_name():
    text = "Voss station and a Voss hotel"
    split = [Found(0, 4, "LOC_NAME"), Found(5, 12, "FAC_NOM")]
    apart = [Found(19, 23, "LOC_NAME"), Found(24, 29, "FAC_NOM")]
    assert with_endings(text, split + apart, language_of("en")) == [Found(0, 12, "FAC_NAME"), *apart]


def test_a_part_is_not_its_whole(finder):
    document = read(finder, "Gutenberg Castle stands high, and its courtyard is open. The castle is old.")
    assert groups(document) == [["Gutenberg Castle", "castle"]]
    assert ["courtyard"] in [cluster.names for cluster in document.clusters]
    assert groups(read(finder, "We saw Brandenburg Gate. The gate was lit.")) == [
        ["Brandenburg Gate", "gate"]
    ]
