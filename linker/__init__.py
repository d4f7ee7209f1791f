"""Link the places a text talks about to OpenStreetMap."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from geolinker.batch.entities import link_spacy
    from geolinker.batch.frames import link_frame
    from geolinker.documents.model import Candidate, Cluster, Document, Link, Mention
    from geolinker.documents.reading import read_documents
    from geolinker.documents.writing import write_documents
    from geolinker.errors import GeolinkerError
    from geolinker.linking.linker import Linker

__all__ = [
    "Candidate",
    "Cluster",
    "Document",
    "GeolinkerError",
    "Link",
    "Linker",
    "Mention",
    "link_frame",
    "link_spacy",
    "read_documents",
    "write_documents",
]

# Loaded on first use, so that a command imports only what it runs.
_HOMES = {
    "Candidate": "documents.model",
    "Cluster": "documents.model",
    "Document": "documents.model",
    "GeolinkerError": "errors",
    "Link": "documents.model",
    "Linker": "linking.linker",
    "Mention": "documents.model",
    "link_frame": "batch.frames",
    "link_spacy": "batch.entities",
    "read_documents": "documents.reading",
    "write_documents": "documents.writing",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
