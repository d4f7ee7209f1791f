"""The difference between two versions of a document, which is all that undo needs to store."""

from collections.abc import Sequence
from typing import Generic, TypeVar

import msgspec

from geolinker.documents.model import Cluster, Document, Mention

Item = TypeVar("Item", Mention, Cluster)


class ListPatch(msgspec.Struct, Generic[Item]):
    remove: list[str]  # ids
    insert: list[tuple[int, Item]]  # by rising index


class Patch(msgspec.Struct):
    mentions: ListPatch[Mention]
    clusters: ListPatch[Cluster]


def difference(source: Document, target: Document) -> Patch:
    return Patch(
        _list_difference(source.mentions or [], target.mentions or []),
        _list_difference(source.clusters or [], target.clusters or []),
    )


def patched(document: Document, patch: Patch) -> Document:
    return msgspec.structs.replace(
        document,
        mentions=_patched_list(document.mentions or [], patch.mentions),
        clusters=_patched_list(document.clusters or [], patch.clusters),
    )


def _list_difference(source: Sequence[Item], target: Sequence[Item]) -> ListPatch[Item]:
    before, after = {item.id: item for item in source}, {item.id: item for item in target}
    return ListPatch(
        remove=[item.id for item in source if after.get(item.id) != item],
        insert=[(index, item) for index, item in enumerate(target) if before.get(item.id) != item],
    )


def _patched_list(items: Sequence[Item], patch: ListPatch[Item]) -> list[Item]:
    removed = set(patch.remove)
    result = [item for item in items if item.id not in removed]
    for index, item in patch.insert:
        result.insert(index, item)
    return result
