from geolinker.kinds import Kind
from recipes.world.former_names import add_former_names
from recipes.world.place_builder import PlaceBuilder


def test_a_former_name_goes_to_the_largest_namesake_in_its_country(tmp_path):
    (tmp_path / "names.tsv").write_text(
        "country\tname\told_names\nXA\tOrlin\tOrlinum;Orle\nXA\tNowhere\tErewhon\n"
    )
    village, city, abroad = (
        PlaceBuilder("Orlin", Kind.TOWN, [], country=country, population=people)
        for country, people in (("XA", 900), ("XA", 90_000), ("XB", 900_000))
    )
    assert add_former_names([village, city, abroad], tmp_path / "names.tsv") == ["nowhere (XA)"]
    assert [place.names for place in (village, city, abroad)] == [{}, {"old_name": ["Orlinum", "Orle"]}, {}]
