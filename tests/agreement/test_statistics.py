from geolinker.agreement.statistics import Coverage, corpus_statistics
from geolinker.documents.model import Cluster, Link
from tests.agreement.builders import linked, marked, match, not_found, osm


def test_counts_of_a_text():
    document = marked((0, 4, "LOC_NAME"), (13, 17, "LOC_NAME"), (21, 27, "LOC_NOM"), (31, 36, "TRANS_NOM"))
    document.text = "Nara is old. Nara is a city.\n\nA train ran."
    document.mentions[3].specificity = "GENERIC"
    document.clusters = [Cluster("c", ["m0", "m1", "m2"])]
    counted = corpus_statistics([document])
    assert (counted.paragraphs, counted.sentences, counted.characters, counted.mentions) == (2, 3, 39, 4)
    assert counted.mentions_by_tag == {"LOC_NAME": 2, "LOC_NOM": 1, "TRANS_NOM": 1}
    assert (
        counted.mentions_by_class["LOC"],
        counted.specificity["GENERIC"],
        counted.clusters_by_type["LOC"],
    ) == (3, 1, 1)
    assert counted.clusters_by_size["3"].mean_distinct_strings == 2


def test_what_needs_the_text_is_undefined_without_it():
    counted = corpus_statistics([linked(match(1))])
    assert (counted.characters, counted.clusters_by_size["1"].mean_distinct_strings) == (None, None)


def test_link_coverage():
    web = Link("MATCH", best_url="https://a.example/")
    document = linked(match(1), Link("PART_OF", best_url=osm(2)), web, not_found(), None)
    document.mentions[1].type = "FAC_NOM"
    coverage = corpus_statistics([document]).link_coverage
    assert coverage["all"] == Coverage(4, 3, 2, 2, 1, 1)
    assert coverage["unnamed"] == coverage["FAC"] == Coverage(1, 1, 0, 1, 0, 0)
