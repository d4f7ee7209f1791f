"""Finds event mentions, verbal and nominal, from what a word can mean and the words around it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from geolinker.arrays import Floats
from geolinker.disk.model_files import load_arrays, save_arrays
from geolinker.documents.model import Span
from geolinker.errors import InputError
from geolinker.events.corpus import Article, Corpus
from geolinker.events.english.lexicon import lexicon
from geolinker.events.english.words import CLASS_OF_WORD, WORD_CLASSES, Token, head_of, tokens_of
from geolinker.events.network import Network, fit_network, mean_of, probabilities
from geolinker.events.shipped import SHIPPED

KIND = "mentions"

_THRESHOLD = 0.45
_HEADLINE_CAPITALS = 0.6  # the share of tokens
_ENSEMBLE_SIZE = 3
_REACH = 2  # tokens on each side
_CLASSES = (*WORD_CLASSES, ",", "-", ".", '"')
_ENDINGS = ("ed", "ing", "s", "ly", "ion", "ment")
_PARTICLES = frozenset({"up", "out", "off", "down", "away"})


class MentionFinder(NamedTuple):
    network: Network

    def find(self, article: Article) -> Article:
        """A copy with the mentions of its sentences: each one word, or a verb with its particle."""
        spans: set[Span] = set()
        for tokens in _sentences(article):
            scores = probabilities(self.network.logits(_features(tokens)))
            for at in np.flatnonzero(scores >= _THRESHOLD).tolist():
                token, following = tokens[at], tokens[at + 1 : at + 2]
                if _may_be_event(token):
                    phrasal = following and following[0].lower in _PARTICLES and _is_mostly_verb(token)
                    spans.add((token.start, following[0].end if phrasal else token.end))
        return replace(article, mentions=tuple(sorted(spans)))

    def save(self, path: Path) -> None:
        save_arrays(path, KIND, self.network.arrays(KIND))


def load_finder(path: Path | None = None) -> MentionFinder:
    return MentionFinder(Network.from_arrays(load_arrays(path or SHIPPED / "mentions.npz", KIND), KIND))


def with_mentions(corpus: Corpus, model: Path | None = None) -> Corpus:
    """Find the mentions of the articles in which nobody has looked. The others keep theirs."""
    finder = load_finder(model)
    return corpus.with_articles(lambda article: finder.find(article) if article.mentions is None else article)


def train_finder(corpus: Corpus, seed: int = 0) -> MentionFinder:
    """Learn from the sentences that hold a mention, since corpora such as ECB+ leave the others unread."""
    features, labels = [], []
    for article in corpus.articles().values():
        heads = head_offsets(article)
        for tokens in _sentences(article):
            if any(token.start in heads for token in tokens):
                features.append(_features(tokens)[list(map(_may_be_event, tokens))])
                labels += [token.start in heads for token in tokens if _may_be_event(token)]
    if not any(labels):
        raise InputError("the corpus has no event mentions to learn from")
    table, weights = np.vstack(features), np.ones(len(labels), np.float32)
    networks = [
        fit_network(
            table,
            np.array(labels),
            weights,
            width=32,
            epochs=20,
            decay=1e-2,
            seed=_ENSEMBLE_SIZE * seed + member,
        )
        for member in range(_ENSEMBLE_SIZE)
    ]
    return MentionFinder(mean_of(networks))


def head_offsets(article: Article) -> set[int]:
    """Where the head of each mention starts."""
    return {start + head_of(article.text[start:end]).start for start, end in article.mentions or ()}


def _sentences(article: Article) -> Iterator[list[Token]]:
    return filter(None, (tokens_of(article.text, start, end) for start, end in article.sentences))


def _may_be_event(token: Token) -> bool:
    return token.is_content and token.lower.isalpha()


def _is_mostly_verb(token: Token) -> bool:
    return token.word.uses.verb == max(token.word.uses) > 0


def _features(tokens: Sequence[Token]) -> Floats:
    """A row a token: its meaning, its grammar and its neighbours', and whether the sentence is a headline."""
    entries = lexicon().entries
    grammar = np.array([_grammar(token.text) for token in tokens], np.float32)
    padded = np.pad(grammar, ((_REACH, _REACH), (0, 0)))
    capitals = np.array([token.text[0].isupper() for token in tokens])
    headline = capitals.mean() > _HEADLINE_CAPITALS
    return np.column_stack(
        [
            *(padded[shift : shift + len(tokens)] for shift in range(2 * _REACH + 1)),
            lexicon().vectors[[token.word.row for token in tokens]],
            entries["noun_shares"][[token.word.noun_row for token in tokens]],
            [token.word.root != token.word.lemma for token in tokens],
            capitals & (np.arange(len(tokens)) > 0) & ~headline,
            np.full(len(tokens), headline),
        ]
    ).astype(np.float32)


@lru_cache(maxsize=50_000)
def _grammar(text: str) -> tuple[float, ...]:
    lower = text.lower()
    word_class = CLASS_OF_WORD.get(lower, lower.translate(str.maketrans("“”`", '"""')))
    word = lexicon().word(lower)
    uses = (
        [0.0] * len(word.uses)
        if lower in CLASS_OF_WORD
        else [use / (sum(word.uses) + 0.1) for use in word.uses]
    )
    return (
        *(word_class == name for name in _CLASSES),
        *(lower.endswith(ending) and lower not in CLASS_OF_WORD for ending in _ENDINGS),
        *uses,
        *(share > 0 for share in uses[:2]),
        word.lemma != lower,
        text[0].isupper(),
        text[0].isdigit(),
    )
