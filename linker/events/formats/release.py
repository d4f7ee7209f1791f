"""The layout of the CDEC-WN release: documents, split files and links."""

from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote

import msgspec

from geolinker.disk.files import decode
from geolinker.documents.model import Document, Offset, Span
from geolinker.errors import InputError
from geolinker.events.corpus import SPLITS, Article, Corpus, Split, Storyline
from geolinker.events.formats.archives import Files
from geolinker.events.formats.documents import article_of
from geolinker.events.formats.pairs import decode_pairs, encode_pairs
from geolinker.events.formats.records import as_json, parse_record
from geolinker.notices import quoted

_DOCUMENTS, _SPLITS, _LABELS = "dataset_docs", "dataset_splits", "dataset_labels"
_PAIRS, _VAGUE_PAIRS = "coref_pairs.json", "vague_pairs.json"
_SPLIT_FILES: dict[str, Split | None] = {
    f"{split or 'unsplit'}_subtopics.txt": split for split in (*SPLITS, None)
}


class _Stretch(msgspec.Struct, omit_defaults=True, kw_only=True):
    text: str | None = None
    begin: Offset
    end: Offset
    sentence: str | None = None


class _Document(msgspec.Struct, omit_defaults=True):
    text: str
    title: str | None = None
    date: str | None = None
    sentences: list[_Stretch] | None = None
    mentions: list[_Stretch] | None = None


def holds(name: PurePosixPath) -> bool:
    if name.parent.name == _DOCUMENTS:
        return name.suffix == ".json"
    return name.name in {_SPLITS: _SPLIT_FILES, _LABELS: [_PAIRS, _VAGUE_PAIRS]}.get(name.parent.name, ())


def read_release(files: Files, where: str) -> Corpus:
    roots = sorted({str(name.parent.parent) for name in files})
    if len(roots) > 1:
        raise InputError(f"holds several corpora; name one of {', '.join(roots)}", where)
    texts = {name: decode(content, str(name)) for name, content in files.items()}
    unplaced = {name.stem: name for name in texts if name.parent.name == _DOCUMENTS}
    storylines = []
    for file, split in _SPLIT_FILES.items():
        name = PurePosixPath(roots[0], _SPLITS, file)
        for number, line in enumerate(texts.get(name, "").splitlines(), 1):
            names = [_take(unplaced, id, f"{name}, line {number}") for id in line.split()]
            if articles := tuple(_read_article(name, texts[name]) for name in names):
                storylines.append(Storyline(articles[0].id, articles, split))
    if not storylines:
        raise InputError(f"no file in {_SPLITS}, such as train_subtopics.txt, lists a storyline", where)
    corpus = Corpus(tuple(storylines))
    name = PurePosixPath(roots[0], _LABELS, _PAIRS)
    if name not in texts:
        return corpus
    # Documents that no split lists may still have links.
    rest = tuple(_read_article(name, texts[name]) for name in unplaced.values())
    whole = Corpus((*storylines, Storyline("", rest)))
    links, vague = (
        corpus.comparable(decode_pairs(texts.get(file, "[]"), whole, str(file)))
        for file in (name, name.with_name(_VAGUE_PAIRS))
    )
    return Corpus(corpus.storylines, links, vague=frozenset(vague.keys() - links.keys()))


def write_release(corpus: Corpus, folder: Path) -> None:
    """Write into a new folder. Unjudged mentions are left out, since the layout would make them negatives."""
    for name in (_DOCUMENTS, _SPLITS):
        (folder / name).mkdir(parents=True)
    for article in corpus.articles().values():
        document = _Document(
            article.text,
            article.title,
            article.date.isoformat() if article.date else None,
            [
                _Stretch(text=article.text[start:end], begin=start, end=end)
                for start, end in article.sentences
            ],
        )
        if article.mentions is not None:
            document.mentions = [
                _Stretch(
                    text=article.text[start:end],
                    begin=start,
                    end=end,
                    sentence=article.marked_sentence(start, end),
                )
                for id, start, end in article.event_mentions()
                if (id, start, end) not in corpus.unjudged
            ]
        (folder / _DOCUMENTS / f"{file_stem(article.id)}.json").write_bytes(as_json(document))
    for file, split in _SPLIT_FILES.items():
        lines = [
            " ".join(file_stem(article.id) for article in storyline.articles) + "\n"
            for storyline in corpus.storylines
            if storyline.split == split
        ]
        if lines or split in ("train", "test"):
            (folder / _SPLITS / file).write_text("".join(lines))
    if corpus.links is not None:
        (folder / _LABELS).mkdir()
        (folder / _LABELS / _PAIRS).write_bytes(encode_pairs(corpus))
        if corpus.vague:
            vague = [{"mention_spans": pair} for pair in sorted(corpus.vague)]
            (folder / _LABELS / _VAGUE_PAIRS).write_bytes(as_json(vague))


def file_stem(id: str) -> str:
    """An id as one visible file name, with no space in it."""
    stem = quote(id, safe="")
    return "%2E" + stem[1:] if stem.startswith(".") else stem


def _take(unplaced: dict[str, PurePosixPath], id: str, where: str) -> PurePosixPath:
    if id not in unplaced:
        raise InputError(f"document {quoted(id)} is not in {_DOCUMENTS}, or is listed twice", where)
    return unplaced.pop(id)


def _read_article(name: PurePosixPath, content: str) -> Article:
    document = parse_record(content, _Document, str(name))
    for stretch in [*(document.sentences or ()), *(document.mentions or ())]:
        words = document.text[stretch.begin : stretch.end]
        if (
            not stretch.begin <= stretch.end <= len(document.text)
            or (stretch.text or words).split() != words.split()
        ):
            raise InputError(
                f"{stretch.begin} to {stretch.end} does not match the document's text", str(name)
            )
    sentences = [(sentence.begin, sentence.end) for sentence in document.sentences or ()]
    sentences = sentences or [
        span for mention in document.mentions or () if (span := _sentence(mention, document.text))
    ]
    source = Document(
        unquote(name.stem), extra={"title": document.title}, date=document.date, text=document.text,
        sentences=sentences or None,
    )  # fmt: skip
    mentions = (
        None if document.mentions is None else [(mention.begin, mention.end) for mention in document.mentions]
    )
    return article_of(source, mentions)


def _sentence(mention: _Stretch, text: str) -> Span | None:
    """Where a mention's marked sentence lies, for documents that list no sentences."""
    before, _, rest = (mention.sentence or "").partition("<E> ")
    sentence = before + rest.replace(" </E>", "", 1)
    start = mention.begin - len(before)
    return (
        (start, start + len(sentence)) if rest and start >= 0 and text.startswith(sentence, start) else None
    )
