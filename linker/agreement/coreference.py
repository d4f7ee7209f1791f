"""MUC, B³, CEAF-e, their mean and LEA, over clusters of any hashable mentions: places' or events'."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from math import comb

import msgspec
import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.optimize import linear_sum_assignment
from scipy.sparse import coo_array, eye_array, hstack
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from geolinker.agreement.scores import Counts, Estimate, Sample, Score
from geolinker.arrays import Floats

Clustering = Iterable[Iterable[Hashable]]
_Overlaps = dict[tuple[int, int], int]  # mentions shared by a key cluster and a response cluster
_Similarities = dict[tuple[int, int], float]
_Node = tuple[str, int]  # a cluster's side and number

_LARGEST_DENSE_PROBLEM = 10_000_000  # cells


class CoreferenceScores(msgspec.Struct, frozen=True):
    """`conll` is the mean F1 of the first three, and is undefined where one of them is."""

    muc: Score
    b_cubed: Score
    ceaf_e: Score
    lea: Score
    conll: Estimate


def score_coreference(key: Clustering, response: Clustering, *, singletons: bool = True) -> CoreferenceScores:
    """Score one clustering against another. A repeated mention stays in its first cluster."""
    return score_coreference_parts([(key, response)], singletons=singletons)


def score_coreference_parts(
    parts: Iterable[tuple[Clustering, Clustering]], *, singletons: bool = True, resamples: int = 0
) -> CoreferenceScores:
    """Pool (key, response) pairs that share no cluster, such as documents or topics."""
    smallest = 1 if singletons else 2
    counts = np.array(
        [_count(_partition(key, smallest), _partition(response, smallest)) for key, response in parts], float
    ).reshape(-1, 4, 4)
    sample = Sample(len(counts), resamples)
    muc, b_cubed, ceaf_e, lea = (sample.score(counts[:, metric]) for metric in range(4))

    def conll(weights: Floats) -> float | None:
        f1s = [Counts(*total).f1 for total in np.tensordot(weights, counts[:, :3], 1).tolist()]
        return None if None in f1s else sum(filter(None, f1s)) / 3

    return CoreferenceScores(muc, b_cubed, ceaf_e, lea, sample.estimate(conll, int(b_cubed.key)))


def _partition(clusters: Clustering, smallest: int) -> list[list[Hashable]]:
    seen: set[Hashable] = set()
    partition = []
    for cluster in clusters:
        members = [mention for mention in dict.fromkeys(cluster) if mention not in seen]
        seen.update(members)
        if len(members) >= smallest:
            partition.append(members)
    return partition


def _count(key: list[list[Hashable]], response: list[list[Hashable]]) -> list[Counts]:
    home = {mention: number for number, cluster in enumerate(response) for mention in cluster}
    overlaps = Counter(
        (number, home[mention])
        for number, cluster in enumerate(key)
        for mention in cluster
        if mention in home
    )
    key_sizes, response_sizes = list(map(len, key)), list(map(len, response))
    recalls = _recalls(overlaps, key_sizes, response_sizes)
    precisions = _recalls({(r, k): size for (k, r), size in overlaps.items()}, response_sizes, key_sizes)
    muc, b_cubed, lea = (Counts(*r, *p) for r, p in zip(recalls, precisions, strict=True))
    aligned = _best_alignment(
        {(k, r): 2 * size / (key_sizes[k] + response_sizes[r]) for (k, r), size in overlaps.items()}
    )
    return [muc, b_cubed, Counts(aligned, len(key), aligned, len(response)), lea]


def _recalls(overlaps: _Overlaps, sizes: Sequence[int], others: Sequence[int]) -> list[tuple[float, float]]:
    """The numerator and denominator of recall in MUC, B³ and LEA. Precision swaps the sides."""
    muc = b_cubed = lea = 0.0
    for (own, other), shared in overlaps.items():
        size = sizes[own]
        muc += shared - 1
        b_cubed += shared * shared / size
        # LEA gives a singleton one link, to itself, which only another singleton has.
        lea += size * comb(shared, 2) / comb(size, 2) if size > 1 else others[other] == 1
    mentions = sum(sizes)
    return [(muc, mentions - len(sizes)), (b_cubed, mentions), (lea, mentions)]


def _best_alignment(similarities: _Similarities) -> float:
    """The greatest total similarity of a one-to-one alignment. A solver sees only the tangled parts."""
    settled, tangled = _prune_leaves(similarities)
    connected = DisjointSet(node for pair in tangled for node in _nodes(pair))
    for pair in tangled:
        connected.merge(*_nodes(pair))
    parts: dict[_Node, _Similarities] = defaultdict(dict)
    for pair, similarity in tangled.items():
        key, _ = _nodes(pair)
        parts[connected[key]][pair] = similarity
    return settled + sum(map(_assign, parts.values()))


def _prune_leaves(similarities: _Similarities) -> tuple[float, _Similarities]:
    """Settle, in linear time, every cluster that overlaps only one other. Returns their gain and the rest.

    Such a pair's similarity is counted now, and charged to any other pair that would take its partner.
    """
    neighbours: dict[_Node, dict[_Node, float]] = defaultdict(dict)
    for pair, similarity in similarities.items():
        key, response = _nodes(pair)
        neighbours[key][response] = neighbours[response][key] = similarity
    charges: dict[_Node, float] = defaultdict(float)
    settled = 0.0
    waiting = list(neighbours)
    while waiting:
        leaf = waiting.pop()
        if len(neighbours[leaf]) == 1:
            partner, similarity = neighbours[leaf].popitem()
            del neighbours[partner][leaf]
            gain = max(0.0, similarity - charges[leaf] - charges[partner])
            settled += gain
            charges[partner] += gain
            waiting.append(partner)
    rest = {}
    for pair, similarity in similarities.items():
        key, response = _nodes(pair)
        if response in neighbours[key] and (worth := similarity - charges[key] - charges[response]) > 0:
            rest[pair] = worth
    return settled, rest


def _nodes(pair: tuple[int, int]) -> tuple[_Node, _Node]:
    key, response = pair
    return ("key", key), ("response", response)


def _assign(similarities: _Similarities) -> float:
    rows, columns = (np.unique(side, return_inverse=True)[1] for side in zip(*similarities, strict=True))
    values = np.array(list(similarities.values()))
    height, width = rows.max() + 1, columns.max() + 1
    if height * width <= _LARGEST_DENSE_PROBLEM:
        dense = np.zeros((height, width))
        dense[rows, columns] = values
        return float(dense[linear_sum_assignment(dense, maximize=True)].sum())
    # The sparse solver must match every row, so each gets a spare column that is worth nothing.
    costs = hstack([coo_array((2 - values, (rows, columns))), 2 * eye_array(height)], format="csr")
    return float((2 - costs[min_weight_full_bipartite_matching(costs)]).sum())
