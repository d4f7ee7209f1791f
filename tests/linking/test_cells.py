"""Cells and columns as tables have them, against the built-in world."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geolinker import Linker, link_frame
from geolinker.notices import listening
from tests.worlds import boundary, relation, square, way


@pytest.fixture(scope="module")
def linker(with_world):
    with Linker([]) as linker:
        yield linker


def linked(linker, names, **areas):
    notices = []
    with listening(notices.append):
        frame = link_frame(linker, pd.DataFrame({"name": names, **areas}), "name", within_columns=list(areas))
    return frame, notices


@pytest.mark.parametrize(
    ("cell", "tag", "name", "division"),
    [
        ("Dayton Ohio USA", "MATCH", "Dayton", "Ohio"),
        ("Salem OR 97301", "MATCH", "Salem", "Oregon"),
        ("Aurora, CO 80010", "MATCH", "Aurora", "Colorado"),
        ("114 55 Stockholm", "MATCH", "Stockholm", "Sweden"),
        ("Leeds LS1 4AP", "MATCH", "Leeds", "England"),
        ("Canada > Ontario > Kingston", "MATCH", "Kingston", "Ontario"),
        ("626 OLIVE STREET SW, Cullman, AL", "PART_OF", "Cullman", "Alabama"),
        ("626 Olive Street SW Cullman AL 35055", "PART_OF", "Cullman", "Alabama"),
        ("9 Dirksen Pkwy, Springfield (NE), IL 62702", "PART_OF", "Springfield", "Illinois"),
        ("10 km N of Anchorage, Alaska", "PART_OF", "Anchorage", "Alaska"),
        ("Central Texas", "PART_OF", "Texas", "United States"),
    ],
)
def test_a_cell_is_read_in_any_order(linker, cell, tag, name, division):
    link = linker.link_name(cell)
    assert (link.tag, link.place.name) == (tag, name)
    assert division in link.place.divisions


@pytest.mark.parametrize("word", ["International", "Phone", "All", "OFFICE"])
def test_an_ordinary_word_is_no_place(linker, word):
    assert linker.link_name(word).tag == "NOT_FOUND"


def test_a_lone_code_has_both_its_readings(linker):
    assert {found.place.country_code for found in linker.search("Windsor, CA")} >= {"CA", "US"}


@pytest.mark.parametrize(
    ("other", "code", "country", "said"),
    [("Austin", "TX", "US", "California"), ("Lyon", "FR", "CA", "Canada")],
)
def test_a_column_says_what_its_codes_are(linker, other, code, country, said):
    frame, notices = linked(linker, ["Windsor", "Richmond", other], area=["CA", "CA", code])
    assert frame["link_place_country_code"].tolist()[:2] == [country] * 2
    assert f"'CA' is {said}" in notices[0]


def test_a_column_of_states_may_have_a_district_and_a_territory(linker):
    names = ["Atlanta", "Salem", "Denver", "Boston", "Washington", "San Juan"]
    frame, _ = linked(linker, names, state=["GA", "IN", "CO", "MA", "DC", "PR"])
    assert frame["link_place_country_code"].tolist() == [*["US"] * 5, "PR"]


def test_columns_help_to_read_each_other(linker):
    frame, _ = linked(linker, ["Fresno", "Toronto"], state=["CA", "ON"], country=["US", "CA"])
    assert frame["link_place_country_code"].tolist() == ["US", "CA"]


def test_the_codes_after_names_are_read_as_a_column(linker):
    towns = [
        "Fresno",
        "Oakland",
        "Anaheim",
        "Irvine",
        "Modesto",
        "Eureka",
        "Chico",
        "Napa",
        "Ukiah",
        "Windsor",
    ]
    frame, _ = linked(linker, [f"{town}, CA" for town in towns])
    assert set(frame["link_place_country_code"]) == {"US"}


def test_a_town_that_is_only_a_point_is_a_strong_hint(make_gazetteer):
    from tests.worlds import node

    places = [
        node(1, 10, 10, name="Eastgate", place="suburb"),
        node(2, 10, 10.02, name="Victoria Park", leisure="park"),
        node(3, 10, 10.3, name="Victoria Park", leisure="park"),
        node(4, 10, 10.31, name="Elm Park", leisure="park"),
    ]
    with Linker(make_gazetteer(places), world=False) as local:
        frame, _ = linked(local, ["Victoria Park", "Elm Park"], quarter=["Eastgate"] * 2)
    assert [url[-6:] for url in frame["link_best_url"]] == ["node/2", "node/4"]
    assert frame["link_confidence"][1] < 0.5 < frame["link_confidence"][0]


WORDS = [
    "10",
    "km",
    "N",
    "of",
    ",",
    "&",
    "at",
    "#",
    "(",
    ")",
    "5a",
    "9490",
    "Main St",
    "Vaduz",
    "CA",
    "-",
    "/",
    "1/2",
    "47.1",
    "apt",
    ">",
    "駅",
    "٣",
    "²",
    "İ",
    "mi",
    "corner of",
    " ",
]


@given(st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join) | st.text(max_size=20))
def test_any_cell_gets_a_link_and_any_point_a_radius(linker, cell):
    link = linker.link_name(cell, candidates=2)
    assert (link.lat is None) == (link.radius_m is None) == (link.tag == "NOT_FOUND")


@pytest.mark.parametrize(
    ("cell", "tag", "name", "country"),
    [
        ("USA/Texas/Paris", "MATCH", "Paris", "US"),
        ("Paris | Texas", "MATCH", "Paris", "US"),
        ("Schweiz/Suisse", "MATCH", "Switzerland", "CH"),
        ("75008 Paris Cedex 08", "MATCH", "Paris", "FR"),
        ("D02 X285 Dublin", "MATCH", "Dublin", "IE"),
        ("AD500 Andorra la Vella", "MATCH", "Andorra la Vella", "AD"),
        ("Newcastle upon Tyne NE1", "MATCH", "Newcastle upon Tyne", "GB"),
        ("10115 Berlin", "MATCH", "Berlin", "DE"),
        ("Singapore 238823", "PART_OF", "Singapore", "SG"),
        ("00100 Finland", "PART_OF", "Finland", "FI"),
        ("00100, Finland", "PART_OF", "Finland", "FI"),
        ("Corner of Queen St and Victoria St, Auckland", "PART_OF", "Auckland", "NZ"),
    ],
)
def test_slashes_and_postcodes_are_read_as_each_country_writes_them(linker, cell, tag, name, country):
    link = linker.link_name(cell)
    assert (link.tag, link.place.name, link.place.country_code) == (tag, name, country)


@pytest.mark.parametrize(
    ("city", "country", "continent", "other"),
    [
        ("Lagos", "NG", "Africa", "Europe"),
        ("Copenhagen", "DK", "Europe", "Asia"),
        ("Rio de Janeiro", "BR", "South America", "Africa"),
        ("Auckland", "NZ", "Oceania", "Asia"),
    ],
)
def test_a_port_lies_in_its_continent_and_no_other(linker, city, country, continent, other):
    assert linker.link_name(city, within=continent).place.country_code == country
    assert linked(linker, [city], area=[continent])[0]["link_place_country_code"][0] == country
    assert country not in {each.place.country_code for each in linker.search(city, within=other)}


def test_two_capitals_are_no_foreign_name_of_a_country(linker):
    frame, _ = linked(linker, ["Paris", "Oslo", "Lima"], country=["EU", "NO", "PE"])
    assert list(frame["link_place_country_code"]) == ["FR", "NO", "PE"]


def test_na_among_provinces_is_a_province(linker):
    frame, _ = linked(linker, ["Cagliari", "Monza", "Como", "Marano"], province=["CA", "MB", "CO", "NA"])
    assert "Campania" in frame["link_place_divisions"][3]


def test_an_extracts_street_does_not_take_an_address_in_a_town_of_the_world(with_world, make_gazetteer):
    street = way(1, [(49.26, -123.1), (49.27, -123.1)], name="Main Street", highway="primary")
    with Linker(make_gazetteer([street])) as linker:
        assert linker.link_name("1200 Main St, Vancouver BC").place.name == "Main Street"
        assert linker.link_name("1200 Main St, Dayton OH 45402").place.name == "Dayton"


def test_a_stretch_of_an_unknown_outline_is_within_nothing(with_world, make_gazetteer):
    edge = way(1, [(47.10, 9.54), (47.12, 9.55)])
    members = [("way", 1, "outer"), ("way", 2, "outer")]
    region = relation(
        1, members, type="boundary", boundary="land_area", place="region", name="Greater Ardland"
    )
    with Linker(make_gazetteer([edge, region])) as linker:
        found = [
            "Greater Ardland" in [each.place.name for each in linker.search("Greater Ardland", within=within)]
            for within in (None, "LI", "9,47,10,48")
        ]
    assert found == [True, False, False]


def test_an_address_on_a_street_that_is_only_a_point_claims_no_exactness(linker):
    link = linker.link_name("Av. Paulista 1578, São Paulo")
    assert link.place.kind == "street"
    assert link.radius_m >= 1000


def test_a_columns_meaning_is_told_in_english(with_world, make_gazetteer):
    country = boundary(1, square(61, 25, 1), 2, {"ISO3166-1": "FI", "name:en": "Finland"}, name="Suomi")
    with Linker(make_gazetteer(country)) as linker:
        _, notices = linked(linker, ["Helsinki", "Tampere"], country=["FI", "FI"])
    assert notices == ["The column 'country' is read as countries: 'FI' is Finland."]
