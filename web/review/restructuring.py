"""Edits of mentions and clusters. Each returns a new document that obeys the rules of linking."""

from collections.abc import Collection
from itertools import count

from msgspec.structs import replace

from geolinker.documents.model import Cluster, Document, Mention, merged_type
from geolinker.errors import InputError
from geolinker.web.review.actions import (
    AddMention,
    ChangeMention,
    DeleteMention,
    Dismiss,
    Merge,
    Restructuring,
    Split,
)
from geolinker.web.review.clusters import decision_of, find_cluster, with_cluster
from geolinker.web.review.rows import merged_rows, split_rows, with_row_merged


def restructure(document: Document, action: Restructuring) -> Document:
    return _without_lone_attributes(_applied(document, action), document)


def _applied(document: Document, action: Restructuring) -> Document:
    match action:
        case Merge():
            return _merge(document, action)
        case Split():
            return _split(document, action)
        case AddMention():
            return _add_mention(document, action)
        case ChangeMention():
            return _change_mention(document, action)
        case DeleteMention():
            return _delete_mention(document, action)
        case Dismiss():
            return _dismiss(document, action)


def _without_lone_attributes(document: Document, before: Document) -> Document:
    """Unmark a COREF_ATTR mention that the edit parted from what it described."""

    def paired(version: Document) -> set[str]:
        return {
            end for cluster in version.clusters or () for pair in cluster.attributive_pairs for end in pair
        }

    parted = paired(before) - paired(document)
    mentions = [
        replace(each, attributive=False) if each.id in parted else each for each in document.mentions or ()
    ]
    return replace(document, mentions=mentions)


def _release(document: Document, leaving: Collection[str]) -> Document:
    """Take these mentions, and names that only they gave, out of their clusters. An emptied one goes."""
    mentions = document.mentions_by_id()
    clusters = []
    for cluster in document.clusters or ():
        staying = [member for member in cluster.mentions if member not in leaving]
        if len(staying) == len(cluster.mentions):
            clusters.append(cluster)
        elif staying:
            lost = {document.text_of(mentions[member]) for member in cluster.mentions}
            lost -= {document.text_of(mentions[member]) for member in staying}
            names = [name for name in cluster.names if name not in lost]
            clusters.append(_with_members(document, replace(cluster, names=names), staying))
    return replace(document, clusters=clusters)


def unused_id(prefix: str, taken: Collection[str]) -> str:
    return next(f"{prefix}{number}" for number in count(len(taken) + 1) if f"{prefix}{number}" not in taken)


def _merge(document: Document, action: Merge) -> Document:
    kept, other = find_cluster(document, action.cluster), find_cluster(document, action.other)
    if kept is other:
        raise InputError("A cluster cannot be merged with itself.")
    merged = replace(
        with_row_merged(kept, other),
        names=list(dict.fromkeys(kept.names + other.names)),
        attributive_pairs=kept.attributive_pairs + other.attributive_pairs,
        link=decision_of(kept) or decision_of(other),
    )
    merged.extra = other.extra | merged.extra
    document = replace(document, clusters=[each for each in document.clusters or () if each is not other])
    return with_cluster(document, _with_members(document, merged, kept.mentions + other.mentions))


def _split(document: Document, action: Split) -> Document:
    cluster = find_cluster(document, action.cluster)
    leaving = set(action.mentions)
    # Nothing says which half the decision was about, so both are to be decided again.
    undecided = replace(cluster, link=None)
    if leaving and leaving <= {row.id for row in merged_rows(cluster)}:
        staying, *parted = split_rows(undecided, leaving)
        document = with_cluster(document, staying)
        return replace(document, clusters=[*(document.clusters or ()), *parted])
    if not leaving or not leaving < set(cluster.mentions):
        raise InputError("To split a cluster, choose some of its mentions, but not all.")
    new = Cluster(id="", attributive_pairs=cluster.attributive_pairs, within=cluster.within)
    moved = [member for member in cluster.mentions if member in leaving]
    return _add_cluster(_release(with_cluster(document, undecided), leaving), new, moved)


