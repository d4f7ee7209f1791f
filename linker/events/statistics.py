"""What a corpus holds, split by split."""

from collections import Counter

import msgspec

from geolinker.agreement.scores import ratio
from geolinker.events.corpus import SPLITS, Corpus


class Statistics(msgspec.Struct, frozen=True):
    """The counts of links are None for a corpus with no labels."""

    storylines: int
    documents: int
    sentences_per_document: float | None
    words_per_document: float | None
    mentions: int
    mentions_per_document: float | None
    pairs: int
    links: int | None
    full_links: int | None
    partial_links: int | None
    clusters: int | None


def corpus_statistics(corpus: Corpus) -> dict[str, Statistics]:
    """For each split, and under "all" for the whole."""
    parts = {str(split): corpus.of_split(split) for split in SPLITS if split in corpus.splits()}
    return {name: _statistics(part) for name, part in (parts | {"all": corpus}).items()}


def _statistics(corpus: Corpus) -> Statistics:
    articles, mentions = corpus.articles().values(), len(corpus.mentions())
    sentences = [article.text[start:end] for article in articles for start, end in article.sentences]
    identities = Counter(link.identity for link in (corpus.links or {}).values())
    typed = bool(identities["full"] or identities["partial"])
    return Statistics(
        storylines=len(corpus.storylines),
        documents=len(articles),
        sentences_per_document=ratio(len(sentences), len(articles)),
        words_per_document=ratio(sum(len(sentence.split()) for sentence in sentences), len(articles)),
        mentions=mentions,
        mentions_per_document=ratio(mentions, len(articles)),
        pairs=corpus.pair_count(),
        links=None if corpus.links is None else len(corpus.links),
        full_links=identities["full"] if typed else None,
        partial_links=identities["partial"] if typed else None,
        clusters=None if corpus.clusters is None else len(corpus.clusters),
    )
