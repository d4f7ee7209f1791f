import pytest
from hypothesis import given
from hypothesis import strategies as st

from geolinker.documents.urls import canonical_url, is_web_url, source_of

SPELLINGS = {
    ("https://www.openstreetmap.org/node/1", "osm"): [
        "http://openstreetmap.org/node/1/",
        "https://www.openstreetmap.org/node/1#map=17/34.6/135.8",
        "https://osm.org/node/1?locale=ja",
        "www.openstreetmap.org/browse/node/1",
        "https://www.openstreetmap.org/?node=1",
        "https://www.openstreetmap.org/node/1/history",
        " Node/1 ",
        "node%2F1",
    ],
    ("https://www.wikidata.org/wiki/Q5", "wikidata"): ["http://www.wikidata.org/entity/Q5", "q5"],
    ("https://ja.wikipedia.org/wiki/奈良", "wikipedia"): [
        "http://ja.m.wikipedia.org/wiki/%E5%A5%88%e8%89%af"
    ],
    ("https://en.wikipedia.org/wiki/New_York", "wikipedia"): [
        "https://en.wikipedia.org/wiki/new%20York",
        "https://en.wikipedia.org/w/index.php?title=New_York",
    ],
    ("https://a.example/奈良?id=1", "web"): ["HTTP://WWW.A.example:80/%E5%A5%88%E8%89%AF/?id=1#map=1/2/3"],
}


@pytest.mark.parametrize(("url", "source"), SPELLINGS)
def test_spellings_of_one_url_are_one(url, source):
    for spelling in (url, *SPELLINGS[url, source]):
        assert (canonical_url(spelling), source_of(spelling)) == (url, source)


def test_different_pages_stay_different():
    ends = ["a", "A", "a?id=1", "a?id=2", "a#gate", "a%3Fid=1", "%93%DE", "%93%DF"]
    urls = [
        "node/1",
        "way/1",
        "https://openstreetmap.org.a.example/node/1",
        *(f"https://a.example/{end}" for end in ends),
    ]
    assert len(set(map(canonical_url, urls))) == len(urls)


@given(
    st.sampled_from(["", "https://", "http://a.example/", "https://en.wikipedia.org/wiki/"]),
    st.text("a%25 F/#?:[_ß"),
)
def test_the_canonical_spelling_is_stable(start, rest):
    once = canonical_url(start + rest)
    assert canonical_url(once) == once


@pytest.mark.parametrize(
    "url",
    [
        "javascript:alert(1)",
        "node/1",
        "//a.example",
        "https://",
        "https://[",
        " https://a.example",
        "https://a.example/\nx",
    ],
)
def test_what_is_not_safe_to_link_to(url):
    assert not is_web_url(url)
