"""How much each word is like the names of places, people and firms, judged by its word vector.

A language's vectors are far too large to ship. A linear classifier, fit on the words that the corpora label,
reduces each to three small numbers that mean the same in every language.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
import torch
from torch.nn import functional

from geolinker.mentions.languages.language import language_of
from geolinker.mentions.tagging.network import NAME, ORGANISATION, PERSON
from recipes.mentions.corpora import Corpus, other_entities

# spaCy's pipelines under the MIT licence or CC BY-SA. Only their vectors are read.
PIPELINES = {
    "da": "da_core_news_md", "de": "de_core_news_lg", "en": "en_core_web_lg", "fi": "fi_core_news_lg",
    "ko": "ko_core_news_lg", "nl": "nl_core_news_md", "pt": "pt_core_news_md", "ru": "ru_core_news_lg",
    "sv": "sv_core_news_lg", "zh": "zh_core_web_md",
}  # fmt: skip
KINDS = (NAME, PERSON, ORGANISATION, "")  # the last is any other word

_WORD = re.compile(r"[^\W\d_]{2,}")
_SUBWORD_VOCABULARY = 120_000  # words to score, where the vectors are of subwords and list none
_LISTED_WEIGHT = 0.15  # of a town's name that no corpus has
_PENALTY = 3e-6

Labels = dict[str, Counter[str]]


class Scored(NamedTuple):
    words: list[str]  # the commonest first
    probabilities: npt.NDArray[np.float32]  # of the first three KINDS


def word_labels(corpora: Iterable[Corpus], data: Path) -> dict[str, Labels]:
    """For each language, how often each word is of each of KINDS."""
    labels: dict[str, Labels] = defaultdict(lambda: defaultdict(Counter))
    for corpus in corpora:
        if PERSON not in corpus.unlabelled:
            is_spaced = language_of(corpus.language).is_spaced
            for document in corpus.taught(data):
                places = [(m.start or 0, m.end or 0, NAME) for m in document.mentions or ()]
                entities = sorted(places + other_entities(document))
                for word, kind in _labelled(document.text or "", entities, is_spaced):
                    labels[corpus.language][word][kind] += 1
    return labels


def _labelled(text: str, entities: list[tuple[int, int, str]], is_spaced: bool) -> Iterator[tuple[str, str]]:
    done = 0
    for start, end, kind in [*entities, (len(text), len(text), "")]:
        for word in _WORD.findall(text[done:start]):
            stretches = (word[at : at + size] for size in (2, 3, 4) for at in range(len(word) - size + 1))
            yield from ((plain, "") for plain in ([word] if is_spaced else stretches))
        inside = _WORD.findall(text[start:end])
        if kind == PERSON or len(inside) == 1:  # the words of a longer name may be any
            yield from ((word, kind) for word in inside if not word.islower())
        done = end


def scored(language: str, pipelines: Path, labels: dict[str, Labels], towns: Iterable[str]) -> Scored:
    words, rows, vectors = _vectors(language, pipelines)
    row_of = dict(zip(words, rows, strict=True))
    counts = {
        town: [_LISTED_WEIGHT, 0, 0, 0] for town in towns if town in row_of and town.lower() not in row_of
    }
    # Other languages have many of the same names, but their other words are not this one's.
    for other in sorted(labels, key=language.__eq__):
        for word, kinds in labels[other].items():
            is_borrowed = not kinds[""] and word.lower() not in labels[language]
            if word in row_of and (other == language or is_borrowed):
                counts[word] = [kinds[kind] / kinds.total() for kind in KINDS]
    examples = torch.tensor(vectors[[row_of[word] for word in counts]])
    weights, bias = _fit(examples, torch.tensor(list(counts.values())))
    probabilities = (torch.tensor(vectors) @ weights + bias).softmax(1).numpy()
    return Scored(words, probabilities[rows, :-1])


def _vectors(language: str, pipelines: Path) -> tuple[list[str], list[int], npt.NDArray[np.float32]]:
    from spacy.vocab import Vocab
    from wordfreq import top_n_list

    name = PIPELINES[language]
    folder = next(pipelines.glob(f"**/{name}/{name}-*/vocab"))
    vocabulary = Vocab().from_disk(folder, exclude=["lookups"])
    if vocabulary.vectors.mode == "floret":
        common = [word for word in top_n_list(language, _SUBWORD_VOCABULARY) if _WORD.fullmatch(word)]
        words = list(dict.fromkeys(word.capitalize() for word in common))
        rows, vectors = list(range(len(words))), vocabulary.vectors.get_batch(words)
    else:
        listed = ((vocabulary.strings[key], row) for key, row in vocabulary.vectors.key2row.items())
        row_of = {word: row for word, row in listed if _WORD.fullmatch(word)}
        words, rows, vectors = list(row_of), list(row_of.values()), vocabulary.vectors.data
    return words, rows, vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)


def _fit(vectors: torch.Tensor, targets: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    weights = torch.zeros(vectors.shape[1], len(KINDS), requires_grad=True)
    bias = torch.zeros(len(KINDS), requires_grad=True)
    optimiser = torch.optim.LBFGS([weights, bias], max_iter=80, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        value = (
            functional.cross_entropy(vectors @ weights + bias, targets) + _PENALTY * weights.square().sum()
        )
        value.backward()
        return value

    optimiser.step(loss)
    return weights.detach(), bias.detach()
