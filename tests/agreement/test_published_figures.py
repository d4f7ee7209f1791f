"""The figures of the ATD-MCL authors' scorer and of the reference coreference scorer."""

import json
import tarfile

import pytest

from geolinker.agreement.annotators import agree
from geolinker.agreement.coreference import score_coreference
from geolinker.agreement.groups import read_groups
from geolinker.documents.reading import read_documents


@pytest.fixture(scope="module")
def folder(shared_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("atd")
    with tarfile.open(shared_data / "atd-mcl" / "atd-mcl.tar.gz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # new in Python 3.11.4
        archive.extractall(folder)
    return folder / "agreement"


def compare(folder, step, **options):
    workers = {worker: read_documents([folder / step / worker]) for worker in ("worker1", "worker2")}
    return agree(workers, groups=read_groups(folder / "url_map_step2b.txt"), **options).pairs[0]


def printed(score):
    return round(score.f1, 3), score.key, score.response, score.matched


def test_links_paired_by_id(folder):
    links = compare(folder, "step2b_link", pair_by="id").links
    assert links.paired == 97
    assert [(printed(row.in_db), printed(row.oo_db), round(row.kappa.value, 3)) for row in links.unaided] == [
        ((0.752, 70, 63, 50), (0.852, 27, 34, 26), 0.756),
        ((0.718, 81, 75, 56), (0.737, 16, 22, 14), 0.707),
        ((0.842, 70, 63, 56), (0.852, 27, 34, 26), 0.826),
        ((0.821, 81, 75, 64), (0.737, 16, 22, 14), 0.793),
    ]


def test_links_paired_by_members(folder):
    links = compare(folder, "step2b_link").links
    assert (links.paired, links.unpaired) == (96, (4, 6))
    assert [round(row.in_db.f1, 3) for row in links.unaided] == [0.748, 0.714, 0.840, 0.818]
    assert [round(row.oo_db.f1, 3) for row in links.unaided] == [0.852, 0.737, 0.852, 0.737]


def test_mentions(folder):
    mentions = compare(folder, "step1_mention").mentions
    assert printed(mentions["all"].exact) == (0.832, 463, 460, 384)
    assert [round(mentions[form].exact.f1, 3) for form in ("NAME", "NOM")] == [0.835, 0.867]


def test_coreference(folder):
    rows = {
        (row.mentions, row.singletons): row.scores
        for row in compare(folder, "step2a_coreference").coreference
    }
    whole = rows["all", True]
    assert [round(score.f1, 3) for score in (whole.muc, whole.b_cubed, whole.ceaf_e)] == [0.797, 0.827, 0.782]
    means = [rows[row].conll.value for row in (("all", True), ("all", False), ("NAME", True))]
    assert [round(mean, 3) for mean in means] == [0.802, 0.792, 0.906]


@pytest.mark.parametrize("response", ["response", "response_with_repeats"])
def test_reference_scorer_cases(shared_data, response):
    checked = 0
    for case in json.loads((shared_data / "events" / "scorer-cases.json").read_text()):
        scores = score_coreference(case["key"], case.get(response, case["response"]))
        for metric, expected in case["expected"].items():
            score = {"muc": scores.muc, "bcub": scores.b_cubed, "ceafe": scores.ceaf_e}[metric]
            denominators = (score.key, score.response, score.key + score.response)
            for value, wanted, whole in zip(
                (score.recall, score.precision, score.f1), expected, denominators, strict=True
            ):
                # The reference scorer prints 0 for 0/0.
                assert value == pytest.approx(wanted, abs=1e-4) if whole else (value, wanted) == (None, 0), (
                    case["name"]
                )
                checked += 1
    assert checked == 162
