import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from geolinker.documents.codec import to_json_line, to_json_value
from geolinker.documents.model import Cluster, Document, Link, Mention
from geolinker.documents.validation import parse_document
from geolinker.errors import InputError

MENTION = {"id": "m1", "start": 3, "end": 8}


def document(**fields):
    return {"id": "d", "text": "To Vaduz", "mentions": [MENTION], **fields}


def test_a_users_own_fields_come_through_at_every_level():
    link = {"tag": "NOT_FOUND", "checked": None, "review": {"who": "ann", "desk": 4}}
    value = document(
        extra={"a": [1, {"b": None}]},
        mentions=[{**MENTION, "colour": "red"}],
        clusters=[{"id": "c1", "mentions": ["m1"], "big": 10**30, "link": link}],
    )
    assert json.loads(to_json_line(parse_document(value))) == value


@pytest.mark.parametrize("value", [{"id": "d"}, document(mentions=[]), document(clusters=[])])
def test_absent_and_empty_stay_apart(value):
    assert to_json_value(parse_document(value)) == value


def test_numbers_are_taken_as_data_frames_write_them():
    value = document(
        id=7,
        mentions=[{"id": 1, "start": 3.0, "end": "8"}],
        clusters=[{"id": 2, "mentions": [1], "within": "LI"}],
    )
    clusters = [Cluster("2", ["1"], within=["LI"])]
    assert parse_document(value) == Document(
        "7", text="To Vaduz", mentions=[Mention("1", 3, 8)], clusters=clusters
    )


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"mentions": [{**MENTION, "end": 9}]}, "ends at 9, but the text has 8"),
        ({"mentions": [{**MENTION, "start": -1}]}, r"mentions\[0\].start"),
        ({"mentions": [{**MENTION, "end": 2}]}, "after its end"),
        ({"mentions": [{"id": "m1", "start": 3}]}, "both `start` and `end`"),
        ({"mentions": [{**MENTION, "text": "aduz"}]}, "offsets count code points"),
        ({"mentions": [{**MENTION, "type": "CITY" * 10_000}]}, "CITY"),
        ({"mentions": [MENTION, MENTION]}, "2 mentions have the id 'm1'"),
        ({"clusters": [{"id": "c"}, {"id": "c"}]}, "2 clusters have the id 'c'"),
        ({"clusters": [{"id": "c", "mentions": ["m9"]}]}, "'m9', which is no mention's id"),
        ({"clusters": [{"id": "c", "attributive_pairs": [["m1", "m9"]]}]}, "'m9'"),
        ({"clusters": [{"id": "c", "names": ["x" * 2**20]}]}, "limit of 1,000 characters"),
        ({"clusters": [{"id": "c", "near": [91, 0]}]}, "near"),
        ({"paragraphs": [[0, 99]]}, "paragraphs"),
        ({"text": "To Vaduz \ud83d"}, "surrogate"),
        ({"note": "\ud83d"}, "surrogate"),
        ({"note": json.loads("[" * 65 + "]" * 65)}, "nested deeper"),
    ],
    ids=range(16),
)
def test_a_fault_is_named_briefly(fields, cause):
    with pytest.raises(InputError, match=cause) as raised:
        parse_document(document(**fields))
    assert len(str(raised.value)) < 400


FIELDS = sorted({name for record in (Document, Mention, Cluster, Link) for name in record.__struct_fields__})
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=3) | st.sampled_from(["m1", "MATCH"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(FIELDS), inner, max_size=4),
    max_leaves=10,
)


@given(
    st.dictionaries(st.sampled_from(FIELDS), VALUES, max_size=2),
    st.sampled_from(["mentions", "clusters", None]),
)
def test_whatever_is_accepted_survives_being_written_and_read(fields, level):
    try:
        first = parse_document(document(**{level: [{"id": "m1", **fields}]} if level else fields))
    except InputError:
        return
    assert parse_document(json.loads(to_json_line(first))) == first
