import json
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from geolinker import Linker
from geolinker.errors import InputError
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.ingest.archive import current_info
from geolinker.ingest.pipeline import ingest
from geolinker.ingest.reading.describe import describe
from geolinker.ingest.reading.own_places import own_batches, read_own_places
from geolinker.ingest.sources import SourceFile, prepare
from geolinker.ingest.update import update
from geolinker.ingest.workspace import Workspace
from geolinker.kinds import Kind
from geolinker.names.folding import fold
from tests.worlds import all_places, boundary, build_gazetteer, node, square

IRAN = boundary(
    1, square(32, 53, 5), 2, {"ISO3166-1": "IR"}, name="Iran", wikidata="Q794", wikipedia="en:Iran"
)
PLACES = """url,name,lat,lon,kind,aliases,name:fa
https://example.org/sites/7,Tepe Orrin,32.5,53.25,archaeological site,Orrin Mound; Site 7,تپه اورین
Q4115189,Sandbox Inn,33,53,hotel,,
,Camp Three,31,52,,,
"""


def written(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def found(db, key):
    with Gazetteer(db) as gazetteer:
        return list(gazetteer.places(gazetteer.entries([fold(key)])[0]["place"]).values())


def test_own_places_are_linked_and_outlast_ingests_and_updates(new_db, tmp_path):
    ingest([written(tmp_path, "mine.csv", PLACES)], new_db)
    (tmp_path / "mine.csv").unlink()
    build_gazetteer(IRAN, new_db)
    update([], new_db)
    (tepe,), (inn,), (camp,) = (found(new_db, key) for key in ("orrin mound", "sandbox inn", "camp three"))
    assert (tepe.name, tepe.lat, tepe.lon, tepe.divisions) == ("Tepe Orrin", 32.5, 53.25, ("Iran",))
    assert (inn.url, inn.wikidata, inn.kind) == (
        "https://www.wikidata.org/wiki/Q4115189",
        "Q4115189",
        Kind.HOTEL,
    )
    assert "mlat=31.000000&mlon=52.000000" in camp.url
    with Linker(new_db) as linker:
        assert linker.link_name("تپه اورین").best_url == "https://example.org/sites/7"
        assert list(linker.gazetteer.places_by_url([tepe.url, camp.url, "Q4115189"]).values()) == [
            tepe,
            camp,
            inn,
        ]


@pytest.mark.parametrize(
    "target",
    [
        "https://www.openstreetmap.org/relation/1",
        "relation/1",
        "Q794",
        "https://en.wikipedia.org/wiki/Iran",
        "ir",
    ],
)
def test_an_alias_names_an_entry_as_soon_as_that_is_there(make_db, tmp_path, target):
    db = make_db()
    summary = ingest([written(tmp_path, "aliases.csv", f"url,alias\n{target},Persia\n{target},Elam\n")], db)
    assert "its alias is not used" in summary.notes[0]
    build_gazetteer(IRAN, db)
    (iran,) = all_places(db).values()
    assert found(db, "persia") == found(db, "elam") == found(db, "iran") == [iran]


def test_an_item_that_osm_has_is_not_added_again(make_gazetteer, tmp_path):
    db = make_gazetteer(IRAN)
    ingest(
        [
            written(
                tmp_path,
                "items.csv",
                "item,itemLabel,lat,lon\nhttp://www.wikidata.org/entity/Q794,Persia,32,53\n",
            )
        ],
        db,
    )
    assert [place.name for place in found(db, "persia")] == ["Iran"]


def test_an_edited_list_replaces_itself_and_no_other(make_gazetteer, tmp_path):
    db = make_gazetteer([node(1, 50, 8, name="Hut")])
    ingest(
        [
            written(tmp_path, "a.csv", "name,lat,lon\nTpyo,1,1"),
            written(tmp_path, "b.csv", "name,lat,lon\nOther,2,2"),
        ],
        db,
    )
    ingest([written(tmp_path, "a.csv", "name,lat,lon\nTypo,1,1")], db)
    assert sorted(place.name for place in all_places(db).values()) == ["Hut", "Other", "Typo"]


def feature(properties, geometry):
    return {"type": "Feature", "properties": properties, "geometry": geometry}


def test_geojson_areas_contain_and_features_without_geometry_are_aliases(make_gazetteer, tmp_path):
    db = make_gazetteer([node(1, 50, 8, name="Hut")])
    area = {"type": "Polygon", "coordinates": [[(lon, lat, 300) for lat, lon in square(50, 8, 1)]]}
    features = [
        feature({"Name": ["Old Shire", "Shire"], "url": "https://example.org/shire", "kind": "county"}, area),
        feature({"alias": "Cabin", "url": "node/1"}, None),
    ]
    ingest(
        [written(tmp_path, "mine.geojson", json.dumps({"type": "FeatureCollection", "features": features}))],
        db,
    )
    assert [(place.name, place.divisions) for place in found(db, "cabin")] == [("Hut", ("Old Shire",))]


def test_a_table_is_read_as_it_was_saved(tmp_path):
    saved = "My places\n\nName ;Latitude;LONGITUDE\nÉtang;33,5° S;7,25 E\n;;\n"
    (tmp_path / "saved.csv").write_bytes(saved.encode("utf-16"))
    clean = written(tmp_path, "clean.csv", "name,lat,lon\nÉtang,-33.5,7.25")
    assert read_own_places(tmp_path / "saved.csv") == read_own_places(clean)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "url,lat,lon\nQ1,1,1", 'a.csv: no column is called "name"'),
        ("a.csv", "name,lat,lon\n", "a.csv: it lists no place"),
        ("a.csv", "name,lat,lon\nA,1,1\nB,139.7,35.6", "line 3: '139.7' is not a latitude"),
        ("a.csv", "name,lat,lon\nA,1,", "line 2: a position needs both"),
        (
            "a.csv",
            "place,aliases,lat,lon\nA Mill,,1,1",
            'line 2: it has no alias, and no column is called "name"',
        ),
        ("a.csv", "name,lat,lon\n,1,1", "line 2: it has no name"),
        ("a.csv", "name,alias\nIran,Persia", "line 2: .*a URL or an ISO 3166 code"),
        ("a.csv", "name,url,lat,lon\nA,javascript:alert(1),1,1", "line 2: .*is not an http"),
        ("a.csv", f"name,lat,lon\n{'A' * 300},1,1", "line 2: a name is longer than the limit"),
        ("a.geojson", "{", "a.geojson: not valid JSON"),
        ("a.geojson", "[" * 100_000, "a.geojson: not valid JSON"),
        ("a.json", '{"elements": []}', "a.json: not a GeoJSON"),
        (
            "a.geojson",
            json.dumps(feature({"name": "A"}, {"type": "Point", "coordinates": [5e5, 6e6]})),
            "feature 1: .*WGS 84",
        ),
    ],
    ids=lambda value: value[:24],
)
def test_mistakes_are_named(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        read_own_places(written(tmp_path, name, text))


SCALARS = (
    st.none() | st.integers(-200, 200) | st.text(max_size=8) | st.sampled_from(["Q1", "node/1", "IR", "Hut"])
)
NESTED = st.recursive(
    st.integers(-90, 90) | st.none(), lambda inner: st.lists(inner, max_size=4), max_leaves=16
)
TYPES = st.sampled_from(
    ["Point", "MultiPoint", "LineString", "Polygon", "MultiPolygon", "GeometryCollection"]
)
GEOMETRIES = SCALARS | st.fixed_dictionaries({"type": TYPES, "coordinates": NESTED})
FIELDS = st.sampled_from(
    ["url", "alias", "lat", "lon", "kind", "wikidata", "country", "population", "name:en"]
)


@settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(FIELDS, SCALARS | st.lists(SCALARS, max_size=2), max_size=3), GEOMETRIES)
def test_any_feature_is_taken_or_refused_with_a_message(tmp_path, properties, geometry):
    path = written(tmp_path, "any.geojson", json.dumps(feature({"name": "Hut", **properties}, geometry)))
    with suppress(InputError):
        (batch,) = own_batches([prepare(SourceFile(path), "", Workspace(tmp_path)).path])
        (element,) = describe(batch).elements
        assert abs(element["lat"]) <= 90


