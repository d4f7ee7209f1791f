"""A corpus to a file or a folder, in the layout that its name picks."""

import shutil
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from geolinker.disk.files import atomic_output, name_of
from geolinker.documents.writing import write_documents
from geolinker.errors import InputError
from geolinker.events.corpus import Corpus
from geolinker.events.formats.documents import documents_of
from geolinker.events.formats.pairs import encode_pairs
from geolinker.events.formats.release import write_release

_ARCHIVES = {".tar.gz": "gztar", ".tgz": "gztar", ".zip": "zip"}


def write_corpus(corpus: Corpus, output: Path | None, inputs: Iterable[str | Path] = ()) -> None:
    """Write atomically, and never over an input.

    A name ending in .json, or no output, gets the links alone, and .jsonl the document format.
    An archive or a name with no extension gets the layout of the CDEC-WN release.
    """
    if output is None:
        sys.stdout.buffer.write(encode_pairs(corpus))
        return
    name = output.name.lower()
    if name.endswith((".jsonl", ".jsonl.gz")):
        write_documents(documents_of(corpus), output, inputs=inputs)
        return
    archive = next((format for ending, format in _ARCHIVES.items() if name.endswith(ending)), None)
    with atomic_output(output, inputs) as path:
        if name.endswith(".json") or output.is_char_device() or output.is_fifo():
            if corpus.links is None:
                raise InputError(
                    "a .json file holds links, and there are none; name a folder", name_of(output)
                )
            path.write_bytes(encode_pairs(corpus))
        elif archive:
            path.write_bytes(packed_release(corpus, archive))
        elif output.suffix[1:2].isalpha() and not output.is_dir():
            raise InputError(
                "cannot tell the format; end the name in .json, .jsonl, .tar.gz or .zip, or name a folder",
                name_of(output),
            )
        else:
            write_release(corpus, path)


def packed_release(corpus: Corpus, format: str = "zip") -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        write_release(corpus, Path(folder, "dataset"))
        return Path(shutil.make_archive(f"{folder}/packed", format, folder, "dataset")).read_bytes()
