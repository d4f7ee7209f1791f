"""Which documents, mentions and clusters of several annotations are the same ones."""

from bisect import bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable, Sequence
from typing import Literal, NamedTuple

from geolinker.documents.model import Cluster, Document, Mention
from geolinker.errors import InputError

PairBy = Literal["members", "id", "overlap"]
Corpus = dict[str, Document]


class Position(NamedTuple):
    """Where a mention is. The offsets count from its sentence, or from the text where `sentence` is -1."""

    sentence: int
    start: int
    end: int


MentionKey = Position | str  # the mention's id, where it has no offsets


def by_id(documents: Iterable[Document], name: str) -> Corpus:
    corpus: Corpus = {}
    for document in documents:
        if corpus.setdefault(document.id, document) is not document:
            raise InputError(f"two documents have the id {document.id!r}, so they cannot be paired", name)
    return corpus


def common_ids(corpora: dict[str, Corpus]) -> list[str]:
    """The ids that at least two of these named corpora have, sorted."""
    holders = Counter(document_id for corpus in corpora.values() for document_id in corpus)
    common = sorted(document_id for document_id, count in holders.items() if count > 1)
    if not common:
        examples = "; ".join(
            f"{name} has {next(iter(corpus))!r}" if corpus else f"{name} is empty"
            for name, corpus in corpora.items()
        )
        raise InputError(f"the inputs have no document in common. Documents pair by id: {examples}")
    return common


def mention_keys(versions: Sequence[Document]) -> list[dict[str, MentionKey]]:
    """For each version of one document, its mentions' ids mapped to keys that hold across the versions."""
    # Without text, only a mention's place within its sentence is known for sure.
    by_sentence = (
        not all(version.text for version in versions)
        and all(version.sentences for version in versions)
        and len({len(version.sentences or ()) for version in versions}) == 1
    )
    keys = []
    for version in versions:
        starts = sorted(start for start, _ in version.sentences or ()) if by_sentence else []
        keys.append({mention.id: _key(mention, starts) for mention in version.mentions or ()})
    return keys


def pair_clusters(first: Document, second: Document, pair_by: PairBy) -> list[tuple[Cluster, Cluster]]:
    """The clusters that both versions have, in the order of the first. None is in two pairs."""
    ours, theirs = first.clusters or [], second.clusters or []
    if pair_by == "id":
        partners = _pair_equal(dict(enumerate(map(_id_of, ours))), dict(enumerate(map(_id_of, theirs))))
    else:
        our_members, their_members = (
            [frozenset(keys.get(mention, mention) for mention in cluster.mentions) for cluster in clusters]
            for clusters, keys in zip((ours, theirs), mention_keys([first, second]), strict=True)
        )
        if not any(our_members) or not any(their_members):
            return pair_clusters(first, second, "id")
        # A cluster that is only names has no members to go by.
        our_keys, their_keys = (
            {number: found[number] or _id_of(cluster) for number, cluster in enumerate(clusters)}
            for clusters, found in ((ours, our_members), (theirs, their_members))
        )
        partners = _pair_equal(our_keys, their_keys)
        if pair_by == "overlap":
            _pair_overlapping(our_members, their_members, partners)
    return [(ours[number], theirs[partners[number]]) for number in sorted(partners)]


def _key(mention: Mention, sentence_starts: list[int]) -> MentionKey:
    if mention.start is None or mention.end is None:
        return mention.id
    sentence = bisect_right(sentence_starts, mention.start) - 1
    origin = sentence_starts[sentence] if sentence >= 0 else 0
    return Position(sentence, mention.start - origin, mention.end - origin)


def _id_of(cluster: Cluster) -> str:
    """ATD-MCL renumbers clusters that were edited while linking, and keeps the id that they had."""
    return str(cluster.extra.get("original_entity_id") or cluster.id)


def _pair_equal(ours: dict[int, Hashable], theirs: dict[int, Hashable]) -> dict[int, int]:
    waiting: dict[Hashable, deque[int]] = defaultdict(deque)
    for number, key in theirs.items():
        waiting[key].append(number)
    return {number: waiting[key].popleft() for number, key in ours.items() if waiting.get(key)}


def _pair_overlapping(
    ours: list[frozenset[MentionKey]], theirs: list[frozenset[MentionKey]], partners: dict[int, int]
) -> None:
    """Add to `partners` the clusters still unpaired, those that share the most mentions first."""
    home = {key: number for number, members in enumerate(theirs) for key in members}
    shared = Counter(
        (number, home[key]) for number, members in enumerate(ours) for key in members if key in home
    )
    taken = set(partners.values())
    for our, their in sorted(shared, key=lambda pair: (-shared[pair], pair)):
        if our not in partners and their not in taken:
            partners[our] = their
            taken.add(their)
