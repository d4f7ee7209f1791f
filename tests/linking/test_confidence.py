"""What the confidence of a link takes into account, with the built-in world."""

import pytest
from msgspec.structs import replace

from geolinker import Linker
from tests.linking.land import written
from tests.worlds import node

pytestmark = pytest.mark.usefixtures("with_world")


@pytest.fixture(scope="module")
def linker(with_world):
    with Linker([]) as linker:
        yield linker


def links(linker, text, lang="en"):
    return [cluster.link for cluster in linker.link(replace(written(text), lang=lang)).clusters]


@pytest.mark.parametrize(
    ("name", "code"), [("Vermont", "US"), ("Tasmania", "AU"), ("Reykjavik", "IS"), ("Kenya", "KE")]
)
def test_a_famous_name_is_sure_of_itself(linker, name, code):
    link = linker.link_name(name)
    assert (link.place.country_code, link.confidence >= 0.9) == (code, True)


def test_a_common_name_alone_is_not_sure(linker):
    assert linker.link_name("Springfield").confidence < 0.6


def test_two_doubtful_names_that_lie_together_settle_each_other(linker):
    town, county = links(linker, "The fair in [Marion] drew crowds from all over [Smyth County].")
    assert town.place.divisions[1] == county.place.divisions[0] == "Virginia"


def test_the_doubt_that_words_name_a_place_is_part_of_the_confidence(linker):
    def link_with(confidence):
        document = written("We talked about [Portugal].")
        document.mentions[0].confidence = confidence
        return linker.link(document).clusters[0].link

    marked, likely, unlikely = map(link_with, (None, 0.7, 0.02))
    assert (marked.tag, likely.tag, unlikely.tag) == ("MATCH", "MATCH", "NOT_FOUND")
    assert marked.confidence > 0.95 > likely.confidence
    assert unlikely.reason == "the words may not name a place"


def test_an_extract_s_station_is_not_the_one_of_a_text_about_elsewhere(make_gazetteer):
    db = make_gazetteer(
        [
            node(1, 58.38, 26.7225, name="Tartu", place="city"),
            node(2, 58.374, 26.706, name="Central Station", railway="station"),
        ]
    )
    with Linker(db) as linker:
        assert (
            links(linker, "From [Lisbon] we went to [Porto], and slept by [Central Station].")[-1].tag
            == "NOT_FOUND"
        )
        assert (
            links(linker, "From [Lisbon] we went to [Tartu], and slept by [Central Station].")[-1].source
            == "osm"
        )


def test_a_place_is_named_in_the_text_s_language_or_the_one_asked_for(linker):
    assert links(linker, "Wir fahren nach [Italy].", "de")[0].place.name == "Italien"
    with Linker([], names_in="fr") as in_french:
        assert links(in_french, "We go to [Italy].")[0].place.name == "Italie"


def places(linker, text):
    """The place of each name that is linked in raw text."""
    document = linker.link_text(text, lang="en")
    return {c.names[0]: c.link.place for c in document.clusters if c.link.tag == "MATCH"}


def test_a_famous_name_yields_to_its_namesake_in_the_county_beside_it(linker):
    town, *_ = links(linker, "Crews from [Milan] helped deputies of [Erie County] near [Norwalk] on Monday.")
    assert town.place.divisions[1] == "Ohio"


def test_a_village_beside_a_capital_does_not_take_a_great_city_s_name(linker):
    found = places(linker, "We flew from Lisboa to São Paulo.")
    assert found["São Paulo"].country_code == "BR"


def test_the_state_after_a_name_outweighs_its_fame(linker):
    assert places(linker, "He grew up in Peru, Indiana, with his aunt.")["Peru"].country_code == "US"


def test_an_article_tells_a_river_from_its_state(linker):
    assert places(linker, "The barge sank in the Missouri.")["Missouri"].kind == "river"
    assert places(linker, "The barge was built in Missouri.")["Missouri"].kind == "state"


def test_a_famous_name_with_its_article_is_found(linker):
    assert set(places(linker, "They sailed down the Ganges and later crossed the Mediterranean.")) == {
        "Ganges",
        "Mediterranean",
    }


def test_a_name_that_looks_like_a_word_for_a_people_is_found(linker):
    document = linker.link_text("Rain fell in Palestine, the Balkans and the Philippines.", lang="en")
    assert [(m.text, bool(m.adjectival)) for m in document.mentions if m.is_name] == [
        ("Palestine", False),
        ("Balkans", False),
        ("Philippines", False),
    ]


