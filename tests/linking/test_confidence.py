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
