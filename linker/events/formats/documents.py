"""Event corpora in geolinker's document format, such as GVC, and plain news texts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from geolinker.documents.model import Cluster, Document, Mention, Span
from geolinker.documents.segments import sentences_of
from geolinker.errors import InputError
from geolinker.events.corpus import SPLITS, Article, Corpus, EventMention, Storyline, clustered_corpus
from geolinker.events.english.dates import find_date, stated_date
from geolinker.events.formats.front_matter import front_matter
from geolinker.events.storylines.similarity import group_by_similarity
from geolinker.notices import notify, quoted


def article_of(document: Document, mentions: Iterable[Span] | None) -> Article:
    """Title and date come from the document's fields, or else from its opening lines or its name."""
    text = document.text
    if text is None:
        raise InputError(f"document {quoted(document.id)} has no text")
    front = front_matter(text)
    sentences = document.sentences
    if sentences is None:
        body = sentences_of(Document(document.id, text=text[front.end :]))
        sentences = [*front.headlines, *((front.end + start, front.end + end) for start, end in body)]
    title = document.extra.get("title")
    return Article(
        id=document.id,
        text=text,
        sentences=tuple(sorted(set(sentences))),
        mentions=None if mentions is None else tuple(sorted(set(mentions))),
        title=title if isinstance(title, str) else front.title,
        date=stated_date(document.date, f"document {quoted(document.id)}")
        or front.date
        or find_date(document.id),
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
    if corpus.vague:
        notify(f"JSON lines cannot mark vague pairs, so {len(corpus.vague):,} will count as unlinked.")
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
