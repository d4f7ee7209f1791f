import pytest

from geolinker.mentions.detection import uncovered
from geolinker.mentions.languages.guessing import guess_language
from geolinker.mentions.languages.language import described_languages, language_code
from tests.mentions.reading import cluster_names, confidence_of, groups, names, read, typed


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("We went to the Place de la Concorde.", "en"),
        ("Wir sind mit dem Zug nach Wien gefahren.", "de"),
        ("Nous sommes allés à la plage avec les enfants.", "fr"),
        ("東京に行きました。", "ja"),
        ("我们在北京住了三天。", "zh"),
        ("서울에 갔습니다.", "ko"),
        ("Πήγαμε στην Αθήνα χθες.", "el"),
        ("Mieszkam w Krakowie, ale pracuję w Warszawie.", "pl"),
        ("Siamo andati a Napoli con il treno.", "it"),
        ("Back home in #CapeTown", "en"),
        ("my cousin moved from leeds last year", "en"),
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
        ("Wir sind von Schaan nach Regen gefahren.", ["Schaan", "Regen"]),
        ("Im Mai ist das Essen in Vaduz gut, sagt man in Essen.", ["Vaduz", "Essen"]),
        ("La plage est loin de Vaduz, et nous avons pris le bus.", ["Vaduz"]),
        ("Мы приехали в Вадуц и пошли гулять.", ["Вадуц"]),
        ("我们在瓦杜兹住了三天。", ["瓦杜兹"]),
    ],
)
def test_common_words_are_not_taken_for_their_namesakes(informed_finder, text, expected):
    assert names(read(informed_finder, text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ich komme Ende Mai und bleibe dann in den USA und im Iran.", ["USA", "Iran"]),
        ("El Consejo Nacional se reunió ayer en Sevilla con Juan Pérez.", ["Sevilla"]),
        ("Marie Dupont a quitté l'Allemagne pour s'installer à Lyon.", ["Allemagne", "Lyon"]),
        ("Ontem o João Silva viajou do Porto para Angola.", ["Porto", "Angola"]),
        ("Gisteren is Jan de Vries van Utrecht naar Antwerpen gereden.", ["Utrecht", "Antwerpen"]),
        ("Anna Berg flyttade från Uppsala till Norge förra året.", ["Uppsala", "Norge"]),
        ("Peter Jensen er flyttet fra Odense til Tyskland med sin familie.", ["Odense", "Tyskland"]),
        ("Matti Virtanen asuu nykyään Turussa, mutta käy usein Ruotsissa.", ["Turussa", "Ruotsissa"]),
        ("Иван Петров переехал из Москвы в Казань.", ["Москвы", "Казань"]),
        ("Ieri Marco Rossi è partito da Napoli per andare in Francia.", ["Napoli", "Francia"]),
        ("他出生於法國，後來在臺北工作。", ["法國", "臺北"]),
        ("김민수 씨는 어제 부산에서 일본으로 출발했다.", ["부산", "일본"]),
    ],
)
def test_places_and_not_people_without_a_gazetteer(finder, text, expected):
    assert names(read(finder, text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Wir wohnten in Nischni Nowgorod und in Österreichs Bergen.", "Österreich"),
        ("Hän asuu nykyään Turussa.", "Turku"),
        ("Мы долго жили в Нижнем Новгороде.", "Нижний Новгород"),
        ("Mieszkam w Krakowie, ale pracuję w Warszawie.", "Warszawa"),
        ("Dün sabah İstanbul'dan Ankara'ya trenle gittik.", "İstanbul"),
        ("Die Berliner Aufführung war ein großer Erfolg.", "Berlin"),
        ("Zwischen Nord- und Südkorea gibt es wieder Gespräche.", "Nordkorea"),
    ],
)
def test_a_cluster_has_the_plain_name(finder, text, expected):
    assert expected in cluster_names(read(finder, text))


@pytest.mark.parametrize(
    ("text", "group"),
    [
        ("Wir besuchten gestern Schloss Vaduz. Das Schloss ist sehr alt.", ["Schloss Vaduz", "Schloss"]),
        ("Nous sommes arrivés à Lyon hier. La ville est très belle.", ["Lyon", "ville"]),
        ("Llegamos a Sevilla por la noche. La ciudad estaba vacía.", ["Sevilla", "ciudad"]),
    ],
)
def test_a_nominal_joins_its_name(finder, text, group):
    assert groups(read(finder, text)) == [group]


def test_an_uncovered_language_is_said_once_and_is_never_sure(finder, caplog):
    uncovered.say_once.cache_clear()
    for _ in range(2):
        document = read(finder, "Jan Kowalski mieszka w Krakowie, ale pracuje w Niemczech i w Warszawie.")
    assert 0.5 < confidence_of(document, "Warszawie") < 0.9
    assert "Jan Kowalski" not in names(document)
    assert [record.getMessage().partition(",")[0] for record in caplog.records] == [
        "The language Polish (pl) is not covered"
    ]


@pytest.mark.parametrize("code", described_languages())
def test_each_language_file_is_sound(code):
    language = described_languages()[code]
    assert language_code(language.name.upper()) == code
    for table in ("patterns", "between"):
        assert all(language.pattern(name, table).pattern for name in language.table(table))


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
