import pytest

from geolinker.names.house_numbers import keys_of_tag
from geolinker.names.offsets import split_offset
from geolinker.names.postcodes import split_postcode


@pytest.mark.parametrize(
    ("cell", "km", "bearing", "place"),
    [
        ("12km SSE of Ridgecrest, CA", 12, 157.5, "Ridgecrest, CA"),
        ("about 2,5 km north-east of Vaduz", 2.5, 45, "Vaduz"),
        ("Arizona, 1 1/2 mi. S.W. of Flagstaff", 2.414, 225, "Flagstaff, Arizona"),
        ("Flagstaff, 5 mi S, Arizona", 8.047, 180, "Flagstaff, Arizona"),
        ("1,200 m südöstlich von Graz", 1.2, 135, "Graz"),
        ("à 3 km à l'ouest d'Albi", 3, 270, "Albi"),
        ("8 km al noroeste de Lima", 8, 315, "Lima"),
    ],
)
def test_an_offset_is_read(cell, km, bearing, place):
    offset, start = split_offset(cell)
    assert (round(offset.km, 3), offset.bearing, start) == (km, bearing, place)


@pytest.mark.parametrize(
    "name", ["100 Mile House", "8 Mile West Road", "10 km N", "3 km NS of Vaduz", "5 M Street NW"]
)
def test_a_name_is_no_offset(name):
    assert split_offset(name) == (None, name)


@pytest.mark.parametrize(
    ("words", "postcode", "rest"),
    [
        ("salem or 97301 1234", "97301", "salem or"),
        ("1012 ab amsterdam", "1012ab", "amsterdam"),
        ("1900 la plata", "1900", "la plata"),
        ("8010 graz at", "8010", "graz at"),
        ("ottawa on k1a0b1", "k1a0b1", "ottawa on"),
        ("00 950 warszawa", "00950", "warszawa"),
    ],
)
def test_a_postcode_is_told_from_its_town(words, postcode, rest):
    assert split_postcode(words) == (postcode, rest)


@pytest.mark.parametrize(
    ("tag", "keys"),
    [
        ("5 B", ("5b",)),
        ("2/1", ("2-1",)),
        ("4 - 8", ("4-8", "4", "6", "8")),
        ("300-3320", ("300-3320", "3320")),
        ("?", ()),
    ],
)
def test_a_tag_stands_for_its_numbers(tag, keys):
    assert keys_of_tag(tag) == keys
