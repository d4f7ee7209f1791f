import gzip
import io
import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from geolinker.disk import files
from geolinker.documents.codec import to_json_value
from geolinker.documents.formats import jsonfiles
from geolinker.documents.reading import read_documents
from geolinker.errors import InputError

DOCUMENTS = [{"id": "a", "text": "Töölö"}, {"id": "b", "clusters": [{"id": "c1", "names": ["京都"]}]}]
LINES = "".join(json.dumps(document, ensure_ascii=False) + "\n" for document in DOCUMENTS)


def read(*paths):
    errors = []
    return [to_json_value(d) for d in read_documents(paths, errors.append)], list(map(str, errors))


def saved(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "A.JSONL", "no-extension"])
@pytest.mark.parametrize(
    "content",
    [
        LINES,
        LINES.rstrip(),
        "\n \n" + LINES.replace("\n", "\r\n\r\n"),
        LINES.encode("utf-8-sig"),
        LINES.encode("utf-16"),
        gzip.compress(LINES.encode()),
        json.dumps(DOCUMENTS),
        json.dumps(DOCUMENTS, indent=2),
        "[\n" + ",\n".join(map(json.dumps, DOCUMENTS)) + "\n]",
        "\n".join(json.dumps(document, indent=2) for document in DOCUMENTS),
    ],
    ids=[
        "plain",
        "unended",
        "crlf",
        "bom",
        "utf16",
        "gzip",
        "array",
        "indented-array",
        "array-of-lines",
        "jq",
    ],
)
def test_json_is_read_however_it_was_saved(tmp_path, name, content):
    assert read(saved(tmp_path, name, content)) == (DOCUMENTS, [])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"id": "x", "text": ', "not valid JSON"),
        (b'{"id": "x", "n": NaN}', "NaN"),
        (b'{"id": "x", "text": "K\xe4mp"}', "UTF-8"),
        (b'{"id": "x", "text": "\\ud83d and more"}', "surrogate"),
        (b"[1, 2]", "a document is a JSON object"),
        (b'{"text": "x"}', "`id`"),
        (b'{"id": "x", "deep": ' + b"[" * 100_000 + b"]" * 100_000 + b"}", "nested deeper"),
        (b"\0\0\0" * 9, "not valid JSON"),
    ],
    ids=range(8),
)
def test_a_bad_line_is_named_and_loses_no_other(tmp_path, line, cause):
    first, second = LINES.encode().splitlines(keepends=True)
    documents, [error] = read(saved(tmp_path, "a.jsonl", first + b"\n" + line + b"\n" + second))
    assert documents == DOCUMENTS
    assert "a.jsonl, line 3: " in error
    assert cause in error


@pytest.mark.parametrize("line", ['{"id": "x",', "[1, 2]", "# exported today"])
def test_a_bad_first_line_does_not_hide_the_format(tmp_path, line):
    documents, [error] = read(saved(tmp_path, "export", f"{line}\n{LINES}"))
    assert documents == DOCUMENTS
    assert "line 1" in error


def test_an_arrays_bad_item_is_named_by_its_line(tmp_path):
    content = json.dumps([{"id": "a"}, {"id": []}, {"id": "c"}], indent=1)
    documents, [error] = read(saved(tmp_path, "a.json", "\n" + content))
    assert documents == [{"id": "a"}, {"id": "c"}]
    assert "line 6" in error


@pytest.mark.parametrize("cut", [1, 2, 20])
def test_an_array_cut_short_never_passes_for_whole(tmp_path, cut):
    documents, [error] = read(saved(tmp_path, "a.json", json.dumps(DOCUMENTS, indent=1)[:-cut]))
    assert documents[0] == DOCUMENTS[0]
    assert "not valid JSON" in error


def test_without_a_handler_the_first_fault_is_raised(tmp_path):
    with pytest.raises(InputError, match="line 3"):
        list(read_documents([saved(tmp_path, "a.jsonl", LINES + "{")]))


def test_a_cut_gzip_keeps_what_came_before_and_the_next_file(tmp_path):
    packed = gzip.compress("".join(f'{{"id": "{n}"}}\n' for n in range(50_000)).encode())
    documents, [error] = read(saved(tmp_path, "a.jsonl.gz", packed[:-500]), saved(tmp_path, "b.jsonl", LINES))
    assert len(documents) > 40_000
    assert documents[-2:] == DOCUMENTS
    assert "a.jsonl.gz: the gzip data is cut short" in error


@pytest.mark.parametrize(
    ("name", "filler"), [("a.jsonl.gz", b"\n"), ("a.jsonl.gz", b"a"), ("a.txt.gz", b"a")]
)
def test_a_compression_bomb_is_refused(tmp_path, monkeypatch, name, filler):
    monkeypatch.setattr(files, "MAX_WHOLE_BYTES", 2**20)
    monkeypatch.setattr(jsonfiles, "MAX_WHOLE_BYTES", 2**20)
    documents, [error] = read(saved(tmp_path, name, gzip.compress(filler * 2**24)))
    assert not documents
    assert "the limit" in error


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Tea at Kämp,\nthen “Töölö”.\n", "utf-8-sig"),
        ("Tea at Kämp,\nthen “Töölö”.\n", "utf-16"),
        ("Tea at Kämp,\nthen “Töölö”.\n", "cp1252"),
        ("Zürich\n", "cp1252"),
        ("髙島屋から\n京都駅へ歩いた。\n", "cp932"),
    ],
)
def test_text_is_the_same_in_any_encoding_and_with_any_line_end(tmp_path, text, encoding):
    path = saved(tmp_path, "note.txt", text.replace("\n", "\r\n").encode(encoding))
    assert read(path) == ([{"id": "note", "text": text}], [])


