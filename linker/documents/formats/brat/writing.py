"""Documents as a brat collection."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec

from geolinker.documents.codec import to_json_value
from geolinker.documents.formats.brat import vocabulary
from geolinker.documents.formats.spans import mention_spans
from geolinker.documents.model import Cluster, Document, Mention, Span
from geolinker.documents.urls import canonical_url, urls_of
from geolinker.errors import InputError
from geolinker.notices import quoted

_NAME = re.compile(r"[\w-]+")
_LINE = re.compile(r"[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
_UNSAFE_IN_FILE_NAME = re.compile(r'[\x00-\x1f%/\\:*?"<>|]|^[.~]')


class _Configuration:
    """The types that a collection uses, which brat must be told of."""

    def __init__(self) -> None:
        self.entities: set[str] = set()
        self.relations = {vocabulary.COREF_ATTR}
        self.attributes: dict[str, set[str]] = defaultdict(set)

    def text(self) -> str:
        between = "Arg1:<ENTITY>, Arg2:<ENTITY>"
        lines = ["[entities]", *sorted(self.entities), "", "[relations]"]
        lines += [f"{vocabulary.COREF}\t{between}, <REL-TYPE>:symmetric-transitive"]
        lines += [f"{relation}\t{between}" for relation in sorted(self.relations)]
        lines += [f"<OVERLAP>\t{between}, <OVL-TYPE>:<ANY>", "", "[events]", "", "[attributes]"]
        for name, values in sorted(self.attributes.items()):
            lines.append(f"{name}\tArg:<ENTITY>" + (f", Value:{'|'.join(sorted(values))}" if values else ""))
        return "\n".join(lines) + "\n"


def write(documents: Iterable[Document], folder: Path, *, untyped: str = vocabulary.UNTYPED) -> None:
    """Write into an existing folder. A mention's brat type is its `type`, its `label`, or else `untyped`."""
    configuration = _Configuration()
    for document in documents:
        if document.text is None:
            raise InputError(f"document {quoted(document.id)} has no text, which brat needs")
        lines = _Annotations(document, configuration, untyped).lines
        name = _UNSAFE_IN_FILE_NAME.sub(lambda unsafe: f"%{ord(unsafe[0]):02X}", document.id)
        if not name or (folder / f"{name}.ann").exists():
            raise InputError(
                f"brat needs a distinct id for each document, and {quoted(document.id)} is not one"
            )
        (folder / f"{name}.txt").write_bytes(document.text.encode())
        (folder / f"{name}.ann").write_bytes("".join(f"{line}\n" for line in lines).encode())
    (folder / "annotation.conf").write_bytes(configuration.text().encode())


class _Annotations:
    """The lines of one `.ann` file."""

    def __init__(self, document: Document, configuration: _Configuration, untyped: str) -> None:
        self.lines: list[str] = []
        self._configuration = configuration
        self._counts: Counter[str] = Counter()
        self._ids: dict[str, str] = {}
        spans = mention_spans(document, "brat")
        clustered = {member for cluster in document.clusters or () for member in cluster.mentions}
        for mention in document.mentions or ():
            self._add_mention(mention, spans[mention.id], document.text or "", untyped)
            if document.clusters is not None and mention.is_linkable and mention.id not in clustered:
                self._add_attribute(mention, vocabulary.UNCLUSTERED, None)
        for mention in document.mentions or ():
            self._add_details(mention)
        for cluster in document.clusters or ():
            self._add_cluster(cluster)

    def _add(self, prefix: str, *columns: str) -> str:
        self._counts[prefix] += 1
        line_id = f"{prefix}{self._counts[prefix]}"
        self.lines.append("\t".join((line_id, *columns)))
        return line_id

    def _add_mention(self, mention: Mention, span: Span, text: str, untyped: str) -> None:
        label = mention.type or _name(mention.extra.get("label")) or untyped
        self._configuration.entities.add(label)
        # A span cannot hold a line break, so brat cuts it into fragments there.
        fragments = list(_LINE.finditer(text, *span))
        if not fragments:
            raise InputError(f"mention {quoted(mention.id)} is only a line break, which brat cannot hold")
        offsets = ";".join(f"{fragment.start()} {fragment.end()}" for fragment in fragments)
        words = " ".join(fragment[0] for fragment in fragments)
        self._ids[mention.id] = self._add("T", f"{label} {offsets}", words)

    def _add_details(self, mention: Mention) -> None:
        fields = to_json_value(mention)
        for written in ("id", "start", "end", "text", "type"):
            fields.pop(written, None)
        if not mention.type and _name(fields.get("label")):
            del fields["label"]
        for name, value in list(fields.items()):
            if name == "relations" and self._add_relations(mention, value):
                del fields[name]
            elif _name(name) and (value is True or _name(value)):
                self._add_attribute(mention, name, _name(fields.pop(name)))
        if fields:
            self._add_note(vocabulary.MENTION_NOTE, mention.id, fields)

    def _add_attribute(self, mention: Mention, name: str, value: str | None) -> None:
        self._configuration.attributes[name].update([value] if value else [])
        self._add("A", " ".join(filter(None, (name, self._ids[mention.id], value))))

    def _add_relations(self, mention: Mention, value: object) -> bool:
        """Write `relations`, if it has the shape that the reader gives it: [[type, mention id], ...]."""
        try:
            relations = msgspec.convert(value, list[tuple[str, str]])
        except msgspec.ValidationError:
            return False
        if not all(_name(name) and target in self._ids for name, target in relations):
            return False
        for name, target in relations:
            self._add_relation(name, mention.id, target)
        return True

    def _add_relation(self, name: str, source: str, target: str) -> None:
        self._configuration.relations.add(name)
        self._add("R", f"{name} Arg1:{self._ids[source]} Arg2:{self._ids[target]}")

    def _add_note(self, kind: str, mention_id: str, fields: dict[str, Any]) -> None:
        self._add("#", f"{kind} {self._ids[mention_id]}", json.dumps(fields))

    def _add_cluster(self, cluster: Cluster) -> None:
        first = cluster.mentions[0]
        if len(cluster.mentions) > 1:
            self.lines.append(f"*\t{vocabulary.COREF} {' '.join(self._ids[id] for id in cluster.mentions)}")
        for source, target in cluster.attributive_pairs:
            # The relation would join a mention to a cluster that it has left.
            if {source, target} <= set(cluster.mentions):
                self._add_relation(vocabulary.COREF_ATTR, source, target)
        if cluster.link:
            kind = vocabulary.PART_OF if cluster.link.tag == "PART_OF" else vocabulary.MATCH
            for url in urls_of(cluster.link):
                reference = re.sub(
                    r"\s", lambda space: quote(space[0]), url if ":" in url else canonical_url(url)
                )
                self._add(
                    "N", f"{kind} {self._ids[first]} {reference}", " ".join("; ".join(cluster.names).split())
                )
        bare = msgspec.structs.replace(cluster, mentions=[], attributive_pairs=[])
        self._add_note(vocabulary.CLUSTER_NOTE, first, to_json_value(bare))


def _name(value: object) -> str | None:
    """The value, if brat can hold it as a type or an attribute's value."""
    return value if isinstance(value, str) and _NAME.fullmatch(value) else None
