"""A brat `.ann` file, with its text, as a document."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, get_args
from urllib.parse import unquote

from scipy.cluster.hierarchy import DisjointSet

from geolinker.disk import files
from geolinker.documents.codec import from_json_value
from geolinker.documents.formats.brat import vocabulary
from geolinker.documents.model import Cluster, Document, Link, Mention, MentionType, Span, Specificity
from geolinker.documents.urls import canonical_url, is_web_url, source_of, urls_of
from geolinker.documents.validation import parse_json
from geolinker.errors import InputError
from geolinker.notices import quoted

_COREFERENCE = frozenset({"COREF", "COREFERENCE", "COREFERENT", "EQUIV", "IDENTITY"})
_OFFSETS = re.compile(r"[0-9]{1,9} [0-9]{1,9}(?:;[0-9]{1,9} [0-9]{1,9})*")
_LINE = re.compile(r"([TEAMRN#*]\S*)\s+([^\t]+)(?:\t(.*))?", re.DOTALL)
_FEWEST_WORDS = {"T": 3, "E": 1, "A": 2, "M": 2, "R": 3, "*": 2, "N": 3, "#": 2}
_OWN_FIELDS = ("id", "start", "end", "text", "type")


class _Line(NamedTuple):
    where: str
    id: str
    words: list[str]
    tail: str


def read(ann_path: Path) -> Document:
    """A file with no coreference and no links gives a document whose `clusters` is None."""
    text_path = next(filter(Path.is_file, map(ann_path.with_suffix, (".txt", ".TXT"))), None)
    if text_path is None:
        raise InputError(
            f"its text, {ann_path.with_suffix('.txt').name}, is missing", files.name_of(ann_path)
        )
    lines = list(_lines(ann_path))
    annotations = _Annotations(_text_that_fits(files.read_text(text_path), lines))
    # A line may refer to a later one, and an event stands for its trigger.
    for line in sorted(lines, key=lambda line: {"T": 0, "E": 1}.get(line.id[0], 2)):
        with _blaming(line):
            annotations.add(line)
    try:
        return annotations.document(unquote(files.name_of(Path(ann_path.stem))))
    except InputError as error:
        raise InputError(error.cause, files.name_of(ann_path)) from None


def _lines(path: Path) -> Iterator[_Line]:
    for number, text in enumerate(re.split(r"\r\n|[\r\n]", files.read_text(path)), 1):
        if text.strip():
            where = f"{files.name_of(path)}, line {number}"
            line = _LINE.fullmatch(text.lstrip())
            if not line or len(line[2].split()) < _FEWEST_WORDS[line[1][0]]:
                raise InputError(f"{quoted(text)} is not a line of brat standoff", where)
            yield _Line(where, line[1], line[2].split(), line[3] or "")


@contextmanager
def _blaming(line: _Line) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(error.cause, line.where) from None


def _fragments(line: _Line) -> list[Span]:
    offsets = " ".join(line.words[1:])
    if not _OFFSETS.fullmatch(offsets):
        raise InputError(
            f"{quoted(offsets)} is not a start and an end; tabs separate the columns", line.where
        )
    return [(int(start), int(end)) for start, end in map(str.split, offsets.split(";"))]


def _fits(text: str, line: _Line) -> bool:
    return " ".join(text[start:end] for start, end in _fragments(line)).split() == line.tail.split()


def _text_that_fits(text: str, lines: list[_Line]) -> str:
    """Editors and version control change a text's line ends, and leave the offsets as they were."""
    plain = text.replace("\r\n", "\n").replace("\r", "\n")
    spans = [line for line in lines if line.id[0] == "T"]
    versions = (text, plain, plain.replace("\n", "\r\n"))
    return next((version for version in versions if all(_fits(version, line) for line in spans)), text)


