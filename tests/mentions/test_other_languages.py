import pytest

from geolinker.errors import InputError
from geolinker.mentions.language import UNKNOWN, guess_language
from tests.mentions.reading import names, read, typed


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("We went to the Place de la Concorde.", "en"),
        ("Wir sind mit dem Zug nach Wien gefahren.", "de"),
        ("Nous sommes allés à la plage avec les enfants.", "fr"),
        ("東京に行きました。", "ja"),
        ("我们在北京住了三天。", "zh"),
        ("서울에 갔습니다.", "ko"),
        ("Πήγαμε στην Αθήνα χθες.", UNKNOWN),
        ("Vaduz", None),
        ("奈良駅", None),
        ("", None),
    ],
)
def test_guessing(text, language):
    assert guess_language(text) == language


def test_a_stated_language_is_used_and_kept_as_written(finder):
    text = "Von der Leyen und die Grünen in Berlin."
    assert guess_language(text) == "de"
    document = read(finder, text, lang="EN-gb")
    assert document.lang == "EN-gb"
    assert "Berlin" in names(document)


def test_the_longest_name_wins(informed_finder):
    text = "Wir sind von Schaan durch die Herrengasse zum Schloss Vaduz gegangen."
    assert typed(read(informed_finder, text)) == [
        ("Schaan", "LOC_NAME"),
        ("Herrengasse", "LINE_NAME"),
        ("Schloss Vaduz", "FAC_NAME"),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Die Sonne schien in Vaduz, und am Bahnhof kam der Regen. Regen ist nicht schön.", ["Vaduz"]),
        ("Wir sind mit dem Zug nach Regen gefahren.", ["Regen"]),
        ("La plage est loin de Vaduz, et nous avons pris le bus.", ["Vaduz"]),
        ("Мы приехали в Вадуц и пошли гулять.", ["Вадуц"]),
        ("我们在瓦杜兹住了三天。", ["瓦杜兹"]),
    ],
)
def test_common_words_are_not_taken_for_their_namesakes(informed_finder, text, expected):
    assert names(read(informed_finder, text)) == expected


def test_without_a_gazetteer_the_message_says_what_is_needed(finder):
    with pytest.raises(InputError, match=r"document d: .*--db"):
        read(finder, "Wir sind mit dem Zug nach Wien gefahren.")


@pytest.mark.parametrize(
    ("lang", "text", "words", "name"),
    [
        ("fi", "Menimme Kamppiin, ja Kampissa on kauppa.", ["Kamppiin", "Kampissa"], "Kamppi"),
        ("fi", "Minusta Kamppi on kaunis.", ["Kamppi"], "Kamppi"),
        ("de", "Liechtensteins Regierung tagt.", ["Liechtensteins"], "Liechtenstein"),
        ("ru", "Мы жили в Вадуце.", ["Вадуце"], "Вадуц"),
    ],
)
def test_an_inflected_name_is_found_and_its_cluster_has_the_plain_one(
    informed_finder, lang, text, words, name
):
    document = read(informed_finder, text, lang)
    assert names(document) == words
    assert [cluster.names for cluster in document.clusters] == [[name]]
