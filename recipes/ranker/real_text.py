"""What real text can teach though it has no links: which names are plain, and which words are no places."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np
from msgspec.structs import replace

from geolinker.arrays import Floats, best_in_groups
from geolinker.documents.model import Cluster, Document, Link
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.linking.areas import AreaFinder
from geolinker.linking.linker import in_batches
from geolinker.linking.place_odds import SIGNS, STATED, evidence, is_in_doubt
from geolinker.linking.queries import Queries, Scope, build_queries
from geolinker.linking.ranker import Ranker
from geolinker.linking.ranking import Ranking, rank
from geolinker.mentions.finder import MentionFinder
from recipes.logistic import fit_logistic
from recipes.mentions.corpora import MULTILINGUAL, Corpus

_CORPORA = [corpus for corpus in MULTILINGUAL if corpus.is_gold and corpus.path.startswith("languages/")]
_TRAVEL_AND_NEWS = [corpus for corpus in MULTILINGUAL if corpus.path.startswith("mentions/")]
_MOST_MENTIONS, _MOST_ENGLISH_MENTIONS = 1500, 6000  # from one corpus
_LONE_SHARE = 0.4
# In the units of the ranker's features: a city of about 100,000, and about five times as likely as any rival.
_PLAIN_ODDS, _PLAIN_LEAD = 1.6, 0.5
_HOPELESS = 0.9  # a probability of NOT_FOUND
_MOST_REPEATS = 3  # of one name in a document
_PENALTY = 6  # for a weight that departs from simply trusting the mention finder
_USUAL_MISSES = 0.08  # the share of places that annotators leave unmarked


def plainly_linked(data: Path, gazetteer: Gazetteer, ranker: Ranker) -> Iterator[Document]:
    """Marked place names, with a link where one candidate is far ahead on the plain odds.

    Generated documents cannot know how seldom real ones mean anything else by such a name.
    """
    random, finder = Random(0), MentionFinder(gazetteer)
    for corpus in (*_CORPORA, *_TRAVEL_AND_NEWS):
        documents = [replace(d, lang=corpus.language, clusters=None) for d in corpus.read(data) if d.mentions]
        random.shuffle(documents)
        most = _MOST_ENGLISH_MENTIONS if corpus.language == "en" else _MOST_MENTIONS
        count = np.cumsum([len(document.mentions or ()) for document in documents]).searchsorted(most)
        for batch, queries, ranking in _ranked(finder.complete(documents[: count + 1]), gazetteer, ranker):
            urls = _plain_answers(ranking, gazetteer)
            for document, first in zip(batch, queries.firsts, strict=True):
                for number, cluster in enumerate(document.clusters or (), first):
                    if number in urls:
                        cluster.link = Link("MATCH", best_url=urls[number])
                        if random.random() < _LONE_SHARE:
                            yield Document(
                                "lone", clusters=[Cluster("c", names=cluster.names, link=cluster.link)]
                            )
                yield document


def fit_place_weights(data: Path, gazetteer: Gazetteer, ranker: Ranker) -> Floats:
    """By logistic regression, on the part of the training sets that the tagger has not seen."""
    judged = [
        (*pair, corpus.path) for corpus in _CORPORA for pair in _judged(corpus, data, gazetteer, ranker)
    ]
    rows, marked, corpora = zip(*judged, strict=True)
    as_stated = np.array([sign == STATED for sign in SIGNS], float)
    return fit_logistic(np.array(rows), marked, corpora, as_stated, _PENALTY, _USUAL_MISSES)


def _judged(
    corpus: Corpus, data: Path, gazetteer: Gazetteer, ranker: Ranker
) -> Iterator[tuple[Floats, bool]]:
    """The evidence on each found name that has a likely link, and whether the corpus calls it a place."""
    marked = {document.id: document for document in corpus.held_out(data)}
    bare = [Document(document.id, lang=corpus.language, text=document.text) for document in marked.values()]
    for batch, queries, ranking in _ranked(
        MentionFinder(gazetteer).complete(bare, for_linking=True), gazetteer, ranker
    ):
        rows, is_used = evidence(queries, ranking), is_in_doubt(queries) & (ranking.not_found < _HOPELESS)
        for document, first in zip(batch, queries.firsts, strict=True):
            gold, mentions = marked[document.id], document.mentions_by_id()
            places = [(m.start, m.end) for m in gold.mentions or ()]
            acting = [
                (start, end) for start, end, kind in gold.extra.get("other_entities", ()) if kind == "ORG"
            ]
            for number, cluster in enumerate(document.clusters or (), first):
                names = [
                    m for m in map(mentions.get, cluster.mentions) if m and m.is_name and not m.adjectival
                ]
                for name in names[:_MOST_REPEATS] if is_used[number] else ():
                    # Corpora disagree on whether a country that acts, or a town in a firm's name, is a place.
                    if not any(start < name.end and name.start < end for start, end in acting):
                        yield (
                            rows[number],
                            any(start < name.end and name.start < end for start, end in places),
                        )


def _ranked(
    documents: list[Document], gazetteer: Gazetteer, ranker: Ranker
) -> Iterator[tuple[list[Document], Queries, Ranking]]:
    finder = AreaFinder(gazetteer)
    for batch in in_batches(documents):
        queries = build_queries(batch, gazetteer, finder, Scope())
        *_, ranking = rank(gazetteer, ranker, queries)
        yield batch, queries, ranking


def _plain_answers(ranking: Ranking, gazetteer: Gazetteer) -> dict[int, str]:
    candidates, features = ranking.candidates, ranking.features
    owners = candidates.queries
    best = best_in_groups(owners, features["log odds"], 1)
    is_close = ~features["found by its setting"] & (features["behind on the odds"] < _PLAIN_LEAD)
    is_plain = np.bincount(owners, is_close)[owners[best]] == 1
    is_plain &= candidates.is_plainly_named[best]
    is_plain &= candidates.entries["generic"][best] == 0
    is_at_home = features["speaks the language"][best] & (features["in English"][best] == 0)
    best = best[is_plain & (is_at_home | (features["log odds"][best] >= _PLAIN_ODDS))]
    ids = candidates.entries["place"][best].tolist()
    places = gazetteer.places(ids)
    return {owner: places[place].url for owner, place in zip(owners[best].tolist(), ids, strict=True)}
