from concurrent.futures import ThreadPoolExecutor

import pytest

from geolinker.web.review import copies
from tests.web.support import TRIP, WALK, Person


@pytest.mark.parametrize(
    ("method", "path"), [("GET", "agreement"), ("GET", "export?format=csv"), ("PUT", "annotators")]
)
def test_a_long_request_tells_its_sender_how_far_it_has_come(app, monkeypatch, method, path):
    ann, other_tab, bob = (Person(app, name) for name in ("ann", "ann", "bob"))
    project, report, heard = ann.create(TRIP, WALK), copies.report, []

    def ask(person):
        with ThreadPoolExecutor(1) as elsewhere:
            return elsewhere.submit(person.client.get, "/api/progress/job").result().json

    def report_and_ask(*step):
        report(*step)
        heard.append((ask(other_tab), ask(bob)))

    monkeypatch.setattr(copies, "report", report_and_ask)
    body = {"annotators": "ann, bob"} if method == "PUT" else None
    ann.client.open(f"{project}/{path}", method=method, json=body, headers={"X-Progress": "job"})
    assert {(own["done"], own["total"], others) for own, others in heard} == {(0, 2, None)}
    assert ask(other_tab) is None
