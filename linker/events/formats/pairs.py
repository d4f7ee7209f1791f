"""Links in the layout of CDEC-WN's coref_pairs.json."""

from typing import Literal

import msgspec

from geolinker.errors import InputError
from geolinker.events.corpus import Corpus, EventLink, EventMention, Identity, Links, PartialKind, pair_of
from geolinker.events.formats.records import as_json, parse_record
from geolinker.notices import quoted

MentionSpan = tuple[str | int, int, int]


class _Entry(msgspec.Struct, omit_defaults=True):
    mention_spans: tuple[MentionSpan, MentionSpan]
    mention_txt: list[str] = []
    sentences: list[str] = []
    label: Literal["coreference"] | None = None
    fine_grained_label: Identity | None = None
    partial_type: PartialKind | None = None
    score: float | None = None


def decode_pairs(content: str, corpus: Corpus, where: str) -> Links:
    """The links of a file, each of whose mentions must be the corpus's."""
    known = corpus.mentions()
    links = {}
    for number, entry in enumerate(parse_record(content, list[_Entry], where), 1):
        one, other = (known_mention(span, known, f"{where}, pair {number}") for span in entry.mention_spans)
        links[pair_of(one, other)] = EventLink(entry.fine_grained_label, entry.partial_type, entry.score)
    return links


def known_mention(span: MentionSpan, known: set[EventMention], where: str | None) -> EventMention:
    mention = EventMention(str(span[0]), *span[1:])
    if mention not in known:
        raise InputError(
            f"the corpus has no mention from {mention.start} to {mention.end} "
            f"in a document {quoted(mention.article)}",
            where,
        )
    return mention


def encode_pairs(corpus: Corpus) -> bytes:
    """Each pair is in the order of its storyline's articles, as the paper's baselines look it up."""
    articles = corpus.articles()
    order = {id: number for number, id in enumerate(articles)}
    entries = []
    for pair, link in corpus.gold().items():
        one, other = sorted(pair, key=lambda mention: order[mention.article])
        entries.append(
            _Entry(
                (one, other),
                [articles[id].text[start:end] for id, start, end in (one, other)],
                [articles[id].marked_sentence(start, end) for id, start, end in (one, other)],
                "coreference",
                link.identity,
                link.kind,
                link.score,
            )
        )
    return as_json(entries)
