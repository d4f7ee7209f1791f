"""Accuracy and speed of the event toolkit: its resolvers, its mention finder and its storylines."""

import bz2
import random
import tempfile
import time
from collections.abc import Iterator
from itertools import combinations, product
from pathlib import Path
from xml.sax.saxutils import escape

import click
from msgspec.structs import replace

from bench.common import data_option
from geolinker.agreement.scores import Counts
from geolinker.cli.events.shared import percent
from geolinker.cli.terminal import print_table
from geolinker.events.corpus import Corpus
from geolinker.events.formats.reading import read_corpus
from geolinker.events.resolvers.base import resolve
from geolinker.events.resolvers.catalogue import load_resolver
from geolinker.events.scoring import score_links
from geolinker.events.storylines.selection import select_storylines
from geolinker.events.storylines.similarity import group_by_similarity
from geolinker.events.storylines.wikinews import read_pages
from geolinker.events.triggers import head_offsets, load_finder, with_mentions

DUMP_ARTICLES = 21_000


@click.command()
@data_option
def main(data: Path) -> None:
    corpora = {
        "ECB+ dev": read_corpus(data / "events/ecbplus/ecbplus.train-dev.tar.gz").of_split("dev"),
        "GVC dev": read_corpus(data / "events/gvc/gvc.dev.jsonl.gz"),
    }
    headers = ["Corpus", "Resolver", "Precision", "Recall", "F1", "CoNLL", "Pairs a CPU second"]
    print_table(headers, resolver_rows(corpora))
    wikinews = Corpus(tuple(select_storylines(read_pages([data / "events/wikinews/articles.jsonl.gz"]))))
    found = {"Mentions, ECB+ dev": mention_counts(corpora["ECB+ dev"])}
    for name, corpus in (corpora | {"Wikinews": wikinews}).items():
        found[f"Storylines from text, {name}"] = grouping_counts(corpus)
    rows = [[name, *map(percent, (each.precision, each.recall, each.f1))] for name, each in found.items()]
    print_table(["Found", "Precision", "Recall", "F1"], rows)
    density = len(with_mentions(wikinews).mentions()) / len(wikinews.articles())
    click.echo(f"Mentions in a Wikinews article: {density:.0f}")
    time_dump([article.text[article.sentences[0][0] :] for article in wikinews.articles().values()])


def resolver_rows(corpora: dict[str, Corpus]) -> Iterator[list[object]]:
    resolvers = {name: load_resolver(name) for name in ("lemma", "lemma-delta", "default")}
    for (name, corpus), (kind, resolver) in product(corpora.items(), resolvers.items()):
        started = time.process_time()
        links = resolve(corpus, resolver).gold()
        speed = corpus.pair_count() / (time.process_time() - started)
        scores = score_links(corpus, links)
        conll = scores.clusters.conll.value if scores.clusters else None
        yield [
            name,
            kind,
            *map(percent, (scores.precision, scores.recall, scores.f1, conll)),
            f"{speed:,.0f}",
        ]


def mention_counts(corpus: Corpus) -> Counts:
    """By head word, in the sentences that have a mention, since the others were not annotated."""
    finder, gold, found = load_finder(), set(), set()
    for article in corpus.articles().values():
        read = {article.sentences[article.sentence_number(start)] for start, _ in article.mentions or ()}
        gold |= {(article.id, head) for head in head_offsets(article)}
        found |= {
            (article.id, head) for head in head_offsets(finder.find(replace(article, sentences=tuple(read))))
        }
    return Counts(len(gold & found), len(gold), len(gold & found), len(found))


def grouping_counts(corpus: Corpus) -> Counts:
    """Of the pairs of articles that share a storyline."""
    gold, found = (
        {
            frozenset((one.id, other.id))
            for each in storylines
            for one, other in combinations(each.articles, 2)
        }
        for storylines in (corpus.storylines, group_by_similarity(list(corpus.articles().values())))
    )
    return Counts(len(gold & found), len(gold), len(gold & found), len(found))


def related_links() -> list[set[int]]:
    """Short runs of articles, and four hubs: a star, a clique, a random one, and 3^30 maximal cliques."""
    chooser = random.Random(0)
    links: list[set[int]] = [set() for _ in range(DUMP_ARTICLES)]
    for article in range(1_000, DUMP_ARTICLES):
        links[article] = {
            article - back for back in (1, 2, 3) if back <= article % 12 and chooser.random() < 0.6
        }
    links[0] = set(chooser.sample(range(DUMP_ARTICLES), 3_000))
    for one, other in combinations(range(300), 2):
        links[100 + other].add(100 + one)
        if chooser.random() < 0.3:
            links[400 + other].add(400 + one)
        if other < 90 and one // 3 != other // 3:
            links[700 + other].add(700 + one)
    return links


def time_dump(bodies: list[str]) -> None:
    chooser = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "dump.xml.bz2")
        with bz2.open(path, "wt", 1, "utf-8") as dump:
            dump.write("<mediawiki>")
            for number, related in enumerate(related_links()):
                body = (
                    chooser.choice(bodies)
                    .replace(" the ", " {{w|The|the}} ", 6)
                    .replace(" in ", " [[in]] ", 6)
                )
                listed = "".join(f"*{{{{wikinews|title=A{other}|date=May 1, 2011}}}}\n" for other in related)
                foot = "".join(f"[[Category:C{name}]]" for name in chooser.sample(range(12), 5))
                text = f"{{{{date|May 2, 2011}}}}\n{body}\n== Related news ==\n{listed}{{{{publish}}}}{foot}"
                revision = f"<revision><text>{escape(text)}</text></revision>"
                dump.write(f"<page><title>A{number}</title><ns>0</ns><id>{number}</id>{revision}</page>")
            dump.write("</mediawiki>")
        started = time.process_time()
        corpus = Corpus(tuple(select_storylines(read_pages([path]))))
        chosen = time.process_time()
    with_mentions(corpus)
    click.echo(
        f"A made-up dump of {DUMP_ARTICLES:,} articles: {len(corpus.storylines):,} storylines in "
        f"{chosen - started:.0f} CPU seconds, and their mentions in {time.process_time() - chosen:.0f} more"
    )


if __name__ == "__main__":
    main()