class _Annotations:
    def __init__(self, text: str) -> None:
        self._text = text
        self._mentions: dict[str, dict[str, Any]] = {}
        self._triggers: dict[str, str] = {}
        self._chains = DisjointSet()
        self._pairs: list[tuple[str, str]] = []
        self._references: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self._notes: dict[str, Cluster] = {}
        self._unclustered: set[str] = set()

    def add(self, line: _Line) -> None:
        name, *arguments = line.words
        match line.id[0]:
            case "T":
                self._add_mention(line)
            case "E":
                self._triggers[line.id] = self._target(name)
            case "A" | "M":
                self._add_attribute(self._target(arguments[0]), name, " ".join(arguments[1:]))
            case "R":
                self._add_relation(name, self._target(arguments[0]), self._target(arguments[1]))
            case "*":
                self._join(*map(self._target, arguments))
            case "N":
                self._add_reference(self._target(arguments[0]), name, arguments[1])
            case _ if arguments[0][0] in "TE":
                self._add_note(self._target(arguments[0]), name, line.tail)

    def document(self, document_id: str) -> Document:
        mentions = [from_json_value(fields, Mention) for fields in self._mentions.values()]
        mentions.sort(key=lambda mention: (mention.start, mention.end))
        has_clusters = len(self._chains) or self._unclustered
        return Document(
            document_id,
            text=self._text,
            mentions=mentions or None,
            clusters=self._clusters(mentions) if has_clusters else None,
        )

    def _target(self, argument: str) -> str:
        target = argument.rpartition(":")[2]
        target = self._triggers.get(target, target)
        if target not in self._mentions:
            raise InputError(f"no annotation has the id {quoted(target)}")
        return target

    def _join(self, *mention_ids: str) -> None:
        for mention_id in mention_ids:
            self._chains.add(mention_id)
            self._chains.merge(mention_ids[0], mention_id)

    def _add_mention(self, line: _Line) -> None:
        fragments = sorted(_fragments(line))
        start, end = fragments[0][0], max(end for _, end in fragments)
        words = self._text[start:end]
        if line.id in self._mentions:
            raise InputError(f"an earlier line also has the id {quoted(line.id)}")
        if not _fits(self._text, line):
            raise InputError(
                f"expected {quoted(line.tail)} from {start} to {end}, but the text has {quoted(words)}"
            )
        fields = self._mentions[line.id] = {"id": line.id, "start": start, "end": end, "text": words}
        label = line.words[0]
        if label.upper() in get_args(MentionType):
            fields["type"] = label.upper()
        elif label != vocabulary.UNTYPED:
            fields["label"] = label

    def _add_attribute(self, target: str, name: str, value: str) -> None:
        flag = (value if name.lower() == "specificity" else name).upper()
        if flag in get_args(Specificity):
            self._mentions[target]["specificity"] = flag
        elif name == vocabulary.UNCLUSTERED:
            self._unclustered.add(target)
        else:
            self._mentions[target][f"brat_{name}" if name in _OWN_FIELDS else name] = value or True

    def _add_relation(self, name: str, source: str, target: str) -> None:
        if name.upper() == vocabulary.COREF_ATTR:
            self._pairs.append((source, target))
        elif name.upper() not in _COREFERENCE:
            fields = self._mentions[source]
            if not isinstance(fields.get("relations"), list):
                fields["relations"] = []
            fields["relations"].append([name, target])
            return
        self._join(source, target)

    def _add_reference(self, target: str, kind: str, reference: str) -> None:
        url = reference if is_web_url(reference) else canonical_url(reference.partition(":")[2])
        if is_web_url(url):
            self._references[target].append((kind, url))
            self._join(target)
        else:  # an entry of a database whose addresses are unknown
            self._mentions[target]["reference"] = reference

    def _add_note(self, target: str, kind: str, note: str) -> None:
        if kind == vocabulary.CLUSTER_NOTE:
            self._notes[target] = from_json_value(_json_object(note), Cluster)
            self._join(target)
        elif kind == vocabulary.MENTION_NOTE:
            self._mentions[target] = {**_json_object(note), **self._mentions[target]}
        else:
            self._mentions[target]["note"] = note

    def _clusters(self, mentions: list[Mention]) -> list[Cluster]:
        chains: dict[str, list[str]] = defaultdict(list)
        for mention in mentions:
            if mention.id in self._chains or (mention.is_linkable and mention.id not in self._unclustered):
                self._join(mention.id)
                chains[self._chains[mention.id]].append(mention.id)
        clusters = {}
        for root, members in chains.items():
            noted = (self._notes[member] for member in members if member in self._notes)
            cluster = clusters[root] = next(noted, None) or Cluster(f"c{members[0]}")
            cluster.mentions = members
            references = [reference for member in members for reference in self._references[member]]
            cluster.link = _link(list(dict.fromkeys(references)), cluster.link)
        for source, target in self._pairs:
            clusters[self._chains[source]].attributive_pairs.append((source, target))
        return list(clusters.values())


def _json_object(note: str) -> dict[str, Any]:
    value = parse_json(note)
    if not isinstance(value, dict):
        raise InputError("the note should be a JSON object")
    return value


def _link(references: list[tuple[str, str]], noted: Link | None) -> Link | None:
    """The normalisations decide, since they are what brat edits. The note adds details while it agrees."""
    urls = [url for _, url in references]
    is_part = any(kind == vocabulary.PART_OF for kind, _ in references)
    if noted and list(map(canonical_url, urls_of(noted))) == list(map(canonical_url, urls)):
        noted.tag = ("PART_OF" if is_part else "MATCH") if urls else noted.tag
        return noted
    return Link("PART_OF" if is_part else "MATCH", source_of(urls[0]), urls[0], urls[1:]) if urls else None
