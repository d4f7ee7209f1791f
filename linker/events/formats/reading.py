"""A corpus from a path, in whichever layout it is."""

from itertools import chain
from pathlib import Path

from geolinker.disk.files import name_of, read_text, suffix_of
from geolinker.documents.formats.tables import TABLE_SUFFIXES
from geolinker.documents.reading import read_documents
from geolinker.errors import InputError
from geolinker.events.corpus import Corpus, Links
from geolinker.events.formats import ecb, release
from geolinker.events.formats.archives import is_archive, read_files
from geolinker.events.formats.article_tables import read_article_table
from geolinker.events.formats.documents import corpus_of
from geolinker.events.formats.pairs import decode_pairs


def read_corpus(path: str | Path, *more: str | Path) -> Corpus:
    """Read CDEC-WN's layout or ECB+ (a folder or an archive), or else files of articles.

    Those are JSON lines such as GVC, tables or plain texts, and only of those may there be several.
    """
    paths = [Path(each) for each in (path, *more)]
    for each in paths:
        if corpus := _laid_out_corpus(each):
            if more:
                raise InputError("this is a whole corpus, so give it without other files", name_of(each))
            return corpus
    where = None if more else name_of(paths[0])
    tables = [each for each in paths if suffix_of(each) in TABLE_SUFFIXES]
    texts = read_documents([each for each in paths if each not in tables])
    try:
        corpus = corpus_of(chain(texts, *map(read_article_table, tables)))
    except InputError as error:
        raise InputError(error.cause, error.where or where) from None
    if not corpus.storylines:
        raise InputError("there are no documents", where)
    return corpus


def _laid_out_corpus(path: Path) -> Corpus | None:
    where = name_of(path)
    if path.is_dir() or is_archive(path):
        files = read_files(path, lambda name: release.holds(name) or ecb.holds(name))
        if release_files := {name: content for name, content in files.items() if release.holds(name)}:
            return release.read_release(release_files, where)
        if files:
            return ecb.read_ecb(files, path)
        if not path.is_dir():
            raise InputError(
                "the archive holds neither CDEC-WN's layout nor ECB+; unpack any articles first", where
            )
    if path.name.lower().endswith((".xml", ".bz2")):
        raise InputError(
            "not a corpus; give the whole ECB+ folder, or run `events storylines` on a dump", where
        )
    return None


def read_pairs(path: str | Path, corpus: Corpus) -> Links:
    """The links in a file of the layout of coref_pairs.json."""
    return decode_pairs(read_text(path), corpus, name_of(Path(path)))