def test_rows_that_share_a_site_stay_separate_places(new_db, tmp_path):
    rows = [f"Acme {name},{lat},8,https://acme.example/" for name, lat in (("North", 51), ("South", 49))]
    ingest([written(tmp_path, "branches.csv", "\n".join(["name,lat,lon,url", *rows, rows[0]]))], new_db)
    with Linker(new_db) as linker:
        links = [linker.link_name(name) for name in ("Acme North", "Acme South")]
        assert linker.gazetteer.info().places == 2
    assert [(link.best_url, link.lat) for link in links] == [
        ("https://acme.example/", lat) for lat in (51, 49)
    ]


def test_a_list_is_known_by_its_name_and_touches_no_other_layer(new_db, tmp_path):
    build_gazetteer(IRAN, new_db)
    base = current_info(new_db).layers["base"]
    (tmp_path / "moved").mkdir()
    ingest([written(tmp_path, "sites.csv", "name,lat,lon\nTpyo,32,53")], new_db)
    edited = ingest([written(tmp_path / "moved", "Sites.tsv", "name\tlat\tlon\nTypo\t32\t53")], new_db)
    assert "replaces the earlier data" in edited.notes[0]
    assert {place.name: place.divisions for place in all_places(new_db).values()} == {
        "Iran": (),
        "Typo": ("Iran",),
    }
    removed = ingest([], new_db, remove=["Sites"])
    assert (edited.info.layers["base"], removed.info.layers) == (base, {"base": base})
    assert [place.name for place in all_places(new_db).values()] == ["Iran"]


def test_two_lists_of_one_name_are_refused_together(tmp_path):
    (tmp_path / "other").mkdir()
    lists = [
        written(folder, "a.csv", f"name,lat,lon\n{folder.name},1,1")
        for folder in (tmp_path, tmp_path / "other")
    ]
    with pytest.raises(InputError, match="known by its name"):
        ingest(lists, tmp_path / "g.db")


def test_an_own_area_qualifies_the_places_of_an_extract(make_gazetteer, tmp_path):
    db = make_gazetteer(
        [node(1, 50, 8, name="Thorpe", place="village"), node(2, 55, 8, name="Thorpe", place="town")]
    )
    area = {"type": "Polygon", "coordinates": [[(lon, lat) for lat, lon in square(50.5, 8, 1)]]}
    ingest(
        [written(tmp_path, "a.geojson", json.dumps(feature({"name": "Oldshire", "kind": "county"}, area)))],
        db,
    )
    with Linker(db) as linker:
        assert linker.link_name("Thorpe, Oldshire").best_url.endswith("node/1")
