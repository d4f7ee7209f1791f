"""Features of mention pairs from the encoder's vectors of words in their sentences."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from geolinker.arrays import Floats
from geolinker.events.resolvers.features import Feature, PairTable
from geolinker.events.resolvers.vectors import MentionVectors

_AXES = 8
_AXIS_SCALE = 3  # which gives the coordinates about the spread of the other features
_SHARPNESS = 4  # the power of a cosine, as a weight in averaging like mentions


class VectorSpace(NamedTuple):
    """Learnt from the training mentions: their mean vectors, and the main axes of their triggers."""

    centre: MentionVectors
    axes: Floats

    @classmethod
    def of(cls, vectors: Sequence[MentionVectors]) -> "VectorSpace":
        stacked = _stacked(vectors)
        centre = MentionVectors(*(part.mean(0) for part in stacked))
        triggers = _unit(stacked.trigger - centre.trigger)
        return cls(centre, np.linalg.eigh(triggers.T @ triggers).eigenvectors[:, -_AXES:])

    def centred(self, table: PairTable) -> MentionVectors:
        """Each part has a row a mention."""
        stacked = _stacked([each for article in table.articles for each in article.vectors])
        return MentionVectors(*(_unit(part - mean) for part, mean in zip(stacked, self.centre, strict=True)))

    def kind_features(self, vectors: MentionVectors) -> Iterator[Feature]:
        """What kind of event each is, since some kinds are retold more than others."""
        for number, coordinates in enumerate(_AXIS_SCALE * (vectors.trigger @ self.axes).T):
            yield f"axis {number}", coordinates


def similarity_features(table: PairTable, vectors: MentionVectors) -> Iterator[Feature]:
    """The cosines of each vector, as it is and less what the whole storyline has in common."""
    for name, part in vectors._asdict().items():
        for view, rows in ((name, part), (f"{name} in its storyline", _unit(part - part.mean(0)))):
            cosines = rows @ rows.T
            yield view, cosines
            yield from table.behind_best(view, cosines)
            yield f"{view}, by roots", table.mean_by_roots(cosines, table.across)
            yield f"{view} elsewhere", table.mean_elsewhere(table.best_by_article(cosines))


def neighbour_features(table: PairTable, vectors: MentionVectors) -> Iterator[Feature]:
    """What other mentions say of a pair: those of its two sentences, and those that are like it."""
    cosines = vectors.trigger @ vectors.trigger.T
    rivals = _best_of_neighbours(cosines, table)
    yield "the sentences' other events", _best_of_neighbours(rivals.T, table)
    lead = cosines - rivals
    yield "ahead of the sentence's other events (less)", np.minimum(lead, lead.T)
    yield "ahead of the sentence's other events (more)", np.maximum(lead, lead.T)
    alike = np.maximum(cosines, 0) ** _SHARPNESS
    own_article = alike * ~table.across
    for name, rows in (
        ("trigger, with its article's like ones", own_article @ vectors.trigger),
        ("nearby, with its article's like ones", own_article @ vectors.nearby),
        ("trigger, with all like ones", alike @ vectors.trigger),
    ):
        yield name, _unit(rows) @ _unit(rows).T


def _best_of_neighbours(values: Floats, table: PairTable) -> Floats:
    """For each mention, the greatest values in the rows of its sentence's other mentions."""
    best = np.zeros_like(values)
    for number, neighbours in enumerate(table.same_sentence):
        if neighbours.any():
            best[number] = values[neighbours].max(0)
    return best


def _stacked(vectors: Sequence[MentionVectors]) -> MentionVectors:
    return MentionVectors(*map(np.array, zip(*vectors, strict=True)))


def _unit(rows: Floats) -> Floats:
    result: Floats = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6)
    return result
