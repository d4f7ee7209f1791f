"""From the probabilities of pairs to scores that are transitive at every threshold, by average linkage."""

import numpy as np

from geolinker.arrays import Floats
from geolinker.events.resolvers.features import PairTable

# Both count as so many pairs that are surely unlinked.
_SMOOTHING = 1.0  # between any two groups, so that one likely pair does not outweigh a consensus
_SAME_SENTENCE = 6.0  # for two different words of one sentence, which seldom name one event
# A mention in a short storyline has few partners to bear it out, so less is asked of its links.
_SHORT_STORYLINE_BONUS = 0.35
_LEAST_MEAN = 0.02  # groups that are less alike are not worth joining


def grouped_scores(table: PairTable, probabilities: Floats) -> Floats:
    """For each pair, the mean probability between the two groups whose joining first brought it together."""
    count = len(table.mentions)
    sums = np.zeros((count, count), np.float32)
    sums[table.pairs] = probabilities
    sums += sums.T
    weights = (table.across + _SAME_SENTENCE * (table.same_sentence & ~table.same_root)).astype(np.float32)
    means = sums / (weights + _SMOOTHING)
    best = means.max(1)  # of each row, or more: a row is looked at again when it seems the best
    members = {number: [number] for number in range(count)}
    scores, level = np.zeros_like(sums), 1.0
    while best[one := int(best.argmax())] >= _LEAST_MEAN:
        other = int(means[one].argmax())
        if means[one, other] < best[one]:
            best[one] = means[one, other]
            continue
        level = min(level, float(means[one, other]))
        scores[np.ix_(members[one], members[other])] = level + _SHORT_STORYLINE_BONUS / len(table.articles)
        members[one] += members.pop(other)
        for totals in (sums, weights):
            totals[one] += totals[other]
            totals[one, one] = 0
            totals[:, one] = totals[one]
            totals[other] = totals[:, other] = 0
        means[one] = means[:, one] = sums[one] / (weights[one] + _SMOOTHING)
        means[other] = means[:, other] = 0
        best[one] = means[one].max()
    return np.minimum(np.maximum(scores, scores.T)[table.pairs], 1)
