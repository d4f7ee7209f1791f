"""The fallback, with the built-in world under the gazetteer."""

import os
from contextlib import closing
from pathlib import Path

import pytest

from geolinker import Cluster, Document, Linker
from geolinker.cache import cache_path
from geolinker.linking.fallback import WikidataFallback
from tests.network.wikimedia import Wikimedia, position

CHAPEL = "Quorvex Chapel"
IN_TALLINN, IN_LIMA = position(59.43, 24.74), position(-12.05, -77.03)


@pytest.fixture
def wiki(server):
    return Wikimedia(server)


@pytest.fixture(scope="module")
def indexed_cache(with_world):
    return os.environ["GEOLINKER_CACHE"]


@pytest.fixture
def link(indexed_cache, wiki):
    """The link of the first of some names in one document."""
    worlds = cache_path("world")  # each test has an empty cache, and would index the world again
    worlds.parent.mkdir(exist_ok=True)
    worlds.symlink_to(Path(indexed_cache, "world"))

    def link(*names, **options):
        document = Document("d", clusters=[Cluster(name, names=[name]) for name in names])
        with closing(WikidataFallback()) as fallback, Linker([], fallback=fallback) as linker:
            return linker.link(document, **options).clusters[0].link

    return link


@pytest.mark.parametrize(
    ("others", "options", "item"),
    [(["Tallinn"], {}, "Q1"), ([], {"within": "PE"}, "Q2"), ([], {"near": "Tallinn"}, "Q1")],
)
def test_the_world_s_places_choose_among_hits(wiki, link, others, options, item):
    wiki.item("Q1", CHAPEL, P625=IN_TALLINN)
    wiki.item("Q2", CHAPEL, P625=IN_LIMA)
    assert link(CHAPEL, *others, **options).place.wikidata == item


def test_a_hit_that_the_world_has_is_the_world_s_entry(wiki, link):
    wiki.item("Q191", "Quorvexia", articles=200)
    assert link("Quorvexia").place.country_code == "EE"


def test_what_the_world_knows_is_not_sent(wiki, link, server):
    assert link("Tallinn").source == "geonames"
    assert not server.requests


@pytest.mark.parametrize("others", [["Brazil"], ["Brazil", "Manaus"]])
def test_a_hit_may_lie_anywhere_in_a_country_that_the_document_names(wiki, link, others):
    wiki.item("Q1", CHAPEL, P625=position(-15.9, -50.1))
    wiki.item("Q2", CHAPEL, P625=IN_TALLINN)
    assert link(CHAPEL, *others).best_url == "https://www.wikidata.org/wiki/Q1"
