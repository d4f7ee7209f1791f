from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from geolinker.documents.reading import read_documents
from geolinker.documents.writing import write_documents
from geolinker.errors import InputError
from tests.formats.corpus import chains, documents, marks, through, trip


@pytest.mark.parametrize("format", ["atd", "brat", "conll"])
@given(documents())
@example(trip())
def test_text_mentions_and_clusters_come_back(format, document):
    with TemporaryDirectory() as folder:
        back = through(format, document, Path(folder))
    assert (back.id, back.text, marks(back)) == (document.id, document.text, marks(document))
    assert chains(back) == (dict.fromkeys(chains(document)) if format == "conll" else chains(document))


@pytest.mark.parametrize(("format", "name"), [("atd", "a.json"), ("brat", "a"), ("conll", "a.conll")])
@given(
    st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 9), st.text('019 \t\n"(|)*T;:{}[]-', max_size=2)),
        max_size=3,
    )
)
def test_a_damaged_file_is_read_or_refused_and_never_crashes(format, name, edits):
    with TemporaryDirectory() as folder:
        path = Path(folder, name)
        write_documents([trip()], path, format=format)
        file = next(path.glob("*.ann")) if format == "brat" else path
        content = file.read_text()
        for where, cut, insertion in edits:
            at = int(where * len(content))
            content = content[:at] + insertion + content[at + cut :]
        file.write_text(content)
        with suppress(InputError):
            assert all(
                mention.end <= len(each.text)
                for each in read_documents([path])
                for mention in each.mentions or ()
                if mention.end
            )
