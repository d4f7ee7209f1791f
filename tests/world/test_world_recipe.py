"""The recipe's rules for cleaning and merging."""

import numpy as np
import pytest
import shapely

from geolinker.documents.urls import geonames_url, wikidata_url
from geolinker.ingest.world.borders import Zone, write_borders
from geolinker.kinds import Kind
from recipes.world.borrowed_names import demote_borrowed_names
from recipes.world.city_states import merge_city_states
from recipes.world.divisions import Division
from recipes.world.fame import GRADES, interests, rank_below_namesakes
from recipes.world.landmarks import Landmark, MisplacedError, add_landmark, read_landmarks
from recipes.world.names import clean_alternates, real_names, without_declensions
from recipes.world.natural_earth import feature, same_features, without_group_names, without_shared_items
from recipes.world.place_builder import PlaceBuilder
from recipes.world.settlements import Settlement, drop_borrowed_names, without_twins
from recipes.world.twins import Places, town_of


def town(name, number, people=1000, lon=0.0):
    place = PlaceBuilder(name, Kind.TOWN, [geonames_url(number)], lon, 0, "AA", people)
    return Settlement(place, "AA.1", "AA.1.1")


def test_codes_and_romanisations_are_no_names():
    alternates = ["TOP", "tuo pi ka", "Topeca", "Топика", "托皮卡", "Topeka (Kansas)", "'s-Gravenhage"]
    assert real_names(alternates) == ["Topeca", "Топика", "托皮卡", "'s-Gravenhage"]


def test_a_famous_place_loses_a_nickname_but_not_an_old_name_or_an_exonym():
    spellings = [f"Topeka{letter}" for letter in "abcdefghijklmno"]
    kept = clean_alternates("Topeka", [*spellings, "Google", "Bytown", "Bitown", "T.K."], [], "US")
    assert set(kept) == {*spellings, "Bytown", "Bitown", "T.K."}
    assert "Veldes" in clean_alternates("Bled", [*spellings, "Veldes"], [], "SI")


def test_a_village_keeps_its_only_other_name_unless_a_great_city_has_it():
    assert clean_alternates("Chojna", ["Königsberg"], [], "PL") == ["Königsberg"]
    village, city = town("Kosciusko", 1).place, town("Paris", 2, 2_000_000).place
    village.add("alt_name", "Paris", "Peking", "Chile")
    drop_borrowed_names([village, city], ["Chile"])
    assert village.names == {"alt_name": ["Peking"]}


def test_a_town_that_is_listed_twice_is_one_but_a_far_namesake_is_not():
    kept = without_twins([town("Ash", 1, 500), town("Ash", 2, 900, 0.001), town("Ash", 3, 700, 1)])
    assert [town.place.urls for town in kept] == [[geonames_url(2), geonames_url(1)], [geonames_url(3)]]


@pytest.mark.parametrize(
    ("name", "radius_km", "is_one"),
    [("City of Ash", 8, True), ("Ash", 8, True), ("Ash County", 8, False), ("Ash", 80, False)],
)
def test_a_city_is_its_own_county(name, radius_km, is_one):
    city, village = town("Ash", 1, 90_000), town("Elm", 2)
    county = PlaceBuilder(name, Kind.COUNTY, [geonames_url(3)], population=91_000, radius_km=radius_km)
    city.place.divisions = village.place.divisions = [county]
    countries = {"AA": PlaceBuilder("Aland", Kind.COUNTRY, [geonames_url(4)], population=10**7)}
    merge_city_states(
        countries, {"AA.1.1": Division(county, "AA.1.1", towns=[city, village])}, [city, village]
    )
    assert village.place.finished().divisions == [geonames_url(1 if is_one else 3)]
    assert city.place.finished().divisions == ([] if is_one else [geonames_url(3)])


def test_reaches_of_a_river_are_one_and_a_far_namesake_is_another():
    def reach(name, item, west):
        return {"name": name, "wikidataid": item, "geometry": shapely.LineString([(west, 0), (west + 1, 0)])}

    rows = [reach("Danube", "Q1", 0), reach("Donau", "Q1", 1), reach("Donau", "", 2), reach("Donau", "", 50)]
    assert same_features(rows) == [rows[:3], rows[3:]]


def test_the_name_of_a_group_is_no_lake_s_own():
    lakes = [("Lake A", "Q1", "Twin Lakes"), ("Lake B", "Q2", "Twin Lakes"), ("Lake C", "Q3", "Old Mere")]
    rows = [{"name": name, "wikidataid": item, "name_alt": other} for name, item, other in lakes]
    assert [row["name_alt"] for row in without_group_names(rows)] == ["", "", "Old Mere"]


@pytest.mark.parametrize(
    ("west", "length", "items"), [(12, 1, ["Q1", "Q1"]), (90, 1, ["Q1", ""]), (90, 8, ["", ""])]
)
def test_far_namesakes_do_not_share_an_item(west, length, items):
    lines = [shapely.LineString([(0, 0), (10, 0)]), shapely.LineString([(west, 0), (west + length, 0)])]
    rows = without_shared_items([{"name": "Verde", "wikidataid": "Q1", "geometry": line} for line in lines])
    assert [row["wikidataid"] for row in rows] == items


