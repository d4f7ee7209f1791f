from collections import UserDict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from geolinker.gazetteer.ids import NODE
from geolinker.ingest.elements import Batch, Mark
from geolinker.ingest.reading.classify import CLASSIFYING_KEYS, FEATURE_KEYS, classify, level_of, read_rules
from geolinker.ingest.reading.describe import describe
from geolinker.ingest.reading.tags import population_scale
from geolinker.kinds import Kind
from tests.worlds import all_places, node, way


def tags_of(text):
    return dict(pair.split("=") for pair in text.split())


@pytest.mark.parametrize(
    ("tags", "kind"),
    [
        ("place=city", "CITY"),
        ("place=island natural=coastline", "ISLAND"),
        ("amenity=place_of_worship religion=shinto building=yes", "SHRINE"),
        ("amenity=place_of_worship building=temple", "TEMPLE"),
        ("amenity=place_of_worship religion=muslim tourism=attraction", "WORSHIP"),
        ("historic=castle tourism=museum", "CASTLE"),
        ("historic=yes amenity=restaurant", "RESTAURANT"),
        ("natural=wood leisure=park", "PARK"),
        ("natural=water water=river", "RIVER"),
        ("shop=bakery;cafe", "SHOP"),
        ("railway=station public_transport=station", "STATION"),
        ("public_transport=station bus=yes", "BUS_STATION"),
        ("railway=platform", "STOP"),
        ("tourism=information information=guidepost", "SIGN"),
        ("highway=primary bridge=yes name=Rheinbrücke", "BRIDGE"),
        ("highway=primary bridge=yes name=Landstrasse", "STREET"),
        ("highway=pedestrian area=yes", "SQUARE"),
        ("piste:type=downhill area=yes", "PATH"),
        ("type=route route=train", "RAILWAY"),
        ("type=route_master route_master=bus", "BUS_ROUTE"),
        ("boundary=administrative admin_level=2", "COUNTRY"),
        ("boundary=administrative admin_level=3", "REGION"),
        ("boundary=administrative admin_level=4 place=city", "STATE"),
        ("boundary=administrative admin_level=6 place=province", "COUNTY"),
        ("boundary=administrative admin_level=7", "MUNICIPALITY"),
        ("boundary=administrative admin_level=7 border_type=arrondissement", "COUNTY"),
        ("boundary=administrative admin_level=9 place=village", "VILLAGE"),
        ("boundary=administrative admin_level=8 waterway=river", "RIVER"),
        ("building=no", "OTHER_FACILITY"),
    ],
)
def test_kinds(tags, kind):
    assert classify(tags_of(tags), is_node=False)[0] == Kind[kind]


@pytest.mark.parametrize(
    ("tags", "kind", "is_former"),
    [
        ("disused:railway=station building=yes", "STATION", True),
        ("tourism=hotel disused=yes", "HOTEL", True),
        ("highway=proposed", "STREET", True),
        ("was:amenity=bank amenity=cafe", "RESTAURANT", False),
        ("historic=ruins", "HISTORIC", False),
    ],
)
def test_what_is_gone_is_marked(tags, kind, is_former):
    found, marks = classify(tags_of(tags), is_node=True)
    assert (found, bool(marks & Mark.FORMER)) == (Kind[kind], is_former)


@pytest.mark.parametrize(
    ("text", "scale"),
    [("1000", 30), ("1,000", 30), ("10 000", 40), ("ca. 100 (2011)", 20), ("0", 0), ("²", 0), ("9" * 99, 0)],
)
def test_populations(text, scale):
    assert population_scale(text) == scale


def test_any_name_will_do_and_a_major_road_may_have_a_number(make_gazetteer):
    line = [(50, 8), (50, 8.1)]
    elements = [
        node(1, 50, 8, {"name:ja": "桜沢"}),
        node(2, 50, 8, {"name:sw": "Mlima"}, natural="peak"),
        node(3, 50, 8, {"name:prefix": "Mount"}, natural="peak"),
        node(4, 50, 8, amenity="bench", ref="7"),
        way(1, line, highway="motorway", ref="A 13"),
        way(2, line, highway="track", ref="5"),
    ]
    names = {key: place.name for key, place in all_places(make_gazetteer(elements)).items()}
    assert names == {"node/1": "桜沢", "node/2": "Mlima", "way/1": "A 13"}


KEYS = [
    *sorted(FEATURE_KEYS)[::7],
    "name:en",
    "admin_level",
    "population",
    "wikidata",
    "wikipedia",
    "ISO3166-2",
]
KEYS += ["addr:country", "is_in:state", "boundary", "place"]
VALUES = (
    st.sampled_from(["administrative", "country", "state", "²", "٣", "Q99999999999", "en:#", ";"]) | st.text()
)


def test_an_ingest_passes_on_every_tag_that_classifying_asks_for():
    asked = set()

    class Watched(UserDict):
        def __contains__(self, key):
            asked.add(key)
            return key in self.data

        def __missing__(self, key):
            asked.add(key)
            raise KeyError(key)

    for key, values_by_kind in read_rules("kinds.toml").items():
        for value in " ".join(values_by_kind.values()).split():
            for more in (
                {},
                {"boundary": "administrative"},
                {"boundary": "administrative", "admin_level": "3"},
            ):
                tags = Watched({key: value, **more})
                level_of(tags, *classify(tags, is_node=False))
    assert {"ferry", "ISO3166-2", "religion"} < asked <= CLASSIFYING_KEYS | {""}  # the key of no rule


@given(st.text(), st.dictionaries(st.sampled_from(KEYS), VALUES))
def test_no_tags_stop_an_ingest(name, tags):
    described = describe(Batch(NODE, [4], [{"name": name, **tags}], [(8.0, 50.0)]))
    assert list(map(bool, [*described.elements["kind"], *described.skipped["fault"]])) == [True]


@pytest.mark.parametrize("key", ["building", "amenity", "shop", "tourism"])
def test_what_a_place_is_now_outweighs_what_it_was(key):
    now = {key: "yes"}
    assert classify(now | {f"disused:{key}": "yes"}, is_node=False) == classify(now, is_node=False)
