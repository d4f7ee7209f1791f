"""Give documents the mentions and clusters that they lack."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from geolinker.documents.model import Cluster, Document, Mention, merged_type
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.mentions.naming import cluster_names
from geolinker.names.folding import fold

_CAPITALISED = re.compile(r"(?<=[a-z,] )[A-Z]\w+(?: [A-Z]\w+)*")


class MentionFinder:
    def __init__(self, gazetteer: Gazetteer | None = None, tagger: str | None = None) -> None:
        self._gazetteer = gazetteer

    def complete(self, documents: Sequence[Document]) -> list[Document]:
        return [self._complete(document) for document in documents]

    def _complete(self, document: Document) -> Document:
        if document.clusters is not None or (document.mentions is None and document.text is None):
            return replace(document)
        mentions = document.mentions
        if mentions is None:
            mentions = [
                Mention(id=f"m{number}", start=match.start(), end=match.end(), text=match[0], form="NAME")
                for number, match in enumerate(_CAPITALISED.finditer(document.text or ""), 1)
            ]
        groups: dict[str, list[Mention]] = {}
        for mention in mentions:
            if mention.is_linkable:
                groups.setdefault(fold(document.text_of(mention) or "") or mention.id, []).append(mention)
        clusters = [
            Cluster(
                id=f"c{number}",
                mentions=[mention.id for mention in group],
                names=cluster_names(document, group),
                type=merged_type(group),
            )
            for number, group in enumerate(groups.values(), 1)
        ]
        return replace(document, mentions=mentions, clusters=clusters)
