import pytest

from geolinker.errors import GeolinkerError
from geolinker.mentions.finder import MentionFinder
from tests.mentions.reading import read, typed

spacy = pytest.importorskip("spacy")


def pipeline(folder, labels):
    nlp = spacy.blank("xx")
    nlp.add_pipe("entity_ruler").add_patterns(
        [{"label": label, "pattern": word} for word, label in labels.items()]
    )
    nlp.to_disk(folder)
    return str(folder)


def test_a_spacy_pipeline_supplies_the_names(tmp_path, caplog):
    finder = MentionFinder(tagger=pipeline(tmp_path, {"Zzyzx": "GPE", "Kraków": "PER"}))
    assert typed(read(finder, "Kraków mieszka w Zzyzx.", "pl")) == [("Zzyzx", "LOC_NAME")]
    assert not caplog.records


def test_a_pipeline_without_places_is_refused(tmp_path):
    with pytest.raises(GeolinkerError, match="none of its labels is a place: PER"):
        read(MentionFinder(tagger=pipeline(tmp_path, {"Ann": "PER"})), "Ann is here.")


def test_a_pipeline_that_is_not_installed_is_named():
    with pytest.raises(GeolinkerError, match="qq_core_news_sm: cannot load it as a spaCy pipeline"):
        read(MentionFinder(tagger="qq_core_news_sm"), "Ann is here.")