def test_a_doubtful_name_is_kept_only_beside_the_text_s_other_places(linker):
    story = "Storms hit {}. {} deputies closed the road."
    near = linker.link_text(story.format("Stark County, Canton and Massillon in Ohio", "Alliance"), lang="en")
    far = linker.link_text(story.format("Bergen, Stavanger and Oslo in Norway", "Alliance"), lang="en")
    assert "Alliance" in [mention.text for mention in near.mentions]
    assert "Alliance" not in [mention.text for mention in far.mentions]
    for document in (near, far):
        ids = [mention.id for mention in document.mentions]
        assert sorted(ids) == sorted(f"m{number}" for number in range(1, len(ids) + 1))
        assert {member for cluster in document.clusters for member in cluster.mentions} <= set(ids)


@pytest.mark.parametrize(
    "text",
    [
        '"Not today," said Geneva. Later Geneva wrote to us.',
        "I asked Augusta whether she was ready.",
        "Our dog Boston ate the cake.",
        "Helena shrugged and left.",
        '"You look terrible," Chelsea said. Chelsea was on her second coffee.',
        "Queen Adelaide built them a school.",
    ],
)
def test_a_person_with_a_place_s_name_is_not_linked(linker, text):
    assert places(linker, text) == {}


@pytest.mark.parametrize("name", ["Zurich", "Lyon", "Innsbruk, Austria", "Mount Everest", "Graz"])
def test_an_extract_takes_nothing_from_a_well_known_place_elsewhere(linker, make_gazetteer, name):
    db = make_gazetteer([node(1, 58.38, 26.7225, name="Tartu", place="city")])
    with Linker(db) as with_extract:
        beside, alone = with_extract.link_name(name), linker.link_name(name)
    assert beside.best_url == alone.best_url is not None
    assert beside.confidence > alone.confidence - 0.05


@pytest.mark.parametrize(("name", "code"), [("Toledo, Europe", "ES"), ("Toledo, North America", "US")])
def test_a_continent_tells_namesakes_apart(linker, name, code):
    assert linker.link_name(name).place.country_code == code


def test_a_state_in_a_list_of_states_is_no_town_in_the_next(linker):
    found = places(linker, "The law differs in Delaware, Ohio, Indiana, Washington and Oregon.")
    assert [place.kind for place in found.values()] == ["state"] * 5
    assert places(linker, "She teaches in Delaware, Ohio, near Columbus.")["Delaware"].kind == "town"


@pytest.mark.parametrize(
    ("text", "name", "kind"),
    [
        ("Washington and Oregon grow most of the apples.", "Washington", "state"),
        ("Washington became the 42nd state in 1889.", "Washington", "state"),
        ("He urged talks with Syria. Washington seems ready.", "Washington", "city"),
        ("I grew up in Washington, near Spokane.", "Washington", "state"),
    ],
)
def test_among_places_abroad_a_capital_comes_before_its_namesake_state(linker, text, name, kind):
    assert places(linker, text)[name].kind == kind


def test_a_country_is_not_the_adjective_in_its_name(linker):
    assert "United" not in places(
        linker, "The United States and the United Nations agreed. So did the European Union."
    )
    assert linker.link_name("United").tag == "NOT_FOUND"
    assert linker.link_name("Cayman").place.country_code == "KY"
    assert linker.link_name("Evanston Cook Illinois").place.name == "Evanston"


def test_an_airport_with_a_countrys_name_is_not_surely_a_villages_abroad(linker):
    link = linker.link_name("Malta International Airport")
    assert link.tag == "NOT_FOUND" or link.place.country_code == "MT" or link.confidence < 0.75
    assert linker.link_name("Malta Airfield", within="US-MT").confidence > 0.8


def test_an_owner_is_no_part_of_the_first_of_two_provinces(linker):
    found = places(linker, "In central China's Hunan and Hubei provinces, flooding killed ten.")
    assert [place.name for place in found.values()] == ["China", "Hunan", "Hubei"]


@pytest.mark.parametrize(("name", "code"), [("Turks and Caicos", "TC"), ("Spanish Fork", "US")])
def test_a_name_that_opens_like_a_demonym_is_one_name(linker, name, code):
    (place,) = places(linker, f"Prices in {name} rose sharply, officials said.").values()
    assert place.country_code == code


def test_a_name_that_is_known_only_with_its_article_is_typed(linker):
    assert places(linker, "We went to the Ballestas and Lima.")["Lima"].country_code == "PE"


def test_a_region_is_not_the_plural_of_a_country(linker):
    assert linker.link_name("Americas").place.kind != "country"


def test_a_country_that_goes_by_an_article_is_not_its_river(linker):
    assert places(linker, "She worked in the Gambia.")["Gambia"].kind == "country"


def test_a_far_namesake_of_no_great_fame_is_not_the_house_in_a_letter(linker):
    *_, house = links(linker, "We left [Edinburgh] for [Melrose] and [Selkirk], and dined at [Abbotsford].")
    assert house.tag == "NOT_FOUND"
    *_, city = links(linker, "We left [Edinburgh] for [Melrose] and [Selkirk], and then flew to [Toronto].")
    assert city.confidence >= 0.9
