"""Logistic regression on corpora whose annotators left some of the true cases unmarked."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from geolinker.arrays import Floats

_NEVER = 1e-9


def fit_logistic(
    matrix: Floats,
    marked: Sequence[bool],
    corpora: Sequence[str],
    prior: Floats,
    penalty: float,
    misses: float,
) -> Floats:
    """The weights of the columns, which stray from `prior` only on evidence.

    `misses` is the usual share of unmarked cases. Unless it is 0, each corpus's own share is fit too.
    """
    names, corpus_of = np.unique(corpora, return_inverse=True)
    start, is_marked = np.r_[prior, [logit(misses or _NEVER)] * len(names)], np.array(marked)

    def loss(values: Floats) -> tuple[float, Floats]:
        true, missed = expit(matrix @ values[: len(prior)]), expit(values[len(prior) :])[corpus_of]
        seen = (true * (1 - missed)).clip(_NEVER, 1 - _NEVER)
        slope = np.where(is_marked, -1, seen / (1 - seen))  # of the loss, by the logarithm of `seen`
        gradient = np.r_[matrix.T @ (slope * (1 - true)), np.bincount(corpus_of, -slope * missed)]
        departure = values - start
        value = -np.log(np.where(is_marked, seen, 1 - seen)).sum() + penalty * departure @ departure
        return value, gradient + 2 * penalty * departure

    return minimize(loss, start, jac=True, method="L-BFGS-B").x[: len(prior)]
