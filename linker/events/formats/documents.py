"""Event corpora in geolinker's document format, such as GVC, and plain news texts."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from geolinker.documents.model import Cluster, Document, Mention, Span
from geolinker.documents.segments import sentences_of
from geolinker.documents.validation import quoted
from geolinker.errors import InputError
from geolinker.events.corpus import SPLITS, Article, Corpus, EventMention, Storyline, clustered_corpus
from geolinker.events.english.dates import find_date, written
from geolinker.events.storylines.similarity import group_by_similarity

_HEADER = re.compile(r"\s*(?:Title:[ \t]*(?P<title>.*)\s*)?(?:Date:(?P<date>.*)\s*)?", re.IGNORECASE)
_OPENING_LINES = 3
_LONGEST_HEADLINE = 200
_LONGEST_DATELINE = 60


def headed_text(title: str, date: datetime.date | None, body: str) -> str:
    """An article's text as CDEC-WN writes it."""
    return f"Title: {title}\n\nDate: {written(date) if date else ''}\n\n{body}"


def article_of(document: Document, mentions: Iterable[Span] | None) -> Article:
    """Title and date come from the document's fields, or else from its opening lines or its name."""
    text = document.text
    if text is None:
        raise InputError(f"document {quoted(document.id)} has no text")
    header = _HEADER.match(text)
    assert header is not None  # every part of the pattern is optional
    opening = [line.strip() for line in text.splitlines() if line.strip()][:_OPENING_LINES]
    datelines = [line for line in opening if len(line) <= _LONGEST_DATELINE]
    dates = map(find_date, filter(None, (document.date, header["date"], *datelines, document.id)))
    headline = opening[0].lstrip("# ") if len(opening) > 1 and _is_headline(opening[0]) else None
    titles = (document.extra.get("title"), header["title"], headline)
    given = document.sentences is not None
    return Article(
        id=document.id,
        text=text,
        sentences=tuple(sorted({span for span in sentences_of(document) if given or span[1] > header.end()})),
        mentions=None if mentions is None else tuple(sorted(set(mentions))),
        title=next((title.strip() for title in titles if isinstance(title, str)), None),
        date=next(filter(None, dates), None),
    )


def corpus_of(documents: Iterable[Document]) -> Corpus:
    """Storylines are the documents' subtopics, and are found by similarity for documents without one."""
    articles: dict[str, Article] = {}
    subtopics: dict[str | None, list[Document]] = defaultdict(list)
    clusters: dict[str, list[EventMention]] = defaultdict(list)
    clustered: set[EventMention] = set()
    for document in documents:
        if document.id in articles:
            raise InputError(f"two documents have the id {quoted(document.id)}")
        spans = event_spans(document)
        articles[document.id] = article_of(document, None if spans is None else spans.values())
        subtopics[document.subtopic].append(document)
        for event, mention in _memberships(document, spans or {}):
            if mention not in clustered:
                clustered.add(mention)
                clusters[event].append(mention)
    storylines = group_by_similarity([articles[document.id] for document in subtopics.pop(None, ())])
    for subtopic, members in subtopics.items():
        split = next((split for split in SPLITS if split == members[0].extra.get("split")), None)
        storylines.append(Storyline(str(subtopic), tuple(articles[member.id] for member in members), split))
    if not clusters:
        return Corpus(tuple(storylines))
    loose = Corpus(tuple(storylines)).mentions() - clustered
    # A corpus that writes out its singletons has not judged the mentions that it leaves in no cluster.
    if any(len(cluster) == 1 for cluster in clusters.values()):
        return clustered_corpus(storylines, clusters.values(), frozenset(loose))
    return clustered_corpus(storylines, [*clusters.values(), *([mention] for mention in sorted(loose))])


def documents_of(corpus: Corpus) -> Iterator[Document]:
    if corpus.links and corpus.clusters is None:
        raise InputError(
            "JSON lines hold clusters, but these links are pairs; add --close to make them transitive"
        )
    events = {
        mention: f"e{number}"
        for number, cluster in enumerate(corpus.clusters or (), 1)
        for mention in cluster
    }
    for storyline in corpus.storylines:
        for article in storyline.articles:
            ids = {mention: f"m{number}" for number, mention in enumerate(article.event_mentions(), 1)}
            members = defaultdict(list)
            for mention in filter(events.__contains__, ids):
                members[events[mention]].append(ids[mention])
            mentions = [
                Mention(id, start, end, article.text[start:end]) for (_, start, end), id in ids.items()
            ]
            extra = {"title": article.title, "split": storyline.split}
            yield Document(
                article.id,
                extra={name: value for name, value in extra.items() if value},
                subtopic=storyline.id,
                date=article.date.isoformat() if article.date else None,
                text=article.text,
                sentences=list(article.sentences),
                mentions=None if article.mentions is None else mentions,
                clusters=[Cluster(event, mentions) for event, mentions in members.items()] or None,
            )


def _is_headline(line: str) -> bool:
    return len(line) <= _LONGEST_HEADLINE and not line.endswith(".") and not line.lower().startswith("date:")


def event_spans(document: Document) -> dict[str, Span] | None:
    """The event mentions by id. A mention with a type or a form is of a place."""
    events = [mention for mention in document.mentions or () if not mention.type and not mention.form]
    if not events and document.mentions != []:
        return None
    spans = {}
    for mention in events:
        if mention.start is None or mention.end is None:
            raise InputError(f"document {quoted(document.id)}: mention {quoted(mention.id)} has no offsets")
        spans[mention.id] = (mention.start, mention.end)
    return spans


def _memberships(document: Document, spans: dict[str, Span]) -> Iterator[tuple[str, EventMention]]:
    for cluster in document.clusters or ():
        for id in filter(spans.__contains__, cluster.mentions):
            yield cluster.id, EventMention(document.id, *spans[id])
