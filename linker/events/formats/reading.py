"""A corpus from a path, in whichever layout it is."""

from pathlib import Path

from geolinker.documents.files import name_of, read_text
from geolinker.documents.reading import read_documents
from geolinker.errors import InputError
from geolinker.events.corpus import Corpus, Links
from geolinker.events.formats import ecb, release
from geolinker.events.formats.archives import is_archive, read_files
from geolinker.events.formats.documents import corpus_of
from geolinker.events.formats.pairs import decode_pairs


def read_corpus(path: str | Path) -> Corpus:
    """Read CDEC-WN's layout or ECB+ (a folder or an archive), JSON lines such as GVC, or plain texts."""
    path = Path(path)
    where = name_of(path)
    if path.is_dir() or is_archive(path):
        files = read_files(path, lambda name: release.holds(name) or ecb.holds(name))
        if release_files := {name: content for name, content in files.items() if release.holds(name)}:
            return release.read_release(release_files, where)
        if files:
            return ecb.read_ecb(files, path)
        if not path.is_dir():
            raise InputError("the archive holds neither CDEC-WN's layout nor ECB+", where)
    if path.name.lower().endswith((".xml", ".bz2")):
        raise InputError(
            "not a corpus; give the whole ECB+ folder, or run `events storylines` on a dump", where
        )
    try:
        corpus = corpus_of(read_documents([path]))
    except InputError as error:
        raise InputError(error.cause, error.where or where) from None
    if not corpus.storylines:
        raise InputError("there are no documents", where)
    return corpus


def read_pairs(path: str | Path, corpus: Corpus) -> Links:
    """The links in a file of the layout of coref_pairs.json."""
    return decode_pairs(read_text(path), corpus, name_of(Path(path)))
