"""Between probabilities and log odds, on which the evidence for and against a mention adds up."""

import math

LEAST_PROBABILITY = 0.002  # no other evidence can save a span below this
_GREATEST_PROBABILITY = 1 - LEAST_PROBABILITY / 10


def log_odds(probability: float) -> float:
    """Finite even for 0 and 1."""
    bounded = min(max(probability, LEAST_PROBABILITY), _GREATEST_PROBABILITY)
    return math.log(bounded / (1 - bounded))


def probability_of(odds: float) -> float:
    """The inverse of `log_odds`."""
    return 1 / (1 + math.exp(-odds))
