from types import SimpleNamespace

import geopandas
import pandas as pd
import pytest

from geolinker import GeolinkerError, link_frame, link_spacy


def test_a_frame_keeps_its_index_dtypes_and_geometry(linker):
    frame = geopandas.GeoDataFrame(
        {
            "place": pd.Categorical(["Brookmere", "Brookmere", None]),
            "country": pd.array(["NA", "LI", pd.NA], "string"),
            7: pd.array([1, None, 3], "Int8"),
        },
        index=pd.MultiIndex.from_tuples([("b", 1), ("b", 1), ("a", 0)]),
        geometry=geopandas.points_from_xy([1, 2, 3], [4, 5, 6]),
        crs="EPSG:3857",
    )
    before = frame.copy()
    linked = link_frame(linker, frame, "place", within_columns="country")
    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_frame_equal(linked[before.columns], before)
    assert linked.crs == "EPSG:3857"
    assert list(linked.link_place_country_code.fillna("")) == ["NA", "LI", ""]
    assert linked.link_lat.dtype == "float64"


def test_a_frames_groups_are_documents(linker):
    frame = pd.DataFrame({"place": ["Brookmere", "Brookmere", "Vaduz", "Windhoek"], "trip": [0, 1, 0, 1]})
    assert (
        list(link_frame(linker, frame, "place", group_by="trip").link_place_country_code) == ["LI", "NA"] * 2
    )


def test_an_empty_frame_gains_the_columns(linker):
    assert "link_tag" in link_frame(linker, pd.DataFrame({"place": []}), "place")


def test_a_frames_faults_are_named(linker):
    frame = pd.DataFrame({"place": ["Vaduz"], "y": [147.0], "x": [9.0]}, index=["first"])
    with pytest.raises(GeolinkerError, match="one column 'town'"):
        link_frame(linker, frame, "town")
    with pytest.raises(GeolinkerError, match="row 'first': '147' is not a latitude"):
        link_frame(linker, frame, "place", lat_column="y", lon_column="x")


def test_the_place_entities_of_a_spacy_doc_are_linked(linker):
    text = "Adler flew to Windhoek."
    spans = [(0, 5, "PERSON"), (14, 22, "GPE")]
    ents = [SimpleNamespace(start_char=a, end_char=b, label_=label, text=text[a:b]) for a, b, label in spans]
    [cluster] = link_spacy(linker, SimpleNamespace(text=text, ents=ents, lang_="en")).clusters
    assert (cluster.mentions, cluster.link.place.name) == (["1"], "Windhoek")
