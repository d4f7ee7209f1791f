"""Reads ECB+ as it is distributed. A storyline is a subtopic, and only the selected sentences count."""

import re
from collections import defaultdict
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from lxml import etree

from geolinker.disk.files import decode, name_of, read_text
from geolinker.documents.model import Span
from geolinker.errors import InputError
from geolinker.events.corpus import Article, Corpus, EventMention, Split, Storyline, clustered_corpus
from geolinker.events.formats.archives import Files

SELECTION = "ECBplus_coreference_sentences.csv"

_DOCUMENT = re.compile(r"(?P<topic>\d+)_(?P<number>\d+)(?P<part>ecb|ecbplus)\.xml")
_SELECTED = re.compile(r"\W*(?P<topic>\d+)\W+(?P<file>\d+ecb(?:plus)?)\W+(?P<sentence>\d+)\b", re.ASCII)
_DEV_TOPICS = frozenset({2, 5, 12, 18, 21, 23, 34, 35})
_FIRST_TEST_TOPIC = 36


class _Token(NamedTuple):
    start: int
    end: int
    sentence: str


def holds(name: PurePosixPath) -> bool:
    return name.name == SELECTION or bool(_DOCUMENT.fullmatch(name.name))


def read_ecb(files: Files, source: Path) -> Corpus:
    """`source` is the folder or archive that the files come from."""
    selected = _selected_sentences(*_selection(files, source))
    subtopics: dict[tuple[int, str], dict[int, Article]] = defaultdict(dict)
    clusters: dict[str, list[EventMention]] = defaultdict(list)
    parser = etree.XMLParser(resolve_entities=False)
    for name, content in files.items():
        match = _DOCUMENT.fullmatch(name.name)
        # The distribution holds each document twice once its inner zip file is unpacked.
        if not match or int(match["number"]) in (articles := subtopics[int(match["topic"]), match["part"]]):
            continue
        try:
            article, events = _read_document(
                name.stem, etree.fromstring(content, parser), selected[name.stem]
            )
        except etree.XMLSyntaxError as error:
            raise InputError(f"not valid XML: {error.msg}", str(name)) from None
        except KeyError as error:
            raise InputError(
                f"not an ECB+ document: the token or attribute {error} is missing", str(name)
            ) from None
        articles[int(match["number"])] = article
        for span, event in events.items():
            clusters[event].append(EventMention(article.id, *span))
    if not subtopics:
        raise InputError("there are no ECB+ documents, such as 1_1ecb.xml", name_of(source))
    storylines = (
        Storyline(f"{topic}{part}", tuple(articles[number] for number in sorted(articles)), _split_of(topic))
        for (topic, part), articles in sorted(subtopics.items())
    )
    if all(len(cluster) == 1 for cluster in clusters.values()):  # its relations were taken out
        return Corpus(tuple(storylines))
    return clustered_corpus(storylines, clusters.values())


def _selection(files: Files, source: Path) -> tuple[str, str]:
    """The list's name and text. The distribution keeps it beside ECB+.zip, and above the topics' folders."""
    for name, content in files.items():
        if name.name == SELECTION:
            return str(name), decode(content, str(name))
    for parent in source.resolve().parents[:2]:
        if (path := parent / SELECTION).is_file():
            return name_of(path), read_text(path)
    raise InputError(f"{SELECTION} is missing; put it beside the ECB+ folder", name_of(source))


def _split_of(topic: int) -> Split:
    return "test" if topic >= _FIRST_TEST_TOPIC else "dev" if topic in _DEV_TOPICS else "train"


def _selected_sentences(name: str, text: str) -> dict[str, set[str]]:
    selected = defaultdict(set)
    for number, line in enumerate(text.splitlines(), 1):
        if row := _SELECTED.match(line):
            selected[f"{row['topic']}_{row['file']}"].add(row["sentence"])
        elif re.search(r"\decb", line):
            raise InputError("expected a topic, a file and a sentence number", f"{name}, line {number}")
    return selected


def _read_document(id: str, root: etree._Element, selected: set[str]) -> tuple[Article, dict[Span, str]]:
    """The article, with a sentence a line, and the event of each mention."""
    lines: dict[str, list[str]] = defaultdict(list)
    sentences: dict[str, Span] = {}
    tokens: dict[str, _Token] = {}
    start = 0
    for token in root.iterfind("token"):
        word, sentence = token.text or "", token.attrib["sentence"]
        end = start + len(word)
        tokens[token.attrib["t_id"]] = _Token(start, end, sentence)
        sentences[sentence] = (sentences.get(sentence, (start,))[0], end)
        lines[sentence].append(word)
        start = end + 1
    chains = {
        source.attrib["m_id"]: relation.get("note") or f"{id} relation {relation.attrib['r_id']}"
        for relation in root.iterfind("Relations/*")
        for source in relation.iterfind("source")
    }
    events = {}
    for markable in root.iterfind("Markables/*"):
        if markable.tag.startswith(("ACTION", "NEG")):
            anchors = sorted(tokens[anchor.attrib["t_id"]] for anchor in markable.iterfind("token_anchor"))
            if anchors and anchors[0].sentence in selected:
                number = markable.attrib["m_id"]
                events[anchors[0].start, anchors[-1].end] = chains.get(number, f"{id} markable {number}")
    text = "\n".join(" ".join(words) for words in lines.values())
    return Article(
        id=id, text=text, sentences=tuple(sentences.values()), mentions=tuple(sorted(events))
    ), events