def _add_mention(document: Document, action: AddMention) -> Document:
    text = document.text or ""
    words = text[action.start : action.end]
    if action.end > len(text) or not words.strip():
        raise InputError("A mention must cover some of the document's text.")
    if any((other.start, other.end) == (action.start, action.end) for other in document.mentions or ()):
        raise InputError(f"{words!r} is already a mention.")
    mention = Mention(
        id=unused_id("m", document.mentions_by_id()),
        start=action.start,
        end=action.end,
        text=words,
        type=action.type,
    )
    mentions = list(document.mentions or ())
    mentions.insert(sum((other.start or 0) <= action.start for other in mentions), mention)
    document = replace(document, mentions=mentions)
    if not mention.is_linkable:
        return document
    if action.cluster is None:
        return _add_cluster(document, Cluster(id=""), [mention.id])
    cluster = find_cluster(document, action.cluster)
    return with_cluster(document, _with_members(document, cluster, [*cluster.mentions, mention.id]))


def _change_mention(document: Document, action: ChangeMention) -> Document:
    old = _find_mention(document, action.mention)
    new = replace(old, type=action.type, specificity=action.specificity, attributive=action.attributive)
    if not new.is_linkable:
        new = replace(new, attributive=False)
    document = replace(document, mentions=[new if each is old else each for each in document.mentions or ()])
    if not new.is_linkable:
        return _release(document, {new.id})
    cluster = next((each for each in document.clusters or () if new.id in each.mentions), None)
    if cluster is None:
        return _add_cluster(document, Cluster(id=""), [new.id])
    if new.attributive != old.attributive:
        cluster = replace(cluster, attributive_pairs=_pairs_after_marking(document, cluster, new))
    return with_cluster(document, _with_members(document, cluster, cluster.mentions))


def _pairs_after_marking(document: Document, cluster: Cluster, marked: Mention) -> list[tuple[str, str]]:
    """A COREF_ATTR pair runs from the mention that is described to the one that describes it."""
    mentions = document.mentions_by_id()
    pairs = [pair for pair in cluster.attributive_pairs if any(mentions[end].attributive for end in pair)]
    if not marked.attributive:
        return pairs
    described = [mentions[member] for member in cluster.mentions if not mentions[member].attributive]
    if not described:
        raise InputError("COREF_ATTR describes another mention of the cluster: merge it with one first.")
    nearest = min(described, key=lambda other: abs((other.start or 0) - (marked.start or 0)))
    return [*pairs, (nearest.id, marked.id)]


def _delete_mention(document: Document, action: DeleteMention) -> Document:
    gone = _find_mention(document, action.mention)
    document = _release(document, {gone.id})
    return replace(document, mentions=[each for each in document.mentions or () if each is not gone])


def _dismiss(document: Document, action: Dismiss) -> Document:
    gone = set(find_cluster(document, action.cluster).mentions)
    if not gone:
        raise InputError("A row or a typed name stays in the result. Decide it as NOT_FOUND instead.")
    document = _release(document, gone)
    return replace(document, mentions=[each for each in document.mentions or () if each.id not in gone])


def _find_mention(document: Document, mention_id: str) -> Mention:
    mention = document.mentions_by_id().get(mention_id)
    if mention is None:
        raise InputError(f"The document has no mention {mention_id!r}.")
    return mention


def _add_cluster(document: Document, cluster: Cluster, members: list[str]) -> Document:
    new_id = unused_id("c", {other.id for other in document.clusters or ()})
    cluster = _with_members(document, replace(cluster, id=new_id), members)
    return replace(document, clusters=[*(document.clusters or ()), cluster])


def _with_members(document: Document, cluster: Cluster, members: list[str]) -> Cluster:
    if not members:
        return cluster
    chosen = set(members)
    mentions = [mention for mention in document.mentions or () if mention.id in chosen]
    return replace(
        cluster,
        mentions=[mention.id for mention in mentions],
        type=merged_type(mentions),
        attributive_pairs=[pair for pair in cluster.attributive_pairs if chosen.issuperset(pair)],
    )
