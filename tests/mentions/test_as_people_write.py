import pytest

from tests.mentions.reading import cluster_names, confidence_of, names, read, typed


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The plant in Windsor, ON will close.", ["Windsor, ON", "Ontario"]),
        ("We moved to Salem, OR in June, and Salem was wet.", ["Salem, OR", "Oregon"]),
        ("Snow fell on North and South Dakota.", ["North Dakota", "South Dakota"]),
        ("Ice covered Lakes Huron and Michigan.", ["Lake Huron", "Lake Michigan"]),
        ("It flooded in Essex and Union counties.", ["Essex County", "Union County"]),
        ("She toured Antigua and Barbuda.", ["Antigua and Barbuda"]),
        ("Cases: Spain 14, Poland 9, Chile 2.", ["Spain", "Poland", "Chile"]),
        ("Sunset tonight in #SanDiego was unreal", ["San Diego"]),
        ("Stay safe tonight #DenverStorm", ["Denver"]),
        ("Freight: Madison, WI to Jackson, MS", ["Madison, WI", "Wisconsin", "Jackson, MS", "Mississippi"]),
        ("We reached Bristol--and then Cardiff--by night.", ["Bristol", "Cardiff"]),
        ("The talk was given by Sam Doe, MD, and Kim Roe, MA.", []),
        ("The method follows Derby et al. (2004).", []),
        ("Investigators with the Nevada State Police found him.", ["Nevada"]),
        ("秋田、山形両県で大雨が降った。", ["秋田県", "山形県"]),
    ],
)
def test_each_cluster_has_its_whole_name(finder, text, expected):
    document = read(finder, text)
    named = {mention.id for mention in document.mentions if mention.is_name}
    assert [cluster.names[0] for cluster in document.clusters if named & set(cluster.mentions)] == expected


def test_a_word_in_a_shouted_text_is_no_code(finder):
    assert "Oregon" not in cluster_names(read(finder, "WE FLY TO BOSTON, OR WE DRIVE TO CHICAGO."))


def test_a_demonym_is_adjectival_and_a_language_is_nothing(finder):
    document = read(
        finder, "The Germans met a French minister in Italy. He wrote a German sentence in Dutch."
    )
    found = [(mention.text, mention.adjectival) for mention in document.mentions if mention.is_name]
    assert found == [("Germans", True), ("French", True), ("Italy", False)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("We roasted a turkey for dinner with Anna.", "turkey"),
        ("My daughter Florence and my son Denver love pancakes.", "Denver"),
        ("Mary Lincoln spoke first. Later, Lincoln said that she was tired.", "Lincoln"),
        ("Reading is good for children.", "Reading"),
    ],
)
def test_words_that_are_no_place_are_not_sure(finder, text, words):
    assert confidence_of(read(finder, text), words) < 0.5


def test_a_plain_place_is_sure(finder):
    assert confidence_of(read(finder, "Last summer we flew to Turkey and stayed a week."), "Turkey") > 0.9


def test_a_name_that_the_extract_has_beside_the_other_places_is_found(finder, informed_finder):
    text = "We started in Vaduz. Naafkopf was in cloud, so Gänglesee had to do. Torkel was shut."
    alone, informed = read(finder, text), read(informed_finder, text)
    assert names(informed)[:3] == ["Vaduz", "Naafkopf", "Gänglesee"]
    assert confidence_of(informed, "Naafkopf") > confidence_of(alone, "Naafkopf")
    assert "Torkel" in names(read(informed_finder, "We had dinner at Torkel in Vaduz."))
    assert "哲学の道" in names(read(informed_finder, "朝から哲学の道を歩きました。"))


def test_descriptions_that_may_be_names(finder):
    document = read(finder, "We passed the Red House and crossed the old wooden bridge.")
    assert typed(document) == [("Red House", "FAC_NAME"), ("old wooden bridge", "LINE_NOM")]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("We saw Durham Cathedral. The cathedral's crypt was cold.", "Durham Cathedral crypt"),
        ("次に白毫寺境内を歩きました。", "白毫寺境内"),
    ],
)
def test_a_part_is_named_with_its_whole(finder, text, name):
    assert name in cluster_names(read(finder, text))
