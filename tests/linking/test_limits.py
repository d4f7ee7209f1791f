import pytest

from geolinker import Cluster, Document, GeolinkerError
from tests.linking.land import answers, short


@pytest.mark.parametrize(
    ("name", "within", "expected"),
    [
        ("Millbrook", "Normark", "node/20"),
        ("Millbrook", "normark, ardland", "node/20"),
        ("Millbrook", "XA-NM", "node/20"),
        ("Millbrook", "xa", "node/11"),
        ("Millbrook", "9,48,10,49", "node/20"),
        ("Millbrook", "US", "NOT_FOUND"),
        ("Millbrook", "CA", "NOT_FOUND"),
        ("Orlin", "Normark", "NOT_FOUND"),
        ("Ardland", "Normark", "NOT_FOUND"),
        ("Normark", "Normark", "relation/2"),
        ("Trinity Chapel", "Quenby", "node/300"),
        ("Nakoro", "179,-18,-179,-16", "node/401"),
    ],
)
def test_within_is_a_hard_limit(linker, name, within, expected):
    link = linker.link_name(name, within=within, candidates=10)
    assert short(link) == expected
    assert link.candidates[1:] == [] or name == "Millbrook"


@pytest.mark.parametrize("near", ["Quenby", "48.5, 9.5"])
def test_near_is_only_a_hint(linker, near):
    assert short(linker.link_name("Millbrook", near=near)) == "node/20"
    assert short(linker.link_name("Orlin", near=near)) == "node/10"


def test_each_cluster_may_have_its_own_limits_and_hints(linker):
    clusters = [
        Cluster("a", names=["Millbrook"], within=["Ardland", "Normark"]),
        Cluster("b", names=["Millbrook"], within=["Atlantis"]),
        Cluster("c", names=["Hotel Linde"], near=(48.5, 9.5)),
        Cluster("d", names=["Orlin"], kind="province"),
    ]
    linked = [linker.link(Document("d", clusters=[cluster])) for cluster in clusters]
    assert [answers(document)[0] for document in linked] == ["node/20", "NOT_FOUND", "node/23", "relation/3"]
    assert "Atlantis" in linked[1].clusters[0].link.reason


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"within": "Atlantis"}, "no area called 'Atlantis'"),
        ({"within": "Eastmarch"}, "no outline of 'Eastmarch'"),
        ({"within": "1,2,3"}, "not a box"),
        ({"within": "0,50,10,40"}, "not a box"),
        ({"near": "95,10"}, "not a point"),
        ({"near": "Atlantis"}, "no place called 'Atlantis'"),
        ({"type": "gizmo"}, "not a type"),
    ],
)
def test_a_meaningless_option_is_refused(linker, option, message):
    with pytest.raises(GeolinkerError, match=message):
        linker.search("Millbrook", **option)
