"""Fit the weights that choose a mention's antecedent."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
import numpy.typing as npt
from scipy.optimize import minimize
from scipy.sparse import csr_array

from geolinker.documents.model import Cluster, Document, Mention, MentionType
from geolinker.mentions.clustering.antecedents import Choice
from geolinker.mentions.clustering.clusters import with_clusters
from geolinker.mentions.clustering.markables import Markable
from recipes.mentions.corpora import Corpus

CORPORA = (
    Corpus("mentions/en-gum-voyage", "en"),
    Corpus("mentions/en-gum-news", "en"),
    Corpus("mentions/ja-wac", "ja"),
)

_MARKED = re.compile(r"\[([^|]+)\|(\w+)(?: (\d+))?\]")
_PENALTY = 0.5
_LEAST_WEIGHT = 0.02  # that is worth shipping
_WRITTEN_WEIGHT = 3  # they stand for all the travel notes that the corpora lack


class Decision(NamedTuple):
    """For each of a mention's choices."""

    features: list[list[str]]
    is_right: list[bool]


def written_documents() -> Iterator[Document]:
    """The model-labelled travel notes in data/clusters.txt."""
    lines = (Path(__file__).with_name("data") / "clusters.txt").read_text(encoding="utf-8").splitlines()
    for line in lines:
        if line and not line.startswith("#"):
            yield from_markup(line)


def from_markup(markup: str) -> Document:
    """Mentions are written [words|TYPE], and [words|TYPE 1] where they share a cluster."""
    text, copied = "", 0
    mentions: list[Mention] = []
    members: dict[str, list[str]] = {}
    for number, marked in enumerate(_MARKED.finditer(markup)):
        text += markup[copied : marked.start()]
        mentions.append(
            Mention(f"m{number}", len(text), len(text + marked[1]), type=cast(MentionType, marked[2]))
        )
        members.setdefault(marked[3] or f"m{number}", []).append(f"m{number}")
        text, copied = text + marked[1], marked.end()
    clusters = [Cluster(name, ids) for name, ids in members.items()]
    return Document("written", text=text + markup[copied:], mentions=mentions, clusters=clusters)


def decisions_in(gold: Document) -> list[Decision]:
    """Clusters the document, always taking a right choice, and notes what there was to choose from."""
    cluster_of = {member: cluster.id for cluster in gold.clusters or () for member in cluster.mentions}
    decisions = []

    def choose(markables: Sequence[Markable], position: int, choices: list[Choice]) -> Choice:
        own = cluster_of.get(markables[position].mention.id, "")
        right = [cluster_of.get(markables[choice.other].mention.id) == own for choice in choices[1:]]
        right.insert(0, not any(right))
        decisions.append(Decision([choice.features for choice in choices], right))
        return choices[right.index(True)]

    with_clusters(gold, None, choose)
    return decisions


def fit_weights(decisions: Iterable[Decision]) -> dict[str, float]:
    """Maximises the probability of the right choices, under a softmax over each mention's."""
    written = [decision for document in written_documents() for decision in decisions_in(document)]
    decisions = [*decisions, *written * _WRITTEN_WEIGHT]
    numbers: dict[str, int] = {}
    rows = [
        [numbers.setdefault(name, len(numbers)) for name in row]
        for decision in decisions
        for row in decision.features
    ]
    columns = np.concatenate(rows)
    matrix = csr_array((np.ones(len(columns)), columns, np.cumsum([0, *map(len, rows)])))
    right = np.concatenate([decision.is_right for decision in decisions])
    owner = np.repeat(np.arange(len(decisions)), [len(decision.is_right) for decision in decisions])

    def loss(weights: npt.NDArray[np.float64]) -> tuple[float, npt.NDArray[np.float64]]:
        odds = np.exp(matrix @ weights)
        total, wanted = np.bincount(owner, odds), np.bincount(owner, odds * right)
        gradient = matrix.T @ (odds / total[owner] - odds * right / wanted[owner])
        return np.log(total / wanted).sum() + _PENALTY * weights @ weights, gradient + 2 * _PENALTY * weights

    fitted = minimize(loss, np.zeros(len(numbers)), jac=True, method="L-BFGS-B").x
    return {
        name: round(float(fitted[numbers[name]]), 2)
        for name in sorted(numbers)
        if abs(fitted[numbers[name]]) > _LEAST_WEIGHT
    }


def shipped_recipe(data: Path) -> dict[str, float]:
    documents = (document for corpus in CORPORA for document in corpus.read(data))
    return fit_weights(decision for document in documents for decision in decisions_in(document))