@pytest.mark.parametrize(("english", "name"), [("Some Town", "Erzberge"), ("Ore Mountains", "Ore Mountains")])
def test_an_english_name_that_translates_nothing_is_left_out(english, name):
    row = {"name": "Erzberge", "name_en": english, "wikidataid": "Q1", "scalerank": 3, "name_zht": ""}
    row |= dict.fromkeys(("name_de", "name_nl", "name_sv"), "Erzberge") | {
        "geometry": shapely.box(0, 0, 1, 1)
    }
    assert feature([row], Kind.REGION).name == name


@pytest.mark.parametrize(("east", "count"), [(4.1, 1), (6, 2)])
def test_an_island_is_its_country_only_if_that_is_all_of_it(east, count):
    places = Places([PlaceBuilder("Isle", Kind.COUNTRY, [wikidata_url("Q1")], shape=shapely.box(0, 0, 4, 4))])
    places.add(PlaceBuilder("Isle", Kind.ISLAND, [wikidata_url("Q2")], shape=shapely.box(0, 0, east, 4)))
    assert len(places.all) == count
    assert places.all[0].urls == [wikidata_url("Q1")]


def test_misplaced_landmarks_are_all_named(tmp_path):
    write_borders([Zone("AA", shapely.box(-9, -9, 9, 9))], [], np.empty((0, 4)), tmp_path / "borders.zip")
    towns = [town("Ash", 1).place, *(town("Elm", 2, lon=5).place for _ in range(10))]
    rows = [
        "name|kind|lat|lon|radius_km|country|near|wikipedia|aliases|fame",
        "Right|tower|0|0.1|0|AA|Ash|Right|de:Recht;old:Left|3",
        "Abroad|tower|0|0.1|0|BB|Ash|Abroad||3",
        "Far|tower|0|5|0|AA|Ash|Far||3",
    ]

    def read(rows):
        (tmp_path / "list.tsv").write_text("\n".join(rows).replace("|", "\t"))
        return read_landmarks(tmp_path, towns, tmp_path / "borders.zip")

    assert read(rows[:2])[0].place.names == {"name:de": ["Recht"], "old_name": ["Left"]}
    with pytest.raises(MisplacedError, match=r"line 3: Abroad lies in AA, not BB\n.*line 4: Far lies 556 km"):
        read(rows)


def test_declined_forms_are_kept_only_at_home():
    alternates = ["Hamas", "Hamo", "Hammona"]
    assert without_declensions("Hamm", alternates, {"eo": "Hamo"}, {"de"}) == ["Hammona"]
    assert without_declensions("Hamm", alternates, {"eo": "Hamo"}, {"lt"}) == alternates


@pytest.mark.parametrize(
    ("name", "people", "is_listed", "tags"),
    [
        ("Ashford", 20_000, False, ["old_name"]),
        ("Ashford", 900_000, False, []),
        ("Ashford", 900_000, True, ["alt_name"]),
        ("Elmstedt", 900_000, False, ["old_name"]),
        ("Elmsted on Sea", 900_000, False, ["alt_name"]),
    ],
)
def test_an_alternate_that_is_another_town_s_name(name, people, is_listed, tags):
    borrower = town(name, 1, people).place
    borrower.add("alt_name", "Elmsted")
    borrower.listed_names = {"Elmsted"} if is_listed else set()
    demote_borrowed_names([borrower, town("Elmsted", 2, 50_000, lon=9).place])
    assert list(borrower.names) == tags


@pytest.mark.parametrize(("lon", "is_lowered"), [(0, True), (40, False)])
def test_a_delta_is_less_known_than_its_own_river(lon, is_lowered):
    river = PlaceBuilder("Ash", Kind.RIVER, [wikidata_url("Q1")], languages=30)
    delta = PlaceBuilder("Ash Delta", Kind.REGION, [wikidata_url("Q2")], lon, languages=100)
    rank_below_namesakes([delta], [river, delta])
    of_river, of_delta = interests([river, delta])
    assert (of_delta < of_river) == is_lowered


def test_a_listed_town_gains_fame_and_no_twin():
    known = town("Korinthos", 1, 30_000).place
    known.add("alt_name", "Corinth")
    listed, places = PlaceBuilder("Corinth", Kind.TOWN, [geonames_url(2)], 0.01), Places([known])
    add_landmark(Landmark(listed, GRADES["2"], town_of(listed, [known])), places)
    assert places.all == [known]
    assert interests([known])[0] == pytest.approx(GRADES["2"].interest, abs=0.05)


def test_a_district_is_not_the_city_that_lists_its_name():
    city = town("Delhi", 1, 9_000_000).place
    city.add("alt_name", "Old Delhi")
    assert town_of(PlaceBuilder("Old Delhi", Kind.SUBURB, []), [city]) is None
