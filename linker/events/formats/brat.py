"""Event mentions to brat for correction, and back."""

from pathlib import Path

from msgspec.structs import replace

from geolinker.disk.files import expand_inputs, name_of
from geolinker.documents.formats import brat
from geolinker.documents.model import Document, Mention
from geolinker.errors import InputError
from geolinker.events.corpus import Article, Corpus
from geolinker.events.formats.documents import event_spans
from geolinker.notices import quoted

_TYPE = "Event"


def write_brat(corpus: Corpus, folder: Path) -> None:
    """Write a new folder that is a brat collection."""
    folder.mkdir()
    documents = (
        Document(
            article.id,
            text=article.text,
            mentions=[Mention(f"T{number}", *span) for number, span in enumerate(article.mentions or (), 1)],
        )
        for article in corpus.articles().values()
    )
    brat.write(documents, folder, untyped=_TYPE)


def corrected(corpus: Corpus, folder: Path) -> Corpus:
    """The corpus with the mentions of a brat collection. An article that is not there keeps its own."""
    articles = corpus.articles()
    for path in expand_inputs([folder], [".ann"]):
        document = brat.read(path)
        if document.id not in articles:
            raise InputError(f"the corpus has no document {quoted(document.id)}", name_of(path))
        articles[document.id] = _with_spans(articles[document.id], document, name_of(path))
    return corpus.with_articles(lambda article: articles[article.id])


def _with_spans(article: Article, document: Document, where: str) -> Article:
    spans = set((event_spans(document) or {}).values())
    if (document.text or "").rstrip() != article.text.rstrip() and (
        spans or (document.text or "").split() != article.text.split()
    ):
        raise InputError("its text differs from the corpus's, so its offsets cannot be used", where)
    return replace(article, mentions=tuple(sorted(spans)))