def test_a_binary_file_is_no_text(tmp_path):
    documents, [error] = read(saved(tmp_path, "photo.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"))
    assert not documents
    assert "photo.txt" in error


def test_a_folder_is_read_in_order_without_its_strays(tmp_path, caplog):
    for name in ("b.txt", "a/v1.2.txt", ".hidden/x.txt", "~$lock.txt", "photo.png"):
        saved(tmp_path, name, "Vaduz")
    documents, errors = read(tmp_path, tmp_path / "b.txt")
    assert ([document["id"] for document in documents], errors) == (["a/v1.2", "b"], [])
    assert caplog.messages == [f"{tmp_path}: left out 1 file, not read as documents: photo.png"]


def test_brats_own_settings_are_no_strays(tmp_path, caplog):
    for name, content in {"annotation.conf": "[entities]", "a/b.txt": "Vaduz", "a/b.ann": ""}.items():
        saved(tmp_path, name, content)
    assert (len(read(tmp_path)[0]), caplog.messages) == (1, [])


@pytest.mark.parametrize(
    ("name", "content"), [("a.txt", " \n"), ("a.html", ""), ("a.html", "<p></p>"), ("a.jsonl", "")]
)
def test_a_file_with_nothing_in_it_is_named(tmp_path, caplog, name, content):
    saved(tmp_path, name, content)
    assert read(tmp_path / name)[1] == []
    [message] = caplog.messages
    assert message.startswith(f"{tmp_path / name}: it ")


def test_texts_of_one_name_get_different_ids(tmp_path):
    documents, _ = read(saved(tmp_path, "a/note.txt", "A"), saved(tmp_path, "b/note.txt", "B"))
    assert documents[0]["id"] != documents[1]["id"]


def test_a_brat_text_is_read_once(tmp_path):
    saved(tmp_path, "a.txt", "To Vaduz.")
    saved(tmp_path, "a.ann", "T1\tLOC_NAME 3 8\tVaduz\n")
    [document], _ = read(tmp_path)
    assert document["mentions"][0]["text"] == "Vaduz"


@pytest.mark.parametrize(("name", "cause"), [("absent.txt", "no such file"), ("", "has no file ending")])
def test_nothing_to_read_is_a_mistake(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path / name)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (gzip.compress(LINES.encode()), DOCUMENTS),
        (b"[Vaduz]", [{"id": "stdin", "text": "[Vaduz]"}]),
        (b"", []),
    ],
    ids=["gzip", "text", "empty"],
)
def test_standard_input(monkeypatch, content, expected):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert read("-") == (expected, [])


@given(
    st.sampled_from([LINES, json.dumps(DOCUMENTS, indent=1)]),
    st.sampled_from(["a.jsonl", "a.txt", "a"]),
    st.integers(0, 150),
    st.integers(0, 20),
    st.binary(max_size=8),
)
def test_damage_gives_documents_or_errors_that_name_the_file(scratch, content, name, at, lost, added):
    content = content.encode()
    path = saved(scratch, name, content[:at] + added + content[at + lost :])
    documents, errors = read(path)
    assert documents or errors
    assert all(error.startswith(str(path)) for error in errors)


@pytest.mark.parametrize("name", ["a.v4_gold_conll", "a.gold_conll", "a.v9_auto_conll.gz", "system.response"])
def test_conll_is_recognised_under_the_names_that_it_is_published_with(tmp_path, name):
    path = saved(tmp_path, name, "#begin document (a); part 000\na 0 0 Oslo (7)\n#end document\n")
    [document], errors = read(tmp_path if "conll" in name else path)
    assert (document["text"], document["clusters"][0]["id"], errors) == ("Oslo", "7", [])


@pytest.mark.parametrize("name", ["a.doc", "a.odt", "a.rtf"])
def test_markup_is_not_taken_for_text(tmp_path, name):
    documents, [error] = read(saved(tmp_path, name, "<p>Oslo</p>"))
    assert (documents, error.endswith("the text as .txt")) == ([], True)


def test_half_an_emoji_is_named_as_the_cause(tmp_path):
    _, [error] = read(saved(tmp_path, "a.jsonl", json.dumps({"id": "a", "text": "Oslo \ud83d"})))
    assert "half of a surrogate pair" in error


def test_conll_documents_with_no_name_get_the_files(tmp_path):
    documents, _ = read(
        saved(tmp_path, "trip.conll", "# begin document \n0\tOslo\t(1)\n# end document\n" * 2)
    )
    assert [document["id"] for document in documents] == ["trip", "trip#2"]


def test_the_overseas_corpus_calls_common_nouns_general(tmp_path):
    mention = {"sentence_id": "s", "span": [0, 4], "text": "shop", "entity_type": "FAC_GENERAL"}
    sentences = {"s": {"section_id": "1", "text": "shop", "mention_ids": ["M1"]}}
    corpus = {
        "d": {
            "sections": {"1": {"sentence_ids": ["s"]}},
            "sentences": sentences,
            "mentions": {"M1": mention},
            "entities": {},
        }
    }
    [document], _ = read(saved(tmp_path, "a.json", json.dumps(corpus)))
    assert document["mentions"][0]["type"] == "FAC_NOM"
