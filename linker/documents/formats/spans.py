"""Mentions and sentences as the corpus formats need them: spans that lie within sentences."""

from geolinker.documents.model import Document, Span
from geolinker.documents.segments import sentences_of
from geolinker.errors import InputError
from geolinker.notices import quoted


def sentences_covering_mentions(document: Document) -> list[Span]:
    """The sentences in order, joined or stretched where needed so that each mention lies within one."""
    mentions = [
        (m.start, m.end) for m in document.mentions or () if m.start is not None and m.end is not None
    ]
    sentences = sentences_of(document) or ([(0, max(end for _, end in mentions))] if mentions else [])
    covering: list[Span] = []
    spans = [(span, False) for span in sentences] + [(span, True) for span in mentions]
    # The sort is stable, so at one start a sentence comes before a mention.
    for (start, end), is_mention in sorted(spans, key=lambda marked: marked[0][0]):
        if covering and (start < covering[-1][1] or (is_mention and start == covering[-1][1])):
            covering[-1] = (covering[-1][0], max(end, covering[-1][1]))
        else:
            covering.append((start, end))
    return covering


def mention_spans(document: Document, format: str) -> dict[str, Span]:
    """Each mention's span by its id. Raises if the document holds what a format of spans would drop."""
    refusal = f"document {quoted(document.id)} cannot be written as {format}"
    spans = {}
    for mention in document.mentions or ():
        if mention.start is None or mention.end is None or mention.start == mention.end:
            raise InputError(f"{refusal}: mention {quoted(mention.id)} has no span")
        spans[mention.id] = (mention.start, mention.end)
    for cluster in document.clusters or ():
        if not cluster.mentions:
            raise InputError(f"{refusal}: cluster {quoted(cluster.id)} has no mentions")
    return spans
