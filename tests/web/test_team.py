from collections import Counter
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from geolinker.web.projects import Team
from geolinker.web.review import assigning
from tests.web.support import EAST_MILLBROOK, LETTER, TRIP, WALK, jsonl, links_of

LETTERS = [LETTER | {"id": str(number)} for number in range(5)]


def change(person, project, annotators):
    return person.client.put(f"{project}/annotators", json={"annotators": annotators})


def held(manager, project, annotator):
    return list(manager.export(project, annotator=annotator))


@given(st.integers(1, 6), st.integers(0, 100), st.integers(2, 4))
def test_documents_are_dealt_evenly_with_the_chosen_overlap(size, overlap, readers):
    team = Team(tuple("abcdef"[:size]), overlap, readers)
    dealt = list(islice(team.assignments(), 100))
    sizes = Counter(len(set(names)) for names in dealt)
    assert size == 1 or (sizes[min(size, readers)], sizes[1]) == (overlap, 100 - overlap)
    loads = Counter(name for names in dealt for name in names).values()
    assert max(loads) - min(loads) <= 1


def test_later_documents_are_dealt_on_from_the_first(ann, bob):
    project = ann.create(TRIP, WALK, annotators="Ann、Bob", overlap="25")
    assert ann.upload({"more.jsonl": jsonl(LETTER)}, f"{project}/documents").json == {"added": 1}
    assert (held(ann, project, "ann"), held(bob, project, "bob")) == (["trip", "walk"], ["trip", "letter"])
    assert bob.client.get(f"{project}/documents/{ann.open(project, 'walk').id}").status_code == 404
    assert "two documents" in ann.upload({"again.jsonl": jsonl(LETTER)}, f"{project}/documents").text


def test_a_newcomer_takes_an_even_share_of_what_is_not_started(ann, bob):
    project = ann.create(*LETTERS, overlap="0")
    ann.open(project, "2").decide("c1", EAST_MILLBROOK)
    moved = ann.open(project, "1")
    assert change(bob, project, "ann, bob").status_code == 403
    assert change(ann, project, "ann, bob").status_code == 200
    assert (held(ann, project, "ann"), held(ann, project, "bob")) == (["0", "2", "3"], ["1", "4"])
    assert links_of(ann.export(project)["2"])["c1"]["best_url"] == EAST_MILLBROOK
    assert moved.attempt("decide", cluster="c1", answer={"tag": "NOT_FOUND"}).status_code == 404
    assert ann.open(project, "0").sheet["progress"] == {"decided": 1, "total": 3}


def test_a_second_reader_sees_nothing_of_the_first_one_s_work(ann, bob):
    project = ann.create(TRIP, WALK)
    trip, walk = ann.open(project, "trip"), ann.open(project, "walk")
    imported = [trip.document, walk.document]
    trip.edit("merge", cluster="c1", other="c3")
    trip.edit("rename", cluster="c1", names=["Oakley"])
    trip.edit("delete_mention", mention="m4")
    walk.decide("c1", EAST_MILLBROOK)
    change(ann, project, "ann, bob")
    assert [bob.open(project, name).document for name in ("trip", "walk")] == imported
    assert walk.undo().status_code == 200


def test_only_someone_who_has_done_nothing_can_be_taken_off(ann, bob):
    project = ann.create(*LETTERS, annotators="ann, bob, typo", overlap="0")
    bob.open(project, "1").decide("c1")
    assert change(ann, project, "ann").json["error"]["message"].endswith("stays in the project: bob.")
    assert change(ann, project, "ann, bob").status_code == 200
    assert sorted(held(ann, project, "ann") + held(ann, project, "bob")) == ["0", "1", "2", "3", "4"]


@pytest.mark.parametrize("meanwhile", ["a decision", "an import"])
def test_what_happens_during_the_dealing_is_not_lost(ann, monkeypatch, meanwhile):
    project = ann.create(*LETTERS, overlap="0")
    tab, suggest = ann.open(project, "1"), assigning.suggest

    def interrupted(*arguments):
        if meanwhile == "a decision":
            tab.decide("c1")
        else:
            ann.upload({"more.jsonl": jsonl(WALK)}, f"{project}/documents")
        return suggest(*arguments)

    monkeypatch.setattr(assigning, "suggest", interrupted)
    assert change(ann, project, "ann, bob").status_code == 409
    assert held(ann, project, "ann")[:5] == ["0", "1", "2", "3", "4"]
