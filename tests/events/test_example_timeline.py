from geolinker import Linker
from geolinker.events.formats.reading import read_corpus
from geolinker.events.resolvers.base import resolve
from geolinker.events.resolvers.catalogue import load_resolver
from geolinker.events.timeline.entries import timelines_of
from tests.events.builders import NEWS


def test_the_example_news_has_its_true_days_and_no_namesake_abroad(with_world):
    with Linker(()) as linker:
        fire, flood = timelines_of(resolve(read_corpus(NEWS), load_resolver()), linker)
    assert [entry.stated_day.day for entry in fire.entries] == [4, 5, 12]
    assert [entry.stated_day.day for entry in flood.entries] == [15, 16, 17, 20]
    entries = fire.every_entry() + flood.every_entry()
    assert {entry.place.country_code for entry in entries if entry.place} == {"FI"}
    reopenings = [entry for entry in entries for each in entry.statements if each.head.lower == "reopened"]
    assert {entry.day.day for entry in reopenings} == {5}
