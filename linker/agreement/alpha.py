"""Krippendorff's α for nominal labels, from any number of annotators, each of whom may skip units."""

import numpy as np

from geolinker.agreement.labels import ABSENT
from geolinker.agreement.scores import Estimate, Sample, ratio
from geolinker.arrays import Floats, Indexes


def krippendorff_alpha(labels: Indexes, documents: Indexes, sample: Sample) -> Estimate:
    """`labels` has a row for each unit and a column for each annotator. `documents` has each unit's."""
    pairable = (labels != ABSENT).sum(axis=1) > 1
    labels, documents = labels[pairable], documents[pairable]
    present = labels != ABSENT
    coders = present.sum(axis=1)
    equal_pairs = sum((present & (labels == column[:, None])).sum(axis=1) for column in labels.T)
    disagreement = (coders**2 - equal_pairs) / (coders - 1)
    values, documents_of_values = labels[present], documents.repeat(coders)

    def alpha(weights: Floats) -> float | None:
        totals = np.bincount(values, weights[documents_of_values])
        count = totals.sum()
        share = ratio(
            (count - 1) * np.dot(weights[documents], disagreement), count**2 - np.dot(totals, totals)
        )
        return None if share is None else 1 - share

    return sample.estimate(alpha, len(labels))
