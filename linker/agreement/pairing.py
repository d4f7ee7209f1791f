"""Which documents, mentions and clusters of several annotations are the same ones."""

from bisect import bisect_right
from collections import Counter, defaultdict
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
    # Where the text is withheld or is spaced otherwise, only a mention's place in its sentence holds.
    starts = [sorted(start for start, _ in version.sentences or ()) for version in versions]
    same_text = all(version.text for version in versions) and not texts_differ(versions)
    if same_text or len(set(map(len, starts))) > 1:
        starts = [[] for _ in versions]
    return [
        {mention.id: _key(mention, sentence_starts) for mention in version.mentions or ()}
        for version, sentence_starts in zip(versions, starts, strict=True)
    ]


def texts_differ(versions: Sequence[Document]) -> bool:
    return len({version.text.rstrip() for version in versions if version.text}) > 1


def pair_clusters(first: Document, second: Document, pair_by: PairBy) -> list[tuple[Cluster, Cluster]]:
    """The clusters that both versions have, in the order of the first. None is in two pairs."""
    ours, theirs = first.clusters or [], second.clusters or []
    if pair_by == "id" or not (_have_members(ours) and _have_members(theirs)):
        partners = pair_equal(map(_id_of, ours), map(_id_of, theirs))
    else:
        our_keys, their_keys = mention_keys([first, second])
        our_members = [_members(cluster, our_keys) for cluster in ours]
        their_members = [_members(cluster, their_keys) for cluster in theirs]
        partners = pair_equal(our_members, their_members)
        if pair_by == "overlap":
            _pair_overlapping(our_members, their_members, partners)
    return [(ours[number], theirs[partners[number]]) for number in sorted(partners)]


def pair_equal(ours: Iterable[Hashable], theirs: Iterable[Hashable]) -> dict[int, int]:
    """The positions of equal items, one to one: each of ours mapped to one of theirs."""
    waiting: dict[Hashable, list[int]] = defaultdict(list)
    for number, item in reversed(list(enumerate(theirs))):
        waiting[item].append(number)
    return {number: waiting[item].pop() for number, item in enumerate(ours) if waiting.get(item)}


def _have_members(clusters: list[Cluster]) -> bool:
    return any(cluster.mentions for cluster in clusters)


def _members(cluster: Cluster, keys: dict[str, MentionKey]) -> frozenset[Hashable]:
    """A cluster that is only names has no members to go by, so its id stands in."""
    members: list[Hashable] = [keys.get(mention, mention) for mention in cluster.mentions]
    return frozenset(members or [("cluster", _id_of(cluster))])


def _key(mention: Mention, sentence_starts: list[int]) -> MentionKey:
    if mention.start is None or mention.end is None:
        return mention.id
    sentence = bisect_right(sentence_starts, mention.start) - 1
    origin = sentence_starts[sentence] if sentence >= 0 else 0
    return Position(sentence, mention.start - origin, mention.end - origin)


def _id_of(cluster: Cluster) -> str:
    """ATD-MCL numbers each file's clusters anew, and keeps beside them the id that the annotators saw."""
    return str(cluster.extra.get("original_entity_id") or cluster.id)


def _pair_overlapping(
    ours: list[frozenset[Hashable]], theirs: list[frozenset[Hashable]], partners: dict[int, int]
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
